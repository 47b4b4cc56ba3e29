// Lets a synchronous job use a second core. A chore goes to a helper thread if that is free, and is otherwise done at once.

import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';

/** Work whose input and output are plain data. The helper knows it by its name. */
export interface Chore<Input, Output> {
  name: string;
  run: (input: Input) => Output;
}

export interface Errand {
  name: string;
  input: unknown;
}

/** What the two threads share. */
export interface Link {
  /** Its one element is 1 while the helper has nothing to do. */
  free: Int32Array;
  /** A chore that fails gets none. */
  replies: MessagePort;
}

interface Pending {
  reply?: { message: unknown };
}

interface Helper extends Link {
  thread: Worker;
  latest: Pending;
}

/** A job smaller than this would be over before the helper had started. */
const BYTES_BEFORE_STARTING = 4 * 2 ** 20;
/** A blocked thread cannot hear that its helper has died. */
const PATIENCE_MILLISECONDS = 30_000;

let entry: URL | undefined;
let bytesSeen = 0;
let helper: Helper | undefined;

/** A thread that never calls this does all its chores itself. */
export function allowHelper(file: URL): void {
  entry = file;
}

/**
 * Returns a function that waits for the chore's result. Either may throw the chore's error. `bytes` is about how large the
 * input is, and `doHere` may have a cheaper way than making it.
 */
export function begin<Input, Output>(
  chore: Chore<Input, Output>,
  bytes: number,
  inputOf: () => Input,
  doHere = (): Output => chore.run(inputOf()),
): () => Output {
  if (entry && (bytesSeen += bytes) > BYTES_BEFORE_STARTING) helper ??= startHelper(entry);
  if (!helper || Atomics.load(helper.free, 0) === 0) {
    const output = doHere();
    return () => output;
  }

  const [own, pending]: [Helper, Pending] = [helper, {}];
  const errand: Errand = { name: chore.name, input: inputOf() };
  // A reply that nobody waits for would otherwise stay in the port.
  collect(own);
  own.latest = pending;
  Atomics.store(own.free, 0, 0);
  own.thread.postMessage(errand);
  return () => {
    if (own.latest === pending) {
      Atomics.wait(own.free, 0, 0, PATIENCE_MILLISECONDS);
      collect(own);
    }
    // A chore that failed there fails here too, with its own error.
    return pending.reply ? (pending.reply.message as Output) : doHere();
  };
}

function collect({ latest, replies }: Helper): void {
  latest.reply ??= receiveMessageOnPort(replies);
}

/** Takes each item before yielding the one before it, so that a chore begun for it runs meanwhile. */
export function* oneAhead<Item>(items: Iterable<Item>): Generator<Item> {
  const waiting: Item[] = [];
  for (const item of items) yield* waiting.splice(0, 1, item);
  yield* waiting;
}

function startHelper(file: URL): Helper {
  const free = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const { port1: replies, port2: theirs } = new MessageChannel();
  const thread = new Worker(file, {
    workerData: { free, replies: theirs } satisfies Link,
    transferList: [theirs],
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1536, maxYoungGenerationSizeMb: 24, codeRangeSizeMb: 64 },
  });
  // One that has died never looks free again.
  thread.on('error', () => Atomics.store(free, 0, 0)).unref();
  return { thread, free, replies, latest: {} };
}
