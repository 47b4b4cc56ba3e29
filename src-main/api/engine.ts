// The engine's one door. It validates a call, locks its archives, and routes it to a thread.

import { isFolder } from '../archive/disk.ts';
import { isKind } from '../common/errors.ts';
import {
  type Call,
  type CallOptions,
  type Given,
  type Question,
  QUESTIONS,
  type Request,
  type Result,
} from '../contract/calls.ts';
import { type Operation, operationOf, OPERATIONS } from '../contract/operations.ts';
import type { Locks } from '../contract/operations/declaration.ts';
import { validate } from '../contract/validate.ts';
import { commandLine } from './command-line.ts';
import { encoderModules } from './encoder-modules.ts';
import { withFoldersOpened } from './folders.ts';
import { lock } from './locks.ts';
import type { OperationResult, OperationTask } from './run-operation.ts';
import { readers, thisThread, tidyOnThread, writer } from './threads.ts';

/** A call that finds its archive changed under it has changed no row itself, so it can start again. */
const ATTEMPTS = 3;

/** What only the window and the command line say. */
export interface FrontOptions {
  /** The modules of the encoders in the window's settings. */
  installed?: readonly string[];
  /** Has a run stop short of anything that its user must agree to, so that the caller can show the plan and ask. */
  asksFirst?: boolean;
  /** Answers a question on the caller's own thread, where starting another would take longer than it does. */
  isQuick?: boolean;
}

/** What the engine itself looks at in a request. */
type Fields = Partial<
  Record<'file' | 'other' | 'output' | 'cold' | 'expect', string> &
    Record<'files' | 'inputs', string[]> &
    Record<'recursive' | 'passOver', boolean>
>;

export async function call<Name extends Call>(
  name: Name,
  given: Given<Name> | Request<Name>,
  { signal, onProgress, encoders: modules }: CallOptions = {},
  { installed = [], asksFirst = false, isQuick = false }: FrontOptions = {},
): Promise<Result<Name>> {
  const operation = operationOf(name);
  const question = name as Question;
  const { request: schema } = operation ? OPERATIONS[operation] : QUESTIONS[question];
  const request = validate<unknown>(name, schema, given) as Fields;
  const encoders = { given: validate(`${name}'s encoders`, encoderModules, modules), installed };
  const withoutCold = operation && OPERATIONS[operation].skipsColdArchives;
  if (operation && 'passOver' in OPERATIONS[operation].request.shape && request.files?.some(isFolder))
    request.passOver = true;
  request.files &&= await withFoldersOpened(request.files, [request.output, request.cold], (listing) =>
    call('folder', { recursive: request.recursive, withoutCold, withRecordings: !operation, ...listing }, { signal }),
  );
  const task = operation
    ? operationTask(operation, name !== operation, request)
    : { name: question, group: QUESTIONS[question].group, request };
  const locks = 'locks' in task ? locksOfOperation(task, request) : locksOfQuestion(task.name, request);
  const threads = locks.changes.length > 0 ? writer : isQuick ? thisThread : readers;

  for (let attempt = 1; ; attempt++) {
    const unlock = await lock(locks, (path) => tidyOnThread(threads, path), signal);
    try {
      const result = await threads.run({ ...task, encoders, asksFirst }, { signal, onProgress });
      await unlock({ hasChanged: true });
      if (!operation) return result as Result<Name>;
      const { report, usedEncoders } = result as OperationResult;
      return { ...report, command: commandLine(operation, request, usedEncoders) } as Result<Name>;
    } catch (error) {
      await unlock({ hasChanged: false });
      if (!isKind(error, 'changed') || request.expect !== undefined || attempt === ATTEMPTS) throw error;
    }
  }
}

function operationTask(name: Operation, isPlan: boolean, request: Fields): OperationTask {
  const { breaksSignatureOf } = OPERATIONS[name];
  const locks = { reads: [], changes: [], ...OPERATIONS[name].locks(request) };
  return { name, isPlan, request, locks, signaturesAtRisk: breaksSignatureOf ? locks[breaksSignatureOf] : [] };
}

const locksOfOperation = ({ isPlan, locks }: OperationTask, { output }: Fields): Locks =>
  isPlan ? { reads: [...locks.reads, ...locks.changes.filter((file) => file !== output)], changes: [] } : locks;

/** A pulse must not wait for the change that it is to notice, and a receipt's inputs are not files. */
const OPENS_NOTHING = new Set<Question>(['pulse', 'verifyReceipt']);

function locksOfQuestion(name: Question, { file, other, files = [], inputs = [] }: Fields): Locks {
  const reads = OPENS_NOTHING.has(name) ? [] : [...inputs, ...files, ...[file ?? [], other ?? []].flat()];
  return { reads, changes: [] };
}
