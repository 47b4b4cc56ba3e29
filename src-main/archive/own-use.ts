// macOS and Windows say that an archive is open, but not by whom. So all threads count their uses of it together, and share
// what the system said when the count left zero.

import { hash } from 'node:crypto';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/** Two files that fall in one slot can only make an answer unknown. */
const SLOTS = 2 ** 16;
const KEY = 'cambium.own-use';

/** Only a thread that was ended in its turn takes this long. */
const TURN_MILLISECONDS = 5000;

// A thread inherits this from the one that starts it.
const memory = (getEnvironmentData(KEY) as SharedArrayBuffer | undefined) ?? new SharedArrayBuffer(12 * SLOTS);
setEnvironmentData(KEY, memory);
const table = (index: number): Int32Array => new Int32Array(memory, 4 * SLOTS * index, SLOTS);
const [turns, counts, answers] = [table(0), table(1), table(2)];

const digestOf = (text: string): number => hash('sha1', text, 'buffer').readInt32LE();

export class OwnUse implements Disposable {
  readonly #identity: string;
  readonly #slot: number;

  /** `ask` returns the new answer, if it has one. It is told whether this is the only use, and no other begins meanwhile. */
  constructor(identity: string, ask: (isAlone: boolean) => string | undefined) {
    const slot = digestOf(identity) & (SLOTS - 1);
    [this.#identity, this.#slot] = [identity, slot];
    while (Atomics.exchange(turns, slot, 1) === 1)
      if (Atomics.wait(turns, slot, 1, TURN_MILLISECONDS) === 'timed-out') break;
    try {
      const answer = ask(Atomics.load(counts, slot) === 0);
      if (answer !== undefined) Atomics.store(answers, slot, digestOf(`${identity} ${answer}`));
      Atomics.add(counts, slot, 1);
    } finally {
      Atomics.store(turns, slot, 0);
      Atomics.notify(turns, slot);
    }
  }

  hasAnswer(answer: string): boolean {
    return Atomics.load(answers, this.#slot) === digestOf(`${this.#identity} ${answer}`);
  }

  [Symbol.dispose](): void {
    Atomics.sub(counts, this.#slot, 1);
  }
}
