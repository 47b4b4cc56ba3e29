import { call } from '../api/engine.ts';
import type { Call, Request, Result } from '../contract/calls.ts';
import { clearProgress, showProgress } from './terminal.ts';

const interruption = new AbortController();

/** Aborts on Ctrl-C, so that the job cleans up before the process ends. */
export const interrupted: AbortSignal = interruption.signal;

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => {
    interruption.abort();
  });
}

/** Calls the engine, with a progress bar. */
export async function ask<Name extends Call>(name: Name, request: Request<Name>): Promise<Result<Name>> {
  try {
    return await call(name, request, { signal: interrupted, onProgress: showProgress });
  } finally {
    clearProgress();
  }
}
