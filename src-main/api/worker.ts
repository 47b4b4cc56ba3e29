// The entry point of every engine thread.

import type { MessagePort } from 'node:worker_threads';
import type { Reply } from '../common/errors.ts';
import { usePool } from '../compute/pool.ts';
import { answer as answerCall, type Task } from './answer.ts';
import { ANSWER_MODULES, OPERATION_MODULES } from './handlers.ts';
import { threadFile } from './thread-files.ts';

export { removeEmptySidecars as tidy } from '../archive/read.ts';

export interface Channels {
  /** Shared memory, because a busy thread hears no message. Its one element turns 1 to cancel. */
  cancelled: Int32Array;
  progress: MessagePort;
}

usePool(threadFile('pool-worker'));

export async function answer({ cancelled, progress, ...task }: Task & Channels): Promise<Reply<unknown>> {
  try {
    return await answerCall(task, {
      isCancelled: () => Atomics.load(cancelled, 0) === 1,
      onProgress: (report) => progress.postMessage(report),
    });
  } finally {
    progress.close();
  }
}

const LOADERS = {
  ...OPERATION_MODULES,
  ...ANSWER_MODULES,
  wasm: async (): Promise<void> => (await import('../parquet/codec.ts')).loadWasm(),
};

export type Preload = keyof typeof LOADERS;

export async function prepare(modules: readonly Preload[]): Promise<void> {
  if (modules.some((module) => module in OPERATION_MODULES)) await import('./run-operation.ts');
  for (const module of modules) await LOADERS[module]();
}
