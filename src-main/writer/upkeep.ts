// What a writer does by the clock: heartbeats and checkpoints.

import { MILLISECOND } from '../common/duration.ts';
import { messageOf } from '../common/errors.ts';

interface Chore {
  interval: bigint;
  run: () => unknown;
}

export class Upkeep {
  /** No rows depend on upkeep, so its failures are remembered rather than thrown. */
  failure: string | null = null;
  /** When each is next due, by `performance.now()`. */
  readonly #due: Map<Chore, number>;

  constructor(chores: readonly Chore[]) {
    this.#due = new Map(chores.map((chore) => [chore, nextTime(chore)]));
  }

  /** Does whatever is due. Returns the milliseconds until something next is. */
  async runDue(): Promise<number> {
    for (const [chore, due] of this.#due) {
      if (performance.now() < due) continue;
      await this.attempt(chore.run);
      this.#due.set(chore, nextTime(chore));
    }
    return Math.min(...this.#due.values()) - performance.now();
  }

  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.failure = messageOf(error);
    }
  }
}

const nextTime = ({ interval }: Chore): number => performance.now() + Number(interval / MILLISECOND);
