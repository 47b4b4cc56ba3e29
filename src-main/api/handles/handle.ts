// An archive that stays open on a thread of its own. The library's readers, editors and writers are built on this.

import { AsyncLocalStorage } from 'node:async_hooks';
import { isAbsolute } from 'node:path';
import type { z } from 'zod';
import { CambiumError, messageOf, type Reply, toReply } from '../../common/errors.ts';
import { validate } from '../../contract/validate.ts';
import type { Openers } from '../host.ts';
import { lockForHandle } from '../locks.ts';
import { HandleThread } from './thread.ts';

type Requests = Record<string, z.ZodType>;
type Answer<Served, Method> = Served[Method & keyof Served] extends (request: never) => infer Value
  ? Awaited<Value>
  : never;
type Item<Pages> = Pages extends Generator<(infer Each)[]> ? Each : never;
type Callback = (...parameters: unknown[]) => unknown;

/** Inside a callback: the handle that is waiting for it, for as long as it is. */
const waiting = new AsyncLocalStorage<{ handle?: object }>();

/** Calls run in order, so a callback that awaits one which was made after its own would wait for ever. */
const CALLBACK_MILLISECONDS = 5000;

const modulesIn = (opening: Parameters<Openers[keyof Openers]>[0]): readonly string[] =>
  'encoders' in opening ? opening.encoders : 'encoder' in opening ? [opening.encoder].filter(isAbsolute) : [];

export class Handle<Served, Methods extends Requests> {
  readonly #requests: Methods;
  readonly #thread = HandleThread.take((id, parameters) => this.#callBack(id, parameters));
  readonly #callbacks = new Map<number, Callback>();
  #lastCallback = 0;
  #unlock = (): Promise<void> => Promise.resolve();
  #closed: { reason: CambiumError; done: Promise<void> } | undefined;
  /** Sends whatever the owner is holding back, so that calls keep their order. */
  flush = (): void => undefined;

  private constructor(requests: Methods) {
    this.#requests = requests;
  }

  /** Aborting `signal` closes the handle, once the calls already made are done. */
  static async open<Kind extends keyof Openers, Methods extends Requests>(
    kind: Kind,
    requests: Methods,
    opening: Parameters<Openers[Kind]>[0],
    signal: AbortSignal | undefined,
  ): Promise<Handle<Awaited<ReturnType<Openers[Kind]>>, Methods>> {
    const handle = new Handle<Awaited<ReturnType<Openers[Kind]>>, Methods>(requests);
    const thread = handle.#thread;
    if (modulesIn(opening).length > 0) thread.isReusable = false;
    const open = (): Promise<void> => thread.ask((host) => host.open(kind, opening));
    const tidy = (path: string): Promise<void> => thread.ask((host) => host.tidy(path));
    try {
      const { archive } = opening;
      if (typeof archive !== 'string') await open();
      else handle.#unlock = await lockForHandle(archive, { isExclusive: kind === 'editor', tidy, signal }, open);
    } catch (error) {
      thread.giveBack();
      throw error;
    }
    if (signal) handle.#closeOn(signal);
    return handle;
  }

  refuseIfClosed(): void {
    if (this.#closed) throw this.#closed.reason;
    if (waiting.getStore()?.handle === this)
      throw new CambiumError('usage', 'A callback cannot use the writer or editor that is waiting for it.');
  }

  async call<Method extends keyof Methods & string>(
    method: Method,
    given: z.input<Methods[Method]>,
  ): Promise<Answer<Served, Method>> {
    this.refuseIfClosed();
    const request = validate(method, this.#requests[method] as z.ZodType, given) as Record<string, unknown>;
    this.flush();
    return this.send(method, request);
  }

  /** As `call`, for a request that was checked as it was made. */
  async send<Method extends keyof Methods & string>(method: Method, request: object): Promise<Answer<Served, Method>> {
    const fields = Object.entries(request);
    const data = Object.fromEntries(fields.filter(([, value]) => typeof value !== 'function'));
    const callbacks = fields.flatMap(([field, value]): [string, number][] => {
      if (typeof value !== 'function') return [];
      this.#callbacks.set(++this.#lastCallback, value as Callback);
      return [[field, this.#lastCallback]];
    });
    try {
      return (await this.#thread.ask((host) => host.call(method, data, callbacks))) as Answer<Served, Method>;
    } finally {
      for (const [, id] of callbacks) this.#callbacks.delete(id);
    }
  }

  async *iterate<Method extends keyof Methods & string>(
    method: Method,
    given: z.input<Methods[Method]>,
  ): AsyncGenerator<Item<Answer<Served, Method>>, void> {
    const cursor = (await this.call(method, given)) as number;
    try {
      for (;;) {
        this.refuseIfClosed();
        const page = await this.#thread.ask((host) => host.nextPage(cursor));
        if (page === undefined) return;
        yield* page as Item<Answer<Served, Method>>[];
      }
    } finally {
      if (!this.#closed && !this.#thread.isDead) await this.#thread.ask((host) => host.forget(cursor));
    }
  }

  async close(reason = new CambiumError('usage', 'The archive has been closed.')): Promise<void> {
    if (!this.#closed) {
      this.refuseIfClosed();
      this.flush();
      this.#closed = { reason, done: this.#shutDown() };
    }
    await this.#closed.done;
  }

  #closeOn(signal: AbortSignal): void {
    // Whoever closes it again gets any failure.
    const close = (): void => void this.close(new CambiumError('cancelled', 'Cancelled.')).catch(() => undefined);
    const abort = (): void => waiting.run({}, close);
    const unlock = this.#unlock;
    this.#unlock = () => (signal.removeEventListener('abort', abort), unlock());
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
  }

  async #shutDown(): Promise<void> {
    try {
      if (!this.#thread.isDead) await this.#thread.ask((host) => host.close());
    } finally {
      await this.#unlock();
      this.#thread.giveBack();
    }
  }

  #callBack(id: number, parameters: unknown[]): Promise<Reply<unknown>> {
    return toReply(async () => {
      const wait: { handle?: object } = { handle: this };
      const { promise: deadlock, reject } = Promise.withResolvers<never>();
      const timer = setInterval(() => {
        if (this.#thread.pending > 1)
          reject(new Error('it kept later calls waiting for 5 s, and may be awaiting one.'));
      }, CALLBACK_MILLISECONDS);
      try {
        const answer = waiting.run(wait, () => this.#callbacks.get(id)?.(...parameters));
        return structuredClone(await Promise.race([answer, deadlock]));
      } catch (error) {
        throw new CambiumError('usage', `A callback failed, so nothing was deleted: ${messageOf(error)}`);
      } finally {
        clearInterval(timer);
        delete wait.handle;
      }
    });
  }
}
