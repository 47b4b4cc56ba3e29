// Changes to archives run one at a time on one thread, which owns the write connection. All else runs beside it.

import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import { MessageChannel } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { codeOf } from '../archive/failures.ts';
import { CambiumError, fromReply, messageOf, type Reply } from '../common/errors.ts';
import type { CallOptions } from '../contract/calls.ts';
import './sqlite-setup.ts';
import { threadFile } from './thread-files.ts';
import { unlessCancelled } from './waiting.ts';
import type { Task } from './answer.ts';
import type { Channels, Preload } from './worker.ts';

/** An idle thread ends after this long, which is the only way to get WebAssembly memory back. */
const IDLE_MILLISECONDS = 30_000;

/** About what a new thread costs, and so how long a call waits for a busy one, which has warm caches too. */
const START_MILLISECONDS = 400;

/**
 * A thread that outgrows its heap ends alone. By default each would also reserve 512 MB for compiled code, and let 100 MB
 * more of garbage pile up without running any faster.
 */
const THREAD_LIMITS = { maxOldGenerationSizeMb: 1536, codeRangeSizeMb: 64, maxYoungGenerationSizeMb: 96 };

/** Where calls are answered. */
export interface Runner {
  readonly isFull: boolean;
  run(task: Task, options: CallOptions): Promise<unknown>;
  tidy(path: string): Promise<void>;
}

function newPool(maxThreads: number): Piscina {
  // Loaded on first use, since some commands need no thread.
  const { Piscina: Pool } = createRequire(import.meta.url)('piscina') as typeof import('piscina');
  return new Pool({
    filename: threadFile('worker').href,
    name: 'answer',
    minThreads: 0,
    maxThreads,
    idleTimeout: IDLE_MILLISECONDS,
    execArgv: [],
    resourceLimits: THREAD_LIMITS,
  });
}

class Threads implements Runner {
  readonly #maxThreads: number;
  #started: Piscina | undefined;
  #failureToStart: unknown;
  /** Every call that is running or waiting for a thread. */
  readonly #calls = new Set<Promise<unknown>>();

  constructor(maxThreads: number) {
    this.#maxThreads = maxThreads;
  }

  get isFull(): boolean {
    return this.#calls.size >= this.#maxThreads;
  }

  get #pool(): Piscina {
    return (this.#started ??= newPool(this.#maxThreads).on('error', (cause: unknown) => this.#threadFailed(cause)));
  }

  /** A thread that dies in a call fails that call, and one that dies idle is replaced. One that cannot start would leave its call queued for good. */
  #threadFailed(cause: unknown): void {
    if (!this.#started?.queueSize) return;
    this.#failureToStart = cause;
    void this.#started.close({ force: true });
    this.#started = undefined;
  }

  async run(task: Task, { signal, onProgress }: CallOptions): Promise<unknown> {
    if (this.#calls.size > 0 && this.#calls.size === this.#pool.threads.length)
      await Promise.race([...this.#calls, setTimeout(START_MILLISECONDS, undefined, { ref: false })]);
    // Calls wait here rather than in the pool, which could cancel a waiting one only by killing a running one too.
    do await unlessCancelled(this.isFull ? Promise.race(this.#calls) : Promise.resolve(), signal);
    while (this.isFull);

    const cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const cancel = (): number => Atomics.store(cancelled, 0, 1);
    const { port1: reports, port2: progress } = new MessageChannel();
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    if (onProgress) reports.on('message', onProgress);

    const message: Task & Channels = { ...task, cancelled, progress };
    const reply = this.#pool.run(message, { transferList: [progress] }) as Promise<Reply<unknown>>;
    await this.#occupy(reply);
    signal?.removeEventListener('abort', cancel);
    reports.close();
    return fromReply(
      await reply.catch((cause: unknown) =>
        cause instanceof Error && cause.name === 'AbortError'
          ? notStarted(this.#failureToStart)
          : threadDied(task, cause),
      ),
    );
  }

  /** Starts a thread ahead of the calls of these modules, which then need not wait for their code to load. */
  warmUp(...modules: Preload[]): void {
    void this.#occupy(this.#pool.run(modules, { name: 'prepare' }));
  }

  async tidy(path: string): Promise<void> {
    await this.#pool.run(path, { name: 'tidy' });
  }

  #occupy(work: Promise<unknown>): Promise<unknown> {
    const over: Promise<unknown> = Promise.allSettled([work]).then(() => this.#calls.delete(over));
    this.#calls.add(over);
    return over;
  }
}

export const writer = new Threads(1);
export const readers = new Threads(4);

/** For a quick question from a program that has nothing else to do meanwhile. It reports no progress, and is not cancelled. */
export const thisThread: Runner = {
  isFull: false,
  async run(task) {
    const { answer } = await import('./answer.ts');
    return fromReply(await answer(task, { isCancelled: () => false, onProgress: () => undefined }));
  },
  tidy: async (path) => (await import('../archive/read.ts')).removeEmptySidecars(path),
};

/** On the thread that a call has just used, to save starting another, unless that is now busy. */
export const tidyOnThread = (used: Runner, path: string): Promise<void> => (used.isFull ? readers : used).tidy(path);

function notStarted(cause: unknown): never {
  throw new CambiumError('internal', `A thread could not start (${messageOf(cause)}). Nothing was changed.`, { cause });
}

function threadDied(task: Task, cause: unknown): never {
  const message =
    codeOf(cause) === 'ERR_WORKER_OUT_OF_MEMORY'
      ? 'The job ran out of memory.'
      : `The job's thread stopped (${messageOf(cause)}).`;
  if (!('isPlan' in task) || task.isPlan) throw new CambiumError('internal', message, { cause });
  throw new CambiumError('unfinished', `${message} A change is saved whole or not at all: look to see which.`, {
    cause,
  });
}
