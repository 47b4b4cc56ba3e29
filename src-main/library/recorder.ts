// A writer that looks after itself: it stamps rows, seals by policy, and applies retention.

import { z } from 'zod';
import { getOrAdd } from '../common/collections.ts';
import { MILLISECOND, SECOND, typedDuration } from '../common/duration.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import { ALL_TIME, earlier, later } from '../common/span.ts';
import { now } from '../common/time-parse.ts';
import { counted } from '../common/words.ts';
import { JSON_ENCODER, readerRefusing } from '../contract/encoders.ts';
import { type StringMap, stringMap } from '../contract/fields.ts';
import { checkedRow, type NewRow } from '../contract/packed-rows.ts';
import { validate } from '../contract/validate.ts';
import { type Duration, positiveDuration, type SchemaOption, type WriterOptions } from './options.ts';
import { KEEP_KEY, planRecording, type RecordingPlan } from './recording-plan.ts';
import { SealAccount, type SealPolicy, sealPolicy } from './seal-policy.ts';
import type { SourceWriter } from './source-writer.ts';
import { StreamTimes, tooLate } from './stream-times.ts';
import { createWriter, openWriter, type Writer } from './writer.ts';

export interface RecorderOptions extends WriterOptions, SchemaOption {
  /** The source with exactly these labels is resumed, or else added. Without any, an archive's only source is resumed. */
  labels?: StringMap;
  metadata?: StringMap;
  policy?: SealPolicy;
  /** Makes the source a rolling one: segments older than this, counted back from its newest row, are deleted. */
  keep?: Duration;
  /** Hears of what goes wrong between rows, such as a seal that failed. By default, a process warning. */
  onWarning?: (message: string) => void;
}

const settings = z.object({
  labels: stringMap.default(new Map()),
  metadata: stringMap.default(new Map()),
  policy: sealPolicy.prefault({}),
  keep: positiveDuration.optional(),
  onWarning: z
    .custom<(message: string) => void>((value) => typeof value === 'function', 'must be a function')
    .optional(),
});
type Settings = z.output<typeof settings>;

/** Retention deletes whole segments, so a rolling source is cut into at least this many. */
const SEGMENTS_PER_KEEP = 4n;

/** Creates the archive, or resumes its source. Aborting `signal` closes the recorder as `close` does. */
export async function openRecorder(file: string, options: RecorderOptions = {}): Promise<Recorder> {
  const { labels, metadata, policy, keep, onWarning, schema, signal, ...writing } = options;
  const valid = validate('openRecorder', settings, { labels, metadata, policy, keep, onWarning });
  if (signal?.aborted) throw new CambiumError('cancelled', 'Cancelled.');
  const isNew = (await planRecording(file, valid.labels)).action === 'create';
  const writer = await (isNew ? createWriter(file, { ...writing, schema }) : openWriter(file, writing));
  try {
    // Another recorder may have come and gone before this one had the lock.
    const plan = isNew ? undefined : await planRecording(file, valid.labels);
    const source = await openSource(writer, plan, valid);
    return new Recorder(writer, source, { ...valid, plan, signal, encoder: String(writing.encoder ?? JSON_ENCODER) });
  } catch (error) {
    await writer.close();
    throw error;
  }
}

async function openSource(writer: Writer, plan: RecordingPlan | undefined, valid: Settings): Promise<SourceWriter> {
  const { labels, keep } = valid;
  const metadata = new Map(valid.metadata);
  if (keep ?? plan?.source?.metadata.has(KEEP_KEY)) metadata.set(KEEP_KEY, keep ? typedDuration(keep) : '');
  if (!plan?.source) return writer.addSource({ labels, metadata });
  const source = await writer.resumeSource(plan.source.id, { floor: 'stream' });
  await source.patchMetadata(metadata);
  return source;
}

interface Stream {
  times: StreamTimes;
  account: SealAccount;
}

export class Recorder implements AsyncDisposable {
  /** For events, metadata and caller rows. Append and seal through the recorder, which keeps count. */
  readonly source: SourceWriter;
  readonly #writer: Writer;
  readonly #labels: ReadonlyMap<string, string>;
  readonly #policy: Settings['policy'];
  readonly #keep: bigint | undefined;
  readonly #warn: (message: string) => void;
  readonly #streams = new Map<string, Stream>();
  readonly #started = process.hrtime.bigint();
  readonly #stopWatching: () => void;
  #evictedBefore = ALL_TIME.from;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(
    writer: Writer,
    source: SourceWriter,
    { plan, signal, encoder, ...valid }: Settings & { plan?: RecordingPlan; signal?: AbortSignal; encoder: string },
  ) {
    const { policy, keep } = valid;
    this.source = source;
    this.#writer = writer;
    this.#labels = plan?.source?.labels ?? valid.labels;
    this.#policy = { ...policy, align: policy.align ?? (keep && later(keep / SEGMENTS_PER_KEEP, 1n)) };
    this.#keep = keep;
    this.#warn = valid.onWarning ?? ((message) => process.emitWarning(message, 'CambiumWarning'));

    for (const { name, last } of plan?.source?.streams ?? []) this.#stream(name, last);
    if (plan?.source) this.#inBackground(this.#seal(undefined));
    const reader = readerRefusing([encoder], plan?.others.map((other) => other.encoder) ?? []);
    if (reader) this.#warn(`${reader} will no longer open this archive, since it now holds another recorder's source.`);

    const period = Number(earlier(policy.maxAge / 4n, SECOND) / MILLISECOND);
    const timer = setInterval(
      () => this.#streams.forEach((stream, name) => this.#sealIfDue(name, stream)),
      period,
    ).unref();
    const abort = (): void => this.#inBackground(this.close());
    signal?.addEventListener('abort', abort);
    this.#stopWatching = () => {
      clearInterval(timer);
      signal?.removeEventListener('abort', abort);
    };
    if (signal?.aborted) abort();
  }

  /**
   * Resolves once the row is durable, with the time at which it is stored. Without `time`, that is now. Rows that
   * share a time are stored a nanosecond apart.
   */
  async record(name: string, data: NewRow['data'], time?: bigint): Promise<bigint> {
    if (this.#closed) throw new CambiumError('usage', 'The recorder has been closed.');
    const elapsed = process.hrtime.bigint() - this.#started;
    const row = checkedRow({ stream: name, ts: time ?? this.source.clockAnchor + elapsed, data });
    const stream = this.#stream(name);
    const { times, account } = stream;
    if (row.ts > (times.newest ?? row.ts) && account.startsNewBucket(row.ts)) this.#rotate(name, stream);

    const ts = times.place(row.ts);
    const appended = this.source.append([{ stream: name, ts, wallOffset: (time ?? now()) - ts, data: row.data }]);
    account.add(ts, row.data.length);
    this.#sealIfDue(name, stream);
    if ((await appended).late.length > 0) throw tooLate(ts);
    return ts;
  }

  /** Resolves once few rows are waiting. A producer that does not await each row awaits this instead. */
  ready(): Promise<void> {
    return this.#writer.ready();
  }

  /** Seals what is left, finalizes the source, and closes the archive. */
  close(): Promise<void> {
    return (this.#closed ??= this.#finish());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #finish(): Promise<void> {
    this.#stopWatching();
    try {
      await this.#seal(undefined);
      await this.#evict(0n);
      await this.source.finalize();
    } finally {
      await this.#writer.close();
    }
  }

  #stream(name: string, newest?: bigint): Stream {
    return getOrAdd(this.#streams, name, () => ({
      times: new StreamTimes(newest),
      account: new SealAccount(name, this.#labels, this.#policy),
    }));
  }

  #sealIfDue(name: string, stream: Stream): void {
    if (stream.account.isDue) this.#rotate(name, stream);
  }

  #rotate(name: string, { times, account }: Stream): void {
    times.sealed();
    account.rotate();
    this.#inBackground(this.#seal([name]));
    if (this.#keep) this.#inBackground(this.#evict(this.#keep / (2n * SEGMENTS_PER_KEEP)));
  }

  async #seal(streams: string[] | undefined): Promise<void> {
    const { deferred, skipped, droppedValues } = await this.source.seal({ streams, maxRows: this.#policy.maxRows });
    if (deferred) this.#warn(`A seal was put off, and its rows are safe: ${deferred}`);
    for (const { stream, rows } of skipped) this.#warn(`The encoder left out ${counted(rows, 'row')} of ${stream}.`);
    if (droppedValues > 0) this.#warn(`The encoder had no place for ${counted(droppedValues, 'value')}.`);
  }

  /** A pass looks at every stream, so it waits until the cutoff has moved by `step`. */
  async #evict(step: bigint): Promise<void> {
    if (!this.#keep) return;
    const newest = this.#streams.values().reduce((time, { times }) => later(time, times.newest ?? time), ALL_TIME.from);
    const before = newest - this.#keep;
    if (before <= this.#evictedBefore + step) return;
    this.#evictedBefore = before;
    await this.source.evict({ before });
  }

  #inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.#warn(messageOf(error)));
  }
}
