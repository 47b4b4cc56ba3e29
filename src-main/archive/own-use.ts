// macOS and Windows say that an archive is open, but not by whom. So all threads count their uses of it together, and the
// system is asked whenever the count leaves zero. That answer then serves until the last use ends.

import { hash } from 'node:crypto';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/** Two files that fall in one slot can only make an answer unknown. */
const SLOTS = 2 ** 16;
const KEY = 'cambium.own-use';

/** In place of a count, while a thread asks. Only one that was ended meanwhile takes this long. */
const ASKING = -1;
const ASKING_MILLISECONDS = 5000;

// A thread inherits this from the one that starts it.
const memory = (getEnvironmentData(KEY) as SharedArrayBuffer | undefined) ?? new SharedArrayBuffer(8 * SLOTS);
setEnvironmentData(KEY, memory);
const [counts, answers] = [new Int32Array(memory, 0, SLOTS), new Int32Array(memory, 4 * SLOTS)];

const digestOf = (text: string): number => hash('sha1', text, 'buffer').readInt32LE();

export class OwnUse implements Disposable {
  readonly #identity: string;
  readonly #slot: number;
  #isOver = false;

  /** `ask` runs only if nothing else in this process has the file, and nothing can open it meanwhile. */
  constructor(identity: string, ask: () => string) {
    const slot = digestOf(identity) & (SLOTS - 1);
    [this.#identity, this.#slot] = [identity, slot];
    for (;;) {
      const count = Atomics.load(counts, slot);
      if (count === ASKING) {
        if (Atomics.wait(counts, slot, ASKING, ASKING_MILLISECONDS) === 'timed-out')
          Atomics.compareExchange(counts, slot, ASKING, 0);
      } else if (Atomics.compareExchange(counts, slot, count, count === 0 ? ASKING : count + 1) === count) {
        if (count === 0) this.#keep(ask);
        return;
      }
    }
  }

  hasAnswer(answer: string): boolean {
    return Atomics.load(answers, this.#slot) === digestOf(`${this.#identity} ${answer}`);
  }

  [Symbol.dispose](): void {
    if (!this.#isOver) Atomics.sub(counts, this.#slot, 1);
    this.#isOver = true;
  }

  #keep(ask: () => string): void {
    let count = 0;
    try {
      Atomics.store(answers, this.#slot, digestOf(`${this.#identity} ${ask()}`));
      count = 1;
    } finally {
      Atomics.store(counts, this.#slot, count);
      Atomics.notify(counts, this.#slot);
    }
  }
}
