// Lets synchronous code use the machine's other cores. A task goes to an idle worker, and is otherwise run at once.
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
  /** Its one element is 1 while the worker has nothing to do. */
  idle: Int32Array;
  /** A task that fails gets none. */
  replies: MessagePort;
}

interface Pending {
  reply?: { message: unknown };
}

interface PoolWorker extends WorkerData {
  thread: Worker;
  latest: Pending;
}

/** Each holds a batch and its own WebAssembly memory, and one thread can feed no more than a few. */
const SIZE = Math.max(1, Math.min(availableParallelism() - 1, 4));
/** A worker is started for each this much input that found none idle. With less, the job would end first. */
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
  const worker = workers.find(({ idle }) => Atomics.load(idle, 0) === 1);
  if (!worker) {
    bytesRunHere += bytes;
    if (entry && workers.length < Math.min(SIZE, Math.floor(bytesRunHere / BYTES_PER_WORKER)))
      workers.push(startWorker(entry));
    const output = runHere();
    return () => output;
  }

  const [message, pending]: [TaskMessage, Pending] = [{ name: task.name, input: inputOf() }, {}];
  // A reply that nobody waits for would otherwise stay in the port.
  collect(worker);
  worker.latest = pending;
  Atomics.store(worker.idle, 0, 0);
  worker.thread.postMessage(message);
  return () => {
    if (worker.latest === pending) {
      Atomics.wait(worker.idle, 0, 0, TIMEOUT_MILLISECONDS);
      collect(worker);
    }
    // A task that failed there fails here too, with its own error.
    return pending.reply ? (pending.reply.message as Output) : runHere();
  };
}

function collect({ latest, replies }: PoolWorker): void {
  latest.reply ??= receiveMessageOnPort(replies);
}

/** How many submitted tasks to leave unawaited, so that no worker is idle. */
export const lookahead = (): number => Math.max(1, workers.length);

/** Takes items before they are needed, so that the tasks submitted for them run meanwhile. */
export function* readAhead<Item>(items: Iterable<Item>): Generator<Item> {
  const waiting: Item[] = [];
  for (const item of items) yield* waiting.splice(0, waiting.push(item) - lookahead());
  yield* waiting;
}

function startWorker(file: URL): PoolWorker {
  const idle = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const { port1: replies, port2: theirs } = new MessageChannel();
  const thread = new Worker(file, {
    workerData: { idle, replies: theirs } satisfies WorkerData,
    transferList: [theirs],
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1536, maxYoungGenerationSizeMb: 24, codeRangeSizeMb: 64 },
  });
  // One that has died never looks idle again.
  thread.on('error', () => Atomics.store(idle, 0, 0)).unref();
  return { thread, idle, replies, latest: {} };
}
