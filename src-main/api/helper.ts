// The entry point of the thread that takes chores off an engine thread.

import { parentPort, workerData } from 'node:worker_threads';
import { ENCODE_PART } from '../encoders/part.ts';
import { MERGE } from '../operations/compact/merging-ahead.ts';
import { CHECK_DECODE, DECODE, ENCODE } from '../parquet/chores.ts';
import type { Chore, Errand, Link } from '../parquet/second-thread.ts';

const CHORES: Chore<never, unknown>[] = [CHECK_DECODE, DECODE, ENCODE, ENCODE_PART, MERGE];

const { free, replies } = workerData as Link;

function becomeFree(): void {
  Atomics.store(free, 0, 1);
  Atomics.notify(free, 0);
}

parentPort?.on('message', ({ name, input }: Errand) => {
  try {
    const chore = CHORES.find((each) => each.name === name);
    if (chore) replies.postMessage(chore.run(input as never));
  } catch {
    // Without a reply, the caller does the chore itself and gets the error.
  }
  becomeFree();
});
becomeFree();
