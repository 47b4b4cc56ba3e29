// The writer, on its own thread. Its methods run one at a time, and each has committed before it returns.

import { setTimeout as pause } from 'node:timers/promises';
import type { Editor } from '../archive/editor.ts';
import { isRetryable } from '../archive/failures.ts';
import { checkEvents, checkPatch, withEntry, withEvent, WRITER_KEYS } from '../archive/reserved-keys.ts';
import { byUtf8, getOrAdd } from '../common/collections.ts';
import { CambiumError, messageOf, toFailure } from '../common/errors.ts';
import { ALL_TIME } from '../common/span.ts';
import type { DocumentRevision } from '../contract/catalog.ts';
import type { WriterRequests as Requests } from '../contract/handles.ts';
import { type AppendOutcomes, unpackAppends } from '../contract/packed-rows.ts';
import type { Evicted, Sealed, WriterStatus } from '../contract/writing.ts';
import { Encoders } from '../encoders/choose.ts';
import { deleteRevision, putRevision } from '../operations/documents/revise.ts';
import { storeAppends } from './append.ts';
import { EarlierRows } from './earlier-rows.ts';
import { OpenSource, type OpenStream, type Session } from './open-source.ts';
import { addCallerRows } from './records.ts';
import { evictNames, selectNames } from './retention.ts';
import { adoptSegment, type Advances, nothingSealed, sealStreams } from './seal.ts';
import { Upkeep } from './upkeep.ts';

const RETRY_PAUSES_MILLISECONDS = [10, 50, 250];
const RECLAIM = { pages: 100, freeShare: 0.1, closingPages: 4096, closingMilliseconds: 2000 };

export interface OpenedSource {
  id: number;
  uuid: string | null;
  clockAnchor: bigint;
  floor: bigint | null;
}

type Metadata = Map<string, string>;

export class Appender {
  readonly #editor: Editor;
  readonly #session: Session;
  readonly #upkeep: Upkeep;
  readonly #sources = new Map<number, OpenSource>();
  readonly #earlierRows = new Map<OpenStream, EarlierRows>();
  #commits = 0;

  constructor(editor: Editor, session: Session, checkpointInterval: bigint) {
    this.#editor = editor;
    this.#session = session;
    this.#upkeep = new Upkeep([
      { interval: session.heartbeatInterval, run: () => this.#beat() },
      { interval: checkpointInterval, run: () => this.checkpoint() },
    ]);
  }

  async addSource(request: Requests['addSource']): Promise<OpenedSource> {
    return this.#opened(await this.#commit(() => OpenSource.add(this.#editor, request, this.#session)));
  }

  async resumeSource(request: Requests['resumeSource']): Promise<OpenedSource> {
    if (this.#sources.get(request.sourceId)?.isFinalized === false)
      throw new CambiumError('usage', `This writer already has source ${request.sourceId} open.`);
    return this.#opened(await this.#commit(() => OpenSource.resume(this.#editor, request, this.#session)));
  }

  async append(packed: Requests['append']): Promise<AppendOutcomes> {
    const appends = [...unpackAppends(packed, Buffer.from(packed.bytes.buffer))].map(({ sourceId, rows }) => ({
      source: this.#source(sourceId),
      rows,
    }));
    const results = await this.#commit(() => storeAppends(this.#editor, appends)).then(
      (stored) => (this.#commits++, stored),
      (error: unknown) => appends.map(() => toFailure(error)),
    );

    const outcomes: AppendOutcomes = { late: new Map(), failures: new Map() };
    appends.forEach(({ source: { counts }, rows }, index) => {
      const late = results[index] ?? [];
      if (Array.isArray(late)) {
        counts.rows += rows.length - late.length;
        counts.lateRows += late.length;
        if (late.length > 0) outcomes.late.set(index, late);
      } else {
        counts.refusedRows += rows.length;
        outcomes.failures.set(index, late);
      }
    });
    return outcomes;
  }

  async seal({ sourceId, streams: named, maxRows }: Requests['seal']): Promise<Sealed> {
    const source = this.#source(sourceId);
    const streams = [...new Set(named ?? source.streamNames)].filter((stream) => source.has(stream));
    try {
      const sealed = await this.#advance(() => sealStreams(this.#editor, source, streams, maxRows));
      for (const stream of streams) source.deferred.delete(stream);
      return sealed;
    } catch (error) {
      if (!isRetryable(error)) throw error;
      for (const stream of streams) {
        const caps = [source.deferred.get(stream), maxRows].filter((cap) => cap !== undefined);
        source.deferred.set(stream, caps.length > 0 ? Math.min(...caps) : undefined);
      }
      return { ...nothingSealed(), deferred: messageOf(error) };
    }
  }

  /** Which of the lines an earlier session has stored, and the latest time that such a line is known to have had. */
  findRepeats({ sourceId, stream, lines }: Requests['findRepeats']): { repeats: boolean[]; reach: bigint } {
    const source = this.#source(sourceId);
    const key = source.stream(stream);
    const tail = { ...source.tailContext, key };
    const earlier = getOrAdd(
      this.#earlierRows,
      key,
      () => new EarlierRows(this.#editor, tail, key.floor ?? ALL_TIME.from),
    );
    return { repeats: earlier.match(lines), reach: earlier.reach };
  }

  adopt({ sourceId, stream, segment }: Requests['adopt']): Promise<boolean> {
    return this.#advance(() => adoptSegment(this.#editor, this.#source(sourceId).stream(stream), segment));
  }

  async evict(request: Requests['evict']): Promise<Evicted> {
    const held = await this.#sealDeferred(this.#source(request.sourceId));
    const selected = await selectNames(this.#editor, request);
    const encoders = Encoders.only(this.#session.encoder);
    const evicted = await this.#commit(() => evictNames(this.#editor, encoders, request, selected.difference(held)));
    await this.#upkeep.attempt(() => {
      const { bytes, freeBytes } = this.#editor.size();
      if (freeBytes > bytes * RECLAIM.freeShare) this.#editor.reclaim(RECLAIM.pages);
    });
    return { ...evicted, heldStreams: [...selected.intersection(held)] };
  }

  patchMetadata({ sourceId, patch }: Requests['patchMetadata']): Promise<void> {
    checkPatch(patch);
    return this.#changeMetadata(sourceId, (metadata) => new Map([...metadata, ...patch]));
  }

  addEvent({ sourceId, ...event }: Requests['addEvent']): Promise<void> {
    return this.#changeMetadata(sourceId, (metadata) => withEvent(metadata, event));
  }

  startEpoch({ sourceId, epoch, from }: Requests['startEpoch']): Promise<void> {
    return this.#changeMetadata(sourceId, (metadata) => {
      const listed = withEntry(metadata, 'producer_epochs', { epoch, from_ts: from }).set('producer_epoch', epoch);
      const event = { time: from, description: 'the producer restarted its counters', kind: 'producer_epoch' };
      return metadata.has('producer_epoch') ? withEvent(listed, event) : listed;
    });
  }

  setIdentity({ sourceId, labels, metadata }: Requests['setIdentity']): Promise<void> {
    checkEvents(metadata);
    return this.#commit(() => {
      const stored = [...this.#editor.source(sourceId).metadata].filter(([key]) => WRITER_KEYS.includes(key));
      this.#editor.changeSource(sourceId, { labels, metadata: new Map([...metadata, ...stored]) });
    });
  }

  addClockOffset({ sourceId, clockOffset }: Requests['addClockOffset']): Promise<void> {
    return this.#commit(() => this.#editor.addClockOffset(sourceId, clockOffset));
  }

  addCallerRows(request: Requests['addCallerRows']): Promise<void> {
    return this.#commit(() => addCallerRows(this.#editor, request));
  }

  async finalize({ sourceId, clockOffset }: Requests['finalize']): Promise<void> {
    await this.#commit(() => {
      if (clockOffset) this.#editor.addClockOffset(sourceId, clockOffset);
      this.#editor.changeSource(sourceId, { complete: true });
    });
    this.#source(sourceId).isFinalized = true;
  }

  putDocument(request: Requests['putDocument']): Promise<DocumentRevision> {
    return this.#commit(() => putRevision(this.#editor, request));
  }

  deleteDocument(request: Requests['deleteDocument']): Promise<DocumentRevision | null> {
    return this.#commit(() => deleteRevision(this.#editor, request));
  }

  checkpoint(): void {
    this.#editor.checkpointPassively();
  }

  status(): WriterStatus {
    const sources = [...this.#sources.values()].map(({ status }) => status);
    return { commits: this.#commits, upkeepFailure: this.#upkeep.failure, sources };
  }

  tend(): Promise<number> {
    return this.#upkeep.runDue();
  }

  async close(): Promise<void> {
    const deadline = performance.now() + RECLAIM.closingMilliseconds;
    if (this.#sources.size > 0 && this.#running().length === 0) {
      await this.#upkeep.attempt(() => {
        while (performance.now() < deadline && this.#editor.reclaim(RECLAIM.closingPages));
      });
    }
    for (const earlier of this.#earlierRows.values()) earlier[Symbol.dispose]();
    this.#editor.close();
  }

  #opened(source: OpenSource): OpenedSource {
    const { id, uuid, clockAnchor, floor = null } = source;
    this.#sources.set(id, source);
    return { id, uuid, clockAnchor, floor };
  }

  #source(id: number): OpenSource {
    const source = this.#sources.get(id);
    if (source) return source;
    throw new CambiumError('internal', `Source ${id} is not open in this writer.`);
  }

  #running(): OpenSource[] {
    return [...this.#sources.values()].filter(({ isFinalized }) => !isFinalized);
  }

  #beat(): Promise<void> {
    return this.#editor.transact(() => this.#running().forEach(({ id }) => this.#editor.beat(id)));
  }

  #changeMetadata(sourceId: number, change: (metadata: Metadata) => Metadata): Promise<void> {
    return this.#commit(() =>
      this.#editor.changeSource(sourceId, { metadata: change(this.#editor.source(sourceId).metadata) }),
    );
  }

  /** Returns the streams that are still deferred. After one failure the rest would only wait in vain. */
  async #sealDeferred(source: OpenSource): Promise<Set<string>> {
    for (const [stream, maxRows] of [...source.deferred].sort(([a], [b]) => byUtf8(a, b))) {
      const sealed = await this.seal({ sourceId: source.id, streams: [stream], maxRows }).catch((error: unknown) => {
        this.#upkeep.failure = messageOf(error);
        source.deferred.delete(stream);
      });
      if (sealed?.deferred) break;
    }
    return new Set(source.deferred.keys());
  }

  async #advance<Value>(work: () => [Value, Advances]): Promise<Value> {
    const [value, advances] = await this.#commit(work);
    for (const [stream, advance] of advances) Object.assign(stream, advance);
    return value;
  }

  /** `work` may run several times, so it must change nothing but the archive. */
  async #commit<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    for (const milliseconds of RETRY_PAUSES_MILLISECONDS) {
      try {
        return await this.#editor.transact(work);
      } catch (error) {
        if (!isRetryable(error)) throw error;
        await pause(milliseconds);
      }
    }
    return this.#editor.transact(work);
  }
}
