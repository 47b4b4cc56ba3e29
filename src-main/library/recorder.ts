// A writer that looks after itself: it stamps rows, seals by policy, and applies retention.

import { getOrAdd } from '../common/collections.ts';
import { MILLISECOND, SECOND } from '../common/duration.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import { earlier, later } from '../common/span.ts';
import { isoTime } from '../common/time-format.ts';
import { now } from '../common/time-parse.ts';
import { counted } from '../common/words.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import { checkedRow, type NewRow } from '../contract/packed-rows.ts';
import { asBuffer, requireObject } from '../encoders/json/members.ts';
import { Replay } from './replay.ts';
import { Rolling } from './rolling.ts';
import { SealAccount } from './seal-policy.ts';
import type { SourceWriter } from './source-writer.ts';
import { StreamTimes } from './stream-times.ts';
import type { Writer } from './writer.ts';

interface Settings {
  /** The source as it was before this session. */
  held: Pick<SourceInfo, 'labels' | 'streams' | 'frontiers'>;
  policy: { maxBytes: number; maxRows: number; maxAge: bigint; align?: bigint };
  keep: bigint | undefined;
  ignoreConsumers: boolean | undefined;
  onHeldBack: (consumers: string[]) => void;
  signal: AbortSignal | undefined;
  warn: (message: string) => void;
  isJson: boolean;
}

interface Stream {
  times: StreamTimes;
  account: SealAccount;
  /** Each failed seal doubles the wait for the next try, since each try reads the whole tail. */
  seals: { due: number; nextTry: number };
}

/** What can be done to a recorder's source without upsetting its counts. */
export type RecordedSource = Pick<
  SourceWriter,
  'id' | 'uuid' | 'addEvent' | 'startEpoch' | 'patchMetadata' | 'setIdentity' | 'addCallerRows' | 'addClockOffset'
>;

export class Recorder implements AsyncDisposable {
  readonly #writer: Writer;
  readonly #source: SourceWriter;
  readonly #settings: Settings;
  readonly #rolling: Rolling | undefined;
  readonly #streams = new Map<string, Stream>();
  readonly #started = process.hrtime.bigint();
  readonly #stopWatching: () => void;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(writer: Writer, source: SourceWriter, settings: Settings) {
    const { held, policy, keep, signal } = settings;
    this.#writer = writer;
    this.#source = source;
    this.#rolling = keep === undefined ? undefined : new Rolling(source, keep, settings);
    this.#settings = { ...settings, policy: { ...policy, align: policy.align ?? this.#rolling?.segmentLength } };
    // Time that retention has emptied is not used again, or consumers that have passed it would miss the rows.
    const ends = new Map(held.frontiers.map(({ stream, newest }) => [stream, newest]));
    for (const { name, last } of held.streams) ends.set(name, later(last, ends.get(name) ?? last));
    for (const [name, end] of ends) this.#stream(name, end);

    const sealAged = (): void => this.#streams.forEach((stream, name) => this.#sealIfDue(name, stream));
    const timer = setInterval(sealAged, Number(earlier(policy.maxAge / 4n, SECOND) / MILLISECOND)).unref();
    const abort = (): void => this.#inBackground(this.close());
    signal?.addEventListener('abort', abort);
    this.#stopWatching = () => {
      clearInterval(timer);
      signal?.removeEventListener('abort', abort);
    };
    if (signal?.aborted) abort();
  }

  /** For events, metadata and caller rows. */
  get source(): RecordedSource {
    return this.#source;
  }

  /** How many rows `keep` has deleted. */
  get evictedRows(): number {
    return this.#rolling?.evictedRows ?? 0;
  }

  /** @internal */
  replayOf(stream: string): Replay {
    return new Replay(this.#source, stream, this.#settings.held, this.#settings.keep);
  }

  /**
   * Resolves once the row is durable, with the time at which it is stored. Without `time`, that is now. Rows that
   * share a time are stored a nanosecond apart, and one from time that is already sealed just after the seal.
   */
  async record(name: string, data: NewRow['data'], time?: bigint): Promise<bigint> {
    if (this.#settings.signal?.aborted) throw new CambiumError('cancelled', 'Cancelled.');
    if (this.#closed) throw new CambiumError('usage', 'The recorder has been closed.');
    const elapsed = process.hrtime.bigint() - this.#started;
    const row = checkedRow({ stream: name, ts: time ?? this.#source.clockAnchor + elapsed, data });
    const bytes = typeof row.data === 'string' ? Buffer.from(row.data) : asBuffer(row.data);
    // A row that the writer will refuse must not move the stream's time.
    if (this.#settings.isJson) refuseUnlessObject(bytes);

    const stream = this.#stream(name);
    const { times, account } = stream;
    const wanted = times.believed(row.ts);
    if (wanted > (times.newest ?? wanted) && account.startsNewBucket(wanted)) this.#rotate(name, stream);
    const ts = times.place(wanted);
    const appended = this.#source.append([{ stream: name, ts, wallOffset: (time ?? now()) - ts, data: bytes }]);
    account.add(ts, bytes.length);
    this.#sealIfDue(name, stream);

    if ((await appended).late.length > 0)
      throw new CambiumError('time-backwards', `The archive takes no row of ${name} at ${isoTime(ts)}.`);
    this.#rolling?.confirmed(ts);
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
      await this.#rolling?.evict('last');
      await this.#source.finalize();
    } finally {
      await this.#writer.close();
    }
  }

  #stream(name: string, newest?: bigint): Stream {
    return getOrAdd(this.#streams, name, () => ({
      times: new StreamTimes(newest),
      account: new SealAccount(name, this.#settings.held.labels, this.#settings.policy),
      seals: { due: 0, nextTry: 0 },
    }));
  }

  #sealIfDue(name: string, stream: Stream): void {
    if (stream.account.isDue) this.#rotate(name, stream);
  }

  #rotate(name: string, { times, account, seals }: Stream): void {
    times.sealed();
    account.rotate();
    if (++seals.due < seals.nextTry) return;
    const sealed = this.#seal([name]).then(
      () => (this.#closed ? undefined : this.#rolling?.evict('interim')),
      (error: unknown) => {
        seals.nextTry = 2 * seals.due;
        throw error;
      },
    );
    this.#inBackground(sealed);
  }

  async #seal(streams: string[] | undefined): Promise<void> {
    const { policy, warn } = this.#settings;
    const { deferred, skipped } = await this.#source.seal({ streams, maxRows: policy.maxRows });
    if (deferred) warn(`A seal was put off, and its rows are safe: ${deferred}`);
    for (const { stream, rows } of skipped) warn(`The encoder left out ${counted(rows, 'row')} of ${stream}.`);
  }

  #inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.#settings.warn(messageOf(error)));
  }
}

function refuseUnlessObject(row: Buffer): void {
  try {
    requireObject(row);
  } catch (error) {
    throw new CambiumError('bad-row', `The row cannot be recorded: ${messageOf(error)}.`, { cause: error });
  }
}
