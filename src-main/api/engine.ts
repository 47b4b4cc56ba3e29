// The engine's one door. It validates a call, waits for its archives, and routes it to a thread.

import { CambiumError, isKind } from '../common/errors.ts';
import { type Call, type CallOptions, type Request, requests, type Result } from '../contract/calls.ts';
import { isOperation } from '../contract/operations.ts';
import { validate } from '../contract/validate.ts';
import { runOnThread, ThreadDied, tidyOnThread } from './threads.ts';
import { visit, type Visit } from './visits.ts';

/** A call that finds its archive changed under it has changed nothing itself, so it can start again. */
const ATTEMPTS = 3;

export async function call<Name extends Call>(
  name: Name,
  given: Request<Name>,
  options: CallOptions = {},
): Promise<Result<Name>> {
  const request = validate(name, requests[name], given) as Request<Name>;
  const tidy = (path: string): Promise<void> => tidyOnThread(name, path);

  for (let attempt = 1; ; attempt++) {
    try {
      return await visit({ ...archivesOf(name, request), tidy }, () => runOnThread(name, request, options));
    } catch (error) {
      if (isKind(error, 'changed') && attempt < ATTEMPTS && !('expect' in request && request.expect)) continue;
      if (isOperation(name) && error instanceof CambiumError && !(error instanceof ThreadDied)) {
        error.message += ' Nothing was changed.';
      }
      throw error;
    }
  }
}

/** An operation changes its output if it has one, and otherwise its inputs. */
function archivesOf(name: Call, request: Request<Call>): Omit<Visit, 'tidy'> {
  const opensNothing = name === 'pulse';
  const inputs = opensNothing ? [] : 'file' in request ? [request.file] : 'files' in request ? request.files : [];
  if (!isOperation(name)) return { reads: inputs, changes: [] };
  const output = 'output' in request ? request.output : undefined;
  return output === undefined ? { reads: [], changes: inputs } : { reads: inputs, changes: [output] };
}
