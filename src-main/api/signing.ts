// Lets any operation be signed. The code that signs is loaded on first use, so that it costs nothing otherwise.

import type { Request } from '../contract/calls.ts';
import type { SignableOperation } from '../contract/operations.ts';
import type { Plan, Receipt } from '../contract/reports.ts';
import { unsignedStepNotes } from '../operations/sign/unsigned-step.ts';
import type { Untimed } from '../operations/support/reporting.ts';
import { ACCESS } from './access.ts';
import type { Handler } from './handlers.ts';

/** A plan that honours the request's `sign`. */
export const signablePlan =
  <Name extends SignableOperation, Out extends Plan>(
    name: Name,
    plan: Handler<Request<Name>, Out>,
  ): Handler<Request<Name>, Out> =>
  async (request, job) => {
    const planned = await plan(request, job);
    if (wantsSigning(request))
      return (await import('../operations/sign/signed-job.ts')).withSigning(
        planned,
        request,
        ACCESS[name](request),
        job,
      );
    return { ...planned, notes: [...planned.notes, ...(await unsignedStepNotes(name, ACCESS[name](request)))] };
  };

/** An operation that honours the request's `sign`. */
export const signable =
  <Name extends SignableOperation, Out extends Untimed<Receipt>>(
    name: Name,
    run: Handler<Request<Name>, Out>,
  ): Handler<Request<Name>, Out> =>
  async (request, job) => {
    const access = ACCESS[name](request);
    if (wantsSigning(request))
      return (await import('../operations/sign/signed-job.ts')).runSigned(request, access, job, () =>
        run(request, job),
      );
    const notes = await unsignedStepNotes(name, access);
    const done = await run(request, job);
    return { ...done, notes: [...done.notes, ...notes] };
  };

const wantsSigning = ({ sign }: Request<SignableOperation>): boolean => sign === true;
