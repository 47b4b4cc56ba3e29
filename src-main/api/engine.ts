// The engine's one door. It validates a call, waits for its archives, and routes it to a thread.

import { isKind } from '../common/errors.ts';
import { type Call, type CallOptions, type Given, type Request, requests, type Result } from '../contract/calls.ts';
import { validate } from '../contract/validate.ts';
import { ACCESS } from './access.ts';
import { encoderModules } from './encoder-modules.ts';
import { withFoldersOpened } from './folders.ts';
import { readers, tidyOnThread, writer } from './threads.ts';
import { visit } from './visits.ts';

/** A call that finds its archive changed under it has changed no row itself, so it can start again. */
const ATTEMPTS = 3;

/** What only the window and the command line say. */
export interface FrontOptions {
  /** The modules of the encoders in the window's settings. */
  installed?: readonly string[];
  /** Has a run stop short of anything that its user must agree to, so that the caller can show the plan and ask. */
  asksFirst?: boolean;
}

export async function call<Name extends Call>(
  name: Name,
  given: Given<Name> | Request<Name>,
  options: CallOptions = {},
  { installed = [], asksFirst = false }: FrontOptions = {},
): Promise<Result<Name>> {
  const { signal, onProgress } = options;
  const request = validate<unknown>(name, requests[name], given) as Request<Name>;
  if ('files' in request) {
    const { output, cold } = request as { output?: string; cold?: string };
    // Rows were put in a cold archive to be kept, so retention takes from one only if it is named.
    const withoutCold = name === 'evict' || name === 'planEvict';
    request.files = await withFoldersOpened(request.files, [output, cold], (path) =>
      call('folder', { path, withoutCold }, { signal }),
    );
  }
  const encoders = { given: validate(`${name}'s encoders`, encoderModules, options.encoders), installed };
  const access = ACCESS[name](request);
  const threads = access.changes.length > 0 ? writer : readers;
  const isBoundToPlan = 'expect' in request && request.expect !== undefined;

  for (let attempt = 1; ; attempt++) {
    try {
      const tidy = (path: string): Promise<void> => tidyOnThread(threads, path);
      return await visit({ ...access, tidy, signal }, () =>
        threads.run(name, request, { signal, onProgress, encoders, asksFirst }),
      );
    } catch (error) {
      if (!isKind(error, 'changed') || isBoundToPlan || attempt === ATTEMPTS) throw error;
    }
  }
}
