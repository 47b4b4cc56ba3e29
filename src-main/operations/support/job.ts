import { CambiumError } from '../../common/errors.ts';
import type { Encoders } from '../../encoders/choose.ts';
import type { ReadContext } from '../../stream/reader.ts';

/** How far a job has come in changing files, which decides what its failure may say. */
export type Aftermath = 'untouched' | 'wal-folded' | 'copied' | 'changed';

/** What a running call knows of its caller. */
export interface Job extends ReadContext {
  /** Call it before doing what a user must agree to. It throws the kind `unconfirmed` if the caller has yet to ask. */
  requireConsent: () => void;
  aftermath: Aftermath;
}

/** For work that nobody follows or cancels. */
export const unwatchedJob = (encoders: Encoders): Job => ({
  step: () => undefined,
  throwIfCancelled: () => undefined,
  requireConsent: () => undefined,
  aftermath: 'untouched',
  encoders,
});

/** Returns a function that reports `amount` more of `total` as done. */
export function meter(job: Job, total: number): (step: string, amount: number) => void {
  let done = 0;
  return (step, amount) => {
    done += amount;
    job.step(step, Math.min(1, done / Math.max(total, 1)));
  };
}

/** For what a job verifies before it commits or publishes. */
export function check(holds: boolean, what: string): void {
  if (!holds) throw new CambiumError('internal', `Cambium stopped because a check failed: ${what}.`);
}
