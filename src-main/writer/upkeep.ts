// What a writer does by the clock: heartbeats and checkpoints.

import { MILLISECOND } from '../common/duration.ts';
import { messageOf } from '../common/errors.ts';

interface Task {
  interval: bigint;
  run: () => unknown;
}

export class Upkeep {
  /** No rows depend on upkeep, so its failures are remembered rather than thrown. */
  failure: string | null = null;
  /** When each is next due, by `performance.now()`. */
  readonly #due: Map<Task, number>;

  constructor(tasks: readonly Task[]) {
    this.#due = new Map(tasks.map((task) => [task, nextTime(task)]));
  }

  /** Does whatever is due. Returns the milliseconds until something next is. */
  async runDue(): Promise<number> {
    for (const [task, due] of this.#due) {
      if (performance.now() < due) continue;
      await this.attempt(task.run);
      this.#due.set(task, nextTime(task));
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

const nextTime = ({ interval }: Task): number => performance.now() + Number(interval / MILLISECOND);
