// Lets a synchronous job use a second core. A chore goes to a helper thread if that is free, and is otherwise done at once.

import { extname } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { type Chore, CHORES, type Input, type Output } from './chores.ts';

export interface Errand<Name extends Chore = Chore> {
  name: Name;
  input: Input<Name>;
  reply: MessagePort;
  /** Its one element turns 1 when the helper has finished, with or without a reply. */
  done: Int32Array;
}

/** A job smaller than this would be over before the helper had started. */
const BYTES_BEFORE_STARTING = 4 * 2 ** 20;
/** A blocked thread cannot hear that its helper has died. */
const PATIENCE_MILLISECONDS = 30_000;

let bytesSeen = 0;
let helper: { thread: Worker; done: Int32Array } | undefined;

const newFlag = (): Int32Array => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

/** Returns a function that waits for the chore's result. Either may throw the chore's error. */
export function begin<Name extends Chore>(name: Name, input: Input<Name>): () => Output<Name> {
  const doHere = (): Output<Name> => CHORES[name](input);
  if ((bytesSeen += input.bytes.length) > BYTES_BEFORE_STARTING) helper ??= startHelper();
  if (!helper || Atomics.load(helper.done, 0) === 0) {
    const output = doHere();
    return () => output;
  }

  const { port1: replies, port2: reply } = new MessageChannel();
  const done = (helper.done = newFlag());
  helper.thread.postMessage({ name, input, reply, done } satisfies Errand<Name>, [reply]);
  return () => {
    Atomics.wait(done, 0, 0, PATIENCE_MILLISECONDS);
    const received = receiveMessageOnPort(replies);
    replies.close();
    // A chore that failed there fails here too, with its own error.
    return received ? (received.message as Output<Name>) : doHere();
  };
}

function startHelper(): NonNullable<typeof helper> {
  const done = newFlag();
  const thread = new Worker(new URL(`helper${extname(import.meta.url)}`, import.meta.url), {
    workerData: done,
    execArgv: [],
    resourceLimits: { codeRangeSizeMb: 64, maxYoungGenerationSizeMb: 4 },
  });
  // One that has died never looks free again.
  thread.on('error', () => undefined).unref();
  return { thread, done };
}
