// The entry point of the thread that `second-thread.ts` starts.

import { parentPort, workerData } from 'node:worker_threads';
import { type Chore, CHORES } from './chores.ts';
import type { Errand } from './second-thread.ts';

function signal(done: Int32Array): void {
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
}

function run<Name extends Chore>({ name, input, reply, done }: Errand<Name>): void {
  try {
    const output = CHORES[name](input);
    reply.postMessage(output, output ? [output.buffer as ArrayBuffer] : []);
  } catch {
    // Without a reply, the caller does the chore itself and gets the error.
  }
  signal(done);
}

parentPort?.on('message', run);
signal(workerData as Int32Array);
