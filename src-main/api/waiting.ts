import { CambiumError } from '../common/errors.ts';

/** Waits for a call's turn, or fails as soon as the call is cancelled. */
export function unlessCancelled(turn: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(new CambiumError('cancelled', 'Cancelled. Nothing was changed.'));
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    void turn.finally(() => {
      signal?.removeEventListener('abort', cancel);
      resolve();
    });
  });
}
