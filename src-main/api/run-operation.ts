// Plans or runs any operation, and signs its result if asked. The code that signs is loaded only then.

import { now } from '../common/time-parse.ts';
import type { Request } from '../contract/calls.ts';
import type { Operation, Plan, Receipt } from '../contract/operations.ts';
import type { Locks } from '../contract/operations/declaration.ts';
import type { Draft } from '../contract/reports.ts';
import type { SignedRequest } from '../operations/sign/signed-job.ts';
import { unsignedStepNotes } from '../operations/sign/unsigned-step.ts';
import type { Job } from '../operations/support/job.ts';
import { type Implementation, OPERATION_MODULES } from './handlers.ts';

/** It brings what its thread needs of the declaration, so that the thread loads no schema. */
export interface OperationTask {
  name: Operation;
  isPlan: boolean;
  request: object;
  /** Of the run, also for a plan. */
  locks: Locks;
  signaturesAtRisk: string[];
}

export interface OperationResult {
  report: Draft<Plan> | (Draft<Receipt> & Pick<Receipt, 'finished' | 'seconds'>);
  usedEncoders: string[];
}

export async function runOperation(task: OperationTask, job: Job): Promise<OperationResult> {
  const { name, isPlan, locks, signaturesAtRisk } = task;
  const request = task.request as Request<Operation> & SignedRequest;
  const { plan, run } = (await OPERATION_MODULES[name]()) as Implementation<Operation>;
  const started = performance.now();
  const signer = 'sign' in request && request.sign ? await import('../operations/sign/signed-job.ts') : undefined;
  const notes = signer ? [] : await unsignedStepNotes(signaturesAtRisk);
  let report: OperationResult['report'];
  if (isPlan) {
    report = await plan(request, job);
    if (signer) report = await signer.withSigning(report, request, locks, job);
  } else {
    const done = await (signer ? signer.runSigned(request, locks, job, () => run(request, job)) : run(request, job));
    report = { ...done, finished: now(), seconds: Math.round(performance.now() - started) / 1000 };
  }
  return { report: { ...report, notes: [...report.notes, ...notes] }, usedEncoders: job.encoders.modules };
}
