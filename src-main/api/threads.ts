// Changes run one at a time on one thread, which owns the write connection. Questions run beside it on others.

import { extname } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { CambiumError, fromReply, messageOf, type Reply } from '../common/errors.ts';
import type { Call, CallOptions, Request, Result } from '../contract/calls.ts';
import { isOperation } from '../contract/operations.ts';
import type { Task } from './worker.ts';

// better-sqlite3 opens read-only media only by URI. It reads this once, as it loads, from the process's own environment.
process.env.SQLITE_USE_URI = '1';

/** An idle thread ends after this long, which is the only way to get WebAssembly memory back. */
const IDLE_MILLISECONDS = 30_000;

function pool(maxThreads: number): Piscina {
  const filename = new URL(`worker${extname(import.meta.url)}`, import.meta.url).href;
  const threads = new Piscina({
    filename,
    name: 'answer',
    minThreads: 0,
    maxThreads,
    idleTimeout: IDLE_MILLISECONDS,
    execArgv: [],
  });
  // A thread that dies in a call fails that call. One that dies idle is simply replaced.
  return threads.on('error', () => undefined);
}

const writer = pool(1);
const readers = pool(3);

const threadsFor = (name: Call): Piscina => (isOperation(name) ? writer : readers);

export async function runOnThread<Name extends Call>(
  name: Name,
  request: Request<Name>,
  { signal, onProgress }: CallOptions,
): Promise<Result<Name>> {
  if (signal?.aborted) throw new CambiumError('cancelled', 'Cancelled.');
  const cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const cancel = (): number => Atomics.store(cancelled, 0, 1);
  const { port1: reports, port2: progress } = new MessageChannel();
  signal?.addEventListener('abort', cancel);
  if (onProgress) reports.on('message', onProgress);

  const task: Task<Name> = { name, request, cancelled, progress };
  const reply = threadsFor(name).run(task, { transferList: [progress] }) as Promise<Reply<Result<Name>>>;
  try {
    return fromReply(await reply.catch(threadDied));
  } finally {
    signal?.removeEventListener('abort', cancel);
    reports.close();
  }
}

/** Removes the companion files that call `name` left beside `path`, on a thread that the call has already started. */
export async function tidyOnThread(name: Call, path: string): Promise<void> {
  await threadsFor(name).run(path, { name: 'tidy' });
}

export class ThreadDied extends CambiumError {}

function threadDied(error: unknown): never {
  const advice = 'A change is saved whole or not at all: look at the archive to see which.';
  throw new ThreadDied('internal', `The job's thread stopped (${messageOf(error)}). ${advice}`, { cause: error });
}
