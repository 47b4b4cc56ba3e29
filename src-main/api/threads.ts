// Changes to archives run one at a time on one thread, which owns the write connection. All else runs beside it.

import { setTimeout } from 'node:timers/promises';
import { MessageChannel } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { codeOf } from '../archive/failures.ts';
import { CambiumError, fromReply, messageOf, type Reply } from '../common/errors.ts';
import type { Call, CallOptions, Request, Result } from '../contract/calls.ts';
import type { EncoderModules } from '../contract/encoders.ts';
import { isOperation } from '../contract/operations.ts';
import './sqlite-setup.ts';
import { threadFile } from './thread-files.ts';
import { unlessCancelled } from './waiting.ts';
import type { Task } from './worker.ts';

/** An idle thread ends after this long, which is the only way to get WebAssembly memory back. */
const IDLE_MILLISECONDS = 30_000;

/** About what a new thread costs, and so how long a call waits for a busy one, which has warm caches too. */
const START_MILLISECONDS = 400;

/**
 * A thread that outgrows its heap ends alone. By default each would also reserve 512 MB for compiled code, and let 100 MB
 * more of garbage pile up without running any faster.
 */
const THREAD_LIMITS = { maxOldGenerationSizeMb: 1536, codeRangeSizeMb: 64, maxYoungGenerationSizeMb: 96 };

type RunOptions = Omit<CallOptions, 'encoders'> & { encoders: EncoderModules; asksFirst: boolean };

class Threads {
  readonly #pool: Piscina;
  /** Every call that is running or waiting for a thread. */
  readonly #calls = new Set<Promise<unknown>>();

  constructor(maxThreads: number) {
    this.#pool = new Piscina({
      filename: threadFile('worker').href,
      name: 'answer',
      minThreads: 0,
      maxThreads,
      idleTimeout: IDLE_MILLISECONDS,
      execArgv: [],
      resourceLimits: THREAD_LIMITS,
    });
    // A thread that dies in a call fails that call. One that dies idle is simply replaced.
    this.#pool.on('error', () => undefined);
  }

  get isFull(): boolean {
    return this.#calls.size >= this.#pool.maxThreads;
  }

  async run<Name extends Call>(name: Name, request: Request<Name>, options: RunOptions): Promise<Result<Name>> {
    if (this.#calls.size > 0 && this.#calls.size === this.#pool.threads.length)
      await Promise.race([...this.#calls, setTimeout(START_MILLISECONDS, undefined, { ref: false })]);
    // Calls wait here rather than in the pool, which could cancel a waiting one only by killing a running one too.
    do await unlessCancelled(this.isFull ? Promise.race(this.#calls) : Promise.resolve(), options.signal);
    while (this.isFull);

    const result = this.#dispatch(name, request, options);
    await this.#occupy(result);
    return result;
  }

  /** Starts a thread ahead of these calls, which then need not wait for their code to load. */
  warmUp(...names: Call[]): void {
    void this.#occupy(this.#pool.run(names, { name: 'prepare' }));
  }

  async tidy(path: string): Promise<void> {
    await this.#pool.run(path, { name: 'tidy' });
  }

  #occupy(work: Promise<unknown>): Promise<unknown> {
    const over: Promise<unknown> = Promise.allSettled([work]).then(() => this.#calls.delete(over));
    this.#calls.add(over);
    return over;
  }

  async #dispatch<Name extends Call>(
    name: Name,
    request: Request<Name>,
    { signal, onProgress, ...settings }: RunOptions,
  ): Promise<Result<Name>> {
    const cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const cancel = (): number => Atomics.store(cancelled, 0, 1);
    const { port1: reports, port2: progress } = new MessageChannel();
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    if (onProgress) reports.on('message', onProgress);

    const task: Task<Name> = { name, request, cancelled, progress, ...settings };
    const reply = this.#pool.run(task, { transferList: [progress] }) as Promise<Reply<Result<Name>>>;
    try {
      return fromReply(await reply.catch((cause: unknown) => threadDied(name, cause)));
    } finally {
      signal?.removeEventListener('abort', cancel);
      reports.close();
    }
  }
}

export const writer = new Threads(1);
export const readers = new Threads(4);

/** On the thread that a call has just used, to save starting another, unless that is now busy. */
export const tidyOnThread = (used: Threads, path: string): Promise<void> => (used.isFull ? readers : used).tidy(path);

function threadDied(name: Call, cause: unknown): never {
  const message =
    codeOf(cause) === 'ERR_WORKER_OUT_OF_MEMORY'
      ? 'The job ran out of memory.'
      : `The job's thread stopped (${messageOf(cause)}).`;
  if (!isOperation(name)) throw new CambiumError('internal', message, { cause });
  throw new CambiumError('unfinished', `${message} A change is saved whole or not at all: look to see which.`, {
    cause,
  });
}
