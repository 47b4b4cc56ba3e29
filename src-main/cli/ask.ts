import { call, type FrontOptions } from '../api/engine.ts';
import type { Call, Request, Result } from '../contract/calls.ts';
import { clearProgress, showProgress } from './terminal.ts';

const interruption = new AbortController();

/** Aborts on Ctrl-C, so that the job cleans up before the process ends. */
export const interrupted: AbortSignal = interruption.signal;

/** A wrapper such as npm passes on a Ctrl-C that the terminal has already delivered. Only a later one is a second. */
const ECHO_MILLISECONDS = 1000;

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => {
    interruption.abort();
    // Some steps cannot be cancelled. Without a listener, the next signal ends the process.
    setTimeout(() => process.removeAllListeners(signal), ECHO_MILLISECONDS).unref();
  });
}

/** Calls the engine, with a progress bar. */
export async function ask<Name extends Call>(
  name: Name,
  request: Request<Name>,
  encoders?: readonly string[],
  front?: FrontOptions,
): Promise<Result<Name>> {
  try {
    return await call(name, request, { signal: interrupted, onProgress: showProgress, encoders }, front);
  } finally {
    clearProgress();
  }
}
