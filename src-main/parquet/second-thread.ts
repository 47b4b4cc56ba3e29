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
  reply: MessagePort;
  /** Its one element turns 1 when the helper has finished, with or without a reply. */
  done: Int32Array;
}

/** A job smaller than this would be over before the helper had started. */
const BYTES_BEFORE_STARTING = 4 * 2 ** 20;
/** A blocked thread cannot hear that its helper has died. */
const PATIENCE_MILLISECONDS = 30_000;

let entry: URL | undefined;
let bytesSeen = 0;
let helper: { thread: Worker; done: Int32Array } | undefined;

const newFlag = (): Int32Array => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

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
  if (!helper || Atomics.load(helper.done, 0) === 0) {
    const output = doHere();
    return () => output;
  }

  const input = inputOf();
  const { port1: replies, port2: reply } = new MessageChannel();
  const done = (helper.done = newFlag());
  helper.thread.postMessage({ name: chore.name, input, reply, done } satisfies Errand, [reply]);
  return () => {
    Atomics.wait(done, 0, 0, PATIENCE_MILLISECONDS);
    const received = receiveMessageOnPort(replies);
    replies.close();
    // A chore that failed there fails here too, with its own error.
    return received ? (received.message as Output) : doHere();
  };
}

/** Takes each item before yielding the one before it, so that a chore begun for it runs meanwhile. */
export function* oneAhead<Item>(items: Iterable<Item>): Generator<Item> {
  const waiting: Item[] = [];
  for (const item of items) yield* waiting.splice(0, 1, item);
  yield* waiting;
}

function startHelper(file: URL): NonNullable<typeof helper> {
  const done = newFlag();
  const thread = new Worker(file, {
    workerData: done,
    execArgv: [],
    resourceLimits: { codeRangeSizeMb: 64, maxYoungGenerationSizeMb: 24 },
  });
  // One that has died never looks free again.
  thread.on('error', () => undefined).unref();
  return { thread, done };
}
