// The entry point of a worker of the compute pool.

import { parentPort, workerData } from 'node:worker_threads';
import type { Task, TaskMessage, TaskReply, WorkerData } from '../compute/pool.ts';
import { ENCODE_PART } from '../encoders/part.ts';
import { MERGE } from '../operations/compact/merging-ahead.ts';
import { CHECK_COLUMNS } from '../parquet/soundness.ts';
import { CHECK_DECODE, DECODE, ENCODE, PACK } from '../parquet/tasks.ts';

const TASKS: Task<never, unknown>[] = [CHECK_COLUMNS, CHECK_DECODE, DECODE, ENCODE, ENCODE_PART, MERGE, PACK];

const { ended, replies } = workerData as WorkerData;

function countEnded(): void {
  Atomics.add(ended, 0, 1);
  Atomics.notify(ended, 0);
}

parentPort?.on('message', ({ name, input }: TaskMessage) => {
  try {
    const task = TASKS.find((each) => each.name === name);
    replies.postMessage((task ? { output: task.run(input as never) } : {}) satisfies TaskReply);
  } catch {
    // Without an output, the caller runs the task itself and gets the error.
    replies.postMessage({} satisfies TaskReply);
  }
  countEnded();
});
countEnded();
