import { call, type FrontOptions } from '../api/engine.ts';
import type { Call, Request, Result } from '../contract/calls.ts';
import { clearProgress, showProgress } from './terminal.ts';

export const interruption = new AbortController();

/** Aborts on Ctrl-C, so that the job cleans up before the process ends. */
export const interrupted: AbortSignal = interruption.signal;

/** These read no more than a catalog. */
const QUICK = new Set<Call>(['info', 'folder', 'documents', 'documentHistory', 'callerNames']);

/** Calls the engine, with a progress bar. */
export async function ask<Name extends Call>(
  name: Name,
  request: Request<Name>,
  encoders?: readonly string[],
  front?: FrontOptions,
): Promise<Result<Name>> {
  try {
    return await call(
      name,
      request,
      { signal: interrupted, onProgress: showProgress, encoders },
      { isQuick: QUICK.has(name), ...front },
    );
  } finally {
    clearProgress();
  }
}
