// The entry point of a handle's thread. It serves one reader, editor, writer or subscriber at a time, and its calls in order.

import { isGeneratorObject } from 'node:util/types';
import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { removeEmptySidecars } from '../archive/read.ts';
import { CambiumError, fromReply, type Reply, toReply } from '../common/errors.ts';
import { OPENERS } from './handles/opening.ts';
import { Reading } from './handles/reading.ts';
import { withRemedy } from './remedy.ts';

export type Openers = typeof OPENERS;
type Served = Awaited<ReturnType<Openers[keyof Openers]>>;
export type Host = typeof host;

export interface Caller {
  /** Calls a function that was part of a request. */
  callBack: (id: number, parameters: unknown[]) => Promise<Reply<unknown>>;
}

/** `setTimeout` takes a longer wait for none at all. */
const LONGEST_WAIT_MILLISECONDS = 2 ** 31 - 1;

let served: Served | undefined;
let queue: Promise<unknown> = Promise.resolve();
let timer: NodeJS.Timeout | undefined;
const cursors = new Map<number, Generator>();
let lastCursor = 0;

function inTurn<Value>(work: () => Value | Promise<Value>): Promise<Reply<Value>> {
  const reply = queue
    .then(() => toReply(work))
    .then((own) => ('failure' in own ? { failure: withRemedy(own.failure) } : own));
  // A busy thread reaches its timers late, so what is due is also done after each call.
  queue = reply.then(tend);
  return reply;
}

async function tend(): Promise<void> {
  clearTimeout(timer);
  if (!served || served instanceof Reading) return;
  const wait = Math.min(Math.max(0, await served.tend()), LONGEST_WAIT_MILLISECONDS);
  timer = setTimeout(() => void inTurn(() => undefined), wait);
}

function confirmed<Value>(work: () => Value): Value {
  try {
    return work();
  } finally {
    if (served instanceof Reading) served.confirm();
  }
}

const host = {
  open: (kind: keyof Openers, opening: unknown) =>
    inTurn(async () => {
      served = await (OPENERS[kind] as (opening: unknown) => Promise<Served>)(opening);
    }),

  /** `callbacks` has the ids of the request's functions, by field. A generator's answer is the id of its cursor. */
  call: (method: string, request: object, callbacks: [string, number][]) =>
    inTurn(() => {
      const functions = callbacks.map(([field, id]): [string, unknown] => [
        field,
        async (...parameters: unknown[]) => fromReply(await caller.callBack(id, parameters)),
      ]);
      const run = (served as Record<string, ((request: object) => unknown) | undefined> | undefined)?.[method];
      if (!run) throw new CambiumError('internal', `Nothing is open that can ${method}.`);
      const answer = confirmed(() => run.call(served, { ...request, ...Object.fromEntries(functions) }));
      if (!isGeneratorObject(answer)) return answer;
      cursors.set(++lastCursor, answer);
      return lastCursor;
    }),

  /** Undefined after the last. */
  nextPage: (cursor: number) => inTurn(() => confirmed((): unknown => cursors.get(cursor)?.next().value)),

  forget: (cursor: number) => inTurn(() => cursors.delete(cursor)),

  close: () =>
    inTurn(async () => {
      const closing = served;
      served = undefined;
      cursors.clear();
      await closing?.close();
    }),

  tidy: (path: string) => inTurn(() => removeEmptySidecars(path)),
};

const caller = createBirpc<Caller, Host>(host, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
  timeout: -1,
});
