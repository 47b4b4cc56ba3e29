/** What a running call knows of its caller. */
export interface Job {
  /** Reports progress, and throws the kind `cancelled` if the caller has asked to stop. Call it between batches. */
  step(step: string, fraction?: number): void;
}

/** Returns a function that reports `amount` more of `total` as done. */
export function meter(job: Job, total: number): (step: string, amount: number) => void {
  let done = 0;
  return (step, amount) => {
    done += amount;
    job.step(step, Math.min(1, done / Math.max(total, 1)));
  };
}
