// The entry point of the thread that takes chores off an engine thread.

import { parentPort, workerData } from 'node:worker_threads';
import { ENCODE_PART } from '../encoders/part.ts';
import { MERGE } from '../operations/compact/merging-ahead.ts';
import { CHECK_UNPACKS, DECODE, ENCODE } from '../parquet/chores.ts';
import type { Chore, Errand } from '../parquet/second-thread.ts';

const CHORES: Chore<never, unknown>[] = [CHECK_UNPACKS, DECODE, ENCODE, ENCODE_PART, MERGE];

function signal(done: Int32Array): void {
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
}

parentPort?.on('message', ({ name, input, reply, done }: Errand) => {
  try {
    const chore = CHORES.find((each) => each.name === name);
    if (chore) reply.postMessage(chore.run(input as never));
  } catch {
    // Without a reply, the caller does the chore itself and gets the error.
  }
  signal(done);
});
signal(workerData as Int32Array);
