// The entry point of a worker of the compute pool.

import { parentPort, workerData } from 'node:worker_threads';
import type { Task, TaskMessage, WorkerData } from '../compute/pool.ts';
import { ENCODE_PART } from '../encoders/part.ts';
import { MERGE } from '../operations/compact/merging-ahead.ts';
import { CHECK_DECODE, DECODE, ENCODE, PACK } from '../parquet/tasks.ts';

const TASKS: Task<never, unknown>[] = [CHECK_DECODE, DECODE, ENCODE, ENCODE_PART, MERGE, PACK];

const { idle, replies } = workerData as WorkerData;

function becomeIdle(): void {
  Atomics.store(idle, 0, 1);
  Atomics.notify(idle, 0);
}

parentPort?.on('message', ({ name, input }: TaskMessage) => {
  try {
    const task = TASKS.find((each) => each.name === name);
    if (task) replies.postMessage(task.run(input as never));
  } catch {
    // Without a reply, the caller runs the task itself and gets the error.
  }
  becomeIdle();
});
becomeIdle();
