import type { CallerRow, ClockOffset, Segment } from '../archive/records.ts';
import type { NewEvent } from '../archive/reserved-keys.ts';
import { CambiumError } from '../common/errors.ts';
import type { StringMap } from '../contract/fields.ts';
import type { NewRow } from '../contract/packed-rows.ts';
import type { Appended, Evicted, Sealed } from '../contract/writing.ts';
import type { OpenedSource } from '../writer/appender.ts';
import type { TimedLine } from '../writer/earlier-rows.ts';
import type { AppendQueue, WriterHandle } from './append-queue.ts';
import type { Retention } from './inputs.ts';

/** One source, for one writer session. */
export class SourceWriter {
  readonly id: number;
  readonly uuid: string | null;
  /** By convention, a row's `ts` is this plus the monotonic time since. */
  readonly clockAnchor: bigint;
  /** The time of the newest row from earlier sessions. */
  readonly floor: bigint | null;
  readonly #handle: WriterHandle;
  readonly #queue: AppendQueue;
  #isFinalized = false;

  /** @internal */
  constructor(handle: WriterHandle, queue: AppendQueue, { id, uuid, clockAnchor, floor }: OpenedSource) {
    this.#handle = handle;
    this.#queue = queue;
    this.id = id;
    this.uuid = uuid;
    this.clockAnchor = clockAnchor;
    this.floor = floor;
  }

  /**
   * Resolves once the rows are durable, apart from late ones, which it names. If it rejects, none was stored. Appends
   * made without an `await` between them share one commit, across sources too, yet each fails alone.
   */
  async append(rows: Iterable<NewRow>): Promise<Appended> {
    return this.#queue.append(this.#open.sourceId, rows);
  }

  /** Seals the live rows of these streams, or of all, in one transaction. `maxRows` caps each segment. */
  async seal(options?: { streams?: readonly string[]; maxRows?: number }): Promise<Sealed> {
    return this.#handle.call('seal', { ...options, ...this.#open });
  }

  /** @internal */
  findRepeats(stream: string, lines: TimedLine[]): Promise<{ repeats: boolean[]; reach: bigint }> {
    return this.#handle.call('findRepeats', { ...this.#open, stream, lines });
  }

  /** Stores a segment that was encoded elsewhere. False if the stream is already sealed that far. */
  async adopt(stream: string, segment: Segment): Promise<boolean> {
    return this.#handle.call('adopt', { ...this.#open, stream, segment });
  }

  async evict(retention: Retention): Promise<Evicted> {
    return this.#handle.call('evict', { ...retention, ...this.#open });
  }

  /** Sets these keys, and keeps the others. */
  async patchMetadata(patch: StringMap): Promise<void> {
    return this.#handle.call('patchMetadata', { ...this.#open, patch });
  }

  /** Replaces both whole, except that `encoder` and `writer_sessions` stay. */
  async setIdentity(identity: { labels: StringMap; metadata: StringMap }): Promise<void> {
    return this.#handle.call('setIdentity', { ...identity, ...this.#open });
  }

  /** Marks a moment on the timeline. */
  async addEvent(event: NewEvent): Promise<void> {
    return this.#handle.call('addEvent', { ...event, ...this.#open });
  }

  /** Says that the producer's counters all start afresh at `from`. `epoch` is any id that is new. */
  async startEpoch(epoch: string, from: bigint): Promise<void> {
    return this.#handle.call('startEpoch', { ...this.#open, epoch, from });
  }

  /** The first offset stored for a time stays. */
  async addClockOffset(clockOffset: ClockOffset): Promise<void> {
    return this.#handle.call('addClockOffset', { ...this.#open, clockOffset });
  }

  async addCallerRows(name: string, rows: readonly CallerRow[]): Promise<void> {
    return this.#handle.call('addCallerRows', { ...this.#open, name, rows });
  }

  /** Marks the source as finished, with a last clock offset if one is given. It does not seal. */
  async finalize(clockOffset?: ClockOffset): Promise<void> {
    const finalized = this.#handle.call('finalize', { ...this.#open, clockOffset });
    this.#isFinalized = true;
    await finalized.catch((error: unknown) => {
      this.#isFinalized = false;
      throw error;
    });
  }

  get #open(): { sourceId: number } {
    if (this.#isFinalized) throw new CambiumError('usage', `Source ${this.id} is finalized. Resume it to go on.`);
    return { sourceId: this.id };
  }
}
