// Lets synchronous code use the machine's other cores. A task goes to a worker that has room for it, and is otherwise run at once.
// Pools such as piscina answer with promises, which code inside a SQLite transaction cannot wait for.

import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';

/** Work whose input and output are plain data. A worker knows it by its name. */
export interface Task<Input, Output> {
  name: string;
  run: (input: Input) => Output;
}

export interface TaskMessage {
  name: string;
  input: unknown;
}

export interface WorkerData {
  /** Its one element counts the tasks that the worker has ended. It is -1 until the worker has loaded. */
  ended: Int32Array;
  /** One for each task, in order. That of a task which failed has no output. */
  replies: MessagePort;
}

export interface TaskReply {
  output?: unknown;
}

interface Pending {
  reply?: TaskReply;
}

interface PoolWorker extends WorkerData {
  thread: Worker;
  sent: number;
  unanswered: Pending[];
  isGone: boolean;
}

/** With a task waiting behind the one that it runs, a worker is not idle while its caller runs one too. */
const DEPTH = 2;

/** Each holds a batch and its own WebAssembly memory, and one thread can feed no more than a few. */
const SIZE = Math.max(1, Math.min(availableParallelism() - 1, 4));
/** A worker is started for each this much input that found no room. With less, the job would end first. */
const BYTES_PER_WORKER = 4 * 2 ** 20;
/** A blocked thread cannot hear that a worker has died. */
const TIMEOUT_MILLISECONDS = 30_000;

const workers: PoolWorker[] = [];
let entry: URL | undefined;
let bytesRunHere = 0;

/** A thread that never calls this runs all its tasks itself. */
export function usePool(workerFile: URL): void {
  entry = workerFile;
}

/**
 * Returns a function that waits for the task's result. Either may throw the task's error. `bytes` is about how large the
 * input is, and `runHere` may have a cheaper way than making it.
 */
export function submit<Input, Output>(
  task: Task<Input, Output>,
  bytes: number,
  inputOf: () => Input,
  runHere = (): Output => task.run(inputOf()),
): () => Output {
  const [worker] = workers.toSorted((a, b) => loadOf(a) - loadOf(b));
  if (!worker || loadOf(worker) >= DEPTH) {
    bytesRunHere += bytes;
    if (entry && workers.length < Math.min(SIZE, Math.floor(bytesRunHere / BYTES_PER_WORKER)))
      workers.push(startWorker(entry));
    const output = runHere();
    return () => output;
  }

  const [message, pending]: [TaskMessage, Pending] = [{ name: task.name, input: inputOf() }, {}];
  // A reply that nobody waits for would otherwise stay in the port.
  collect(worker);
  worker.unanswered.push(pending);
  const place = worker.sent++;
  worker.thread.postMessage(message);
  return () => {
    for (let ended; !worker.isGone && (ended = Atomics.load(worker.ended, 0)) <= place;)
      if (Atomics.wait(worker.ended, 0, ended, TIMEOUT_MILLISECONDS) === 'timed-out') break;
    collect(worker);
    // A task that failed there fails here too, with its own error.
    return pending.reply && 'output' in pending.reply ? (pending.reply.output as Output) : runHere();
  };
}

function loadOf({ ended, sent, isGone }: PoolWorker): number {
  const count = Atomics.load(ended, 0);
  return isGone || count < 0 ? DEPTH : sent - count;
}

function collect({ unanswered, replies }: PoolWorker): void {
  for (let received; (received = receiveMessageOnPort(replies));) {
    const pending = unanswered.shift();
    if (pending) pending.reply = received.message as TaskReply;
  }
}

/** How many submitted tasks to leave unawaited, so that no worker is idle. */
export const lookahead = (): number => Math.max(1, DEPTH * workers.length);

/** Takes items before they are needed, so that the tasks submitted for them run meanwhile. */
export function* readAhead<Item>(items: Iterable<Item>): Generator<Item> {
  const waiting: Item[] = [];
  for (const item of items) yield* waiting.splice(0, waiting.push(item) - lookahead());
  yield* waiting;
}

function startWorker(file: URL): PoolWorker {
  const ended = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)).fill(-1);
  const { port1: replies, port2: theirs } = new MessageChannel();
  const thread = new Worker(file, {
    workerData: { ended, replies: theirs } satisfies WorkerData,
    transferList: [theirs],
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1536, maxYoungGenerationSizeMb: 24, codeRangeSizeMb: 64 },
  });
  const worker: PoolWorker = { thread, ended, replies, sent: 0, unanswered: [], isGone: false };
  thread.on('error', () => (worker.isGone = true)).unref();
  return worker;
}
