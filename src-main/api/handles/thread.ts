// A handle's thread, as its caller sees it.

import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { CambiumError, fromReply, messageOf, type Reply } from '../../common/errors.ts';
import '../sqlite-setup.ts';
import { threadFile } from '../thread-files.ts';
import type { Caller, Host } from '../host.ts';

/** Starting a thread takes far longer than opening an archive, so the last one used waits this long for another. */
const SPARE_MILLISECONDS = 5000;

/** Rows' buffers are freed only by a collection, so rarer ones would let hundreds of megabytes pile up. */
const YOUNG_MEGABYTES = 12;

let spare: { thread: HandleThread; timer: NodeJS.Timeout } | undefined;

export class HandleThread {
  /** Not once it has run a user's module, which may have left anything behind. */
  isReusable = true;
  readonly #worker: Worker;
  readonly #host: BirpcReturn<Host, Caller>;
  #callBack: Caller['callBack'];
  #pending = 0;
  #death: CambiumError | undefined;

  private constructor(callBack: Caller['callBack']) {
    this.#callBack = callBack;
    this.#worker = new Worker(threadFile('host'), {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MEGABYTES },
    });
    this.#host = createBirpc<Host, Caller>(
      { callBack: (id, parameters) => this.#callBack(id, parameters) },
      {
        post: (message) => this.#worker.postMessage(message),
        on: (listener) => this.#worker.on('message', listener),
        timeout: -1,
      },
    );
    this.#worker.on('error', (error) => this.#die(messageOf(error)));
    this.#worker.on('exit', (status) => this.#die(`it exited with status ${status}`));
  }

  static take(callBack: Caller['callBack']): HandleThread {
    const { thread, timer } = spare ?? {};
    clearTimeout(timer);
    spare = undefined;
    if (!thread || thread.isDead) return new HandleThread(callBack);
    thread.#callBack = callBack;
    return thread;
  }

  /** How many answers it owes. */
  get pending(): number {
    return this.#pending;
  }

  get isDead(): boolean {
    return this.#death !== undefined;
  }

  /** The thread keeps the process alive only while it owes an answer. */
  async ask<Value>(question: (host: Host) => Promise<Reply<Value>>): Promise<Value> {
    if (this.#death) throw this.#death;
    if (this.#pending++ === 0) this.#worker.ref();
    try {
      return fromReply(await question(this.#host));
    } finally {
      if (--this.#pending === 0) this.#worker.unref();
    }
  }

  giveBack(): void {
    this.#worker.unref();
    if (spare || !this.isReusable) this.#end();
    else spare = { thread: this, timer: setTimeout(() => this.#end(), SPARE_MILLISECONDS).unref() };
  }

  #end(): void {
    if (spare?.thread === this) spare = undefined;
    this.#die('it was no longer needed');
    void this.#worker.terminate();
  }

  #die(cause: string): void {
    const aftermath = 'What was confirmed is saved, and a call under way was saved whole or not at all.';
    this.#death ??= new CambiumError('unfinished', `The archive's thread stopped (${cause}). ${aftermath}`);
    this.#host.$close(this.#death);
  }
}
