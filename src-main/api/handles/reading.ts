// What a reader answers, on its thread.

import type { CallerPosition, CallerTotals } from '../../archive/caller-store.ts';
import { withJournal } from '../../archive/image.ts';
import type { CallerRow, ClockOffset, ReadSegment, Row, StreamKey } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { ascending, getOrAdd } from '../../common/collections.ts';
import { refuse } from '../../common/errors.ts';
import { ALL_TIME, type Range } from '../../common/span.ts';
import type { ArchiveInfo, DocumentRevision, HistoryEntry, SegmentInfo, SourceInfo } from '../../contract/catalog.ts';
import type { ReaderRequests as Requests } from '../../contract/handles.ts';
import type { Verification } from '../../contract/verification.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { verify } from '../../operations/damage/verify.ts';
import { unwatchedJob } from '../../operations/support/job.ts';
import { describeSelection, describeSource } from '../../queries/catalog.ts';
import { historyOf } from '../../queries/documents.ts';
import { encodedTail, type EncodedTail, sealedSegments } from '../../stream/segments.ts';
import { tailOf } from '../../stream/tail.ts';

const CALLER_PAGE = { entries: 1000, bytes: 8 * 2 ** 20 };

export const rangeOf = ({ from = ALL_TIME.from, to = ALL_TIME.to }: Partial<Range>): Range => ({ from, to });

/** A generator's results cross the thread a page at a time. None keeps a statement open between pages. */
export class Reading {
  protected readonly encoders: Encoders;
  /** Describing a source walks its whole catalog, which is too slow to do for each of its streams. */
  protected readonly described = new Map<number, SourceInfo>();
  readonly #snapshot: Snapshot;
  readonly #close: () => unknown;

  constructor(snapshot: Snapshot, encoders: Encoders, close: () => unknown) {
    this.#snapshot = snapshot;
    this.encoders = encoders;
    this.#close = close;
  }

  info(): ArchiveInfo {
    return describeSelection(this.#snapshot, this.encoders, {});
  }

  verify({ deep = false }: Requests['verify']): Verification {
    return verify(this.#snapshot, deep, unwatchedJob(this.encoders));
  }

  listSegments({ sourceId, stream }: Requests['listSegments']): (SegmentInfo & { stream: string })[] {
    const names = stream === undefined ? this.#source(sourceId).streams.map(({ name }) => name) : [stream];
    const segments = names.flatMap((name) =>
      this.#snapshot.segments(this.#key({ sourceId, stream: name })).map((segment) => ({ ...segment, stream: name })),
    );
    return stream === undefined ? segments.sort((a, b) => ascending(a.last, b.last)) : segments;
  }

  *segments(request: Requests['segments']): Generator<ReadSegment[]> {
    const key = this.#key(request);
    for (const segment of sealedSegments(this.#snapshot, key, rangeOf(request))) yield [segment];
    const { segments, unread } = this.#tail(key, rangeOf(request));
    yield segments;
    if (!request.partial) refuse(unread);
  }

  indexes(request: Requests['indexes']): (Uint8Array | null)[] {
    const key = this.#key(request);
    const sealed = this.#snapshot.segments(key).map(({ seq }) => this.#snapshot.segmentIndex(key, seq) ?? null);
    return [...sealed, ...this.#tail(key, ALL_TIME).segments.map(({ index }) => index ?? null)];
  }

  liveRows(request: Requests['liveRows']): Generator<Row[]> {
    return this.#snapshot.liveParts(this.#key(request), rangeOf(request));
  }

  clockOffsets({ sourceId }: Requests['clockOffsets']): ClockOffset[] {
    const { id } = this.#snapshot.source(sourceId);
    return Array.from(this.#snapshot.clockOffsets(id), ({ ts, offset }) => ({ ts, offset }));
  }

  callerNames({ sourceId }: Requests['callerNames']): CallerTotals[] {
    return this.#snapshot.callerStore.totals(this.#snapshot.source(sourceId).id);
  }

  *callerRows(request: Requests['callerRows']): Generator<CallerRow[]> {
    const key = this.#key({ ...request, stream: request.name });
    const { callerStore } = this.#snapshot;
    let next: CallerPosition | undefined;
    do {
      const entries = callerStore[request.newestFirst ? 'rowsBackward' : 'rows'](key, rangeOf(request), next);
      const page: CallerRow[] = [];
      let pageBytes = 0;
      next = undefined;
      for (const { ts, id, bytes } of entries) {
        if (page.length >= CALLER_PAGE.entries || pageBytes >= CALLER_PAGE.bytes) {
          next = { ts, id };
          break;
        }
        page.push({ ts, bytes });
        pageBytes += bytes.length;
      }
      yield page;
    } while (next);
  }

  documents(): DocumentRevision[] {
    return this.#snapshot.documents.current();
  }

  documentHistory(document: Requests['documentHistory']): HistoryEntry[] {
    return historyOf(this.#snapshot, document);
  }

  toBytes(): Uint8Array {
    return withJournal(this.#snapshot.serialize(), 'wal');
  }

  /** Throws if what was just read cannot be trusted. */
  confirm(): void {
    this.#snapshot.confirm('interim');
  }

  async close(): Promise<void> {
    await this.#close();
  }

  #source(id: number): SourceInfo {
    return getOrAdd(this.described, id, () => describeSource(this.#snapshot, this.encoders, this.#snapshot.source(id)));
  }

  /** Refuses a source that does not exist, which would otherwise read as empty. */
  #key({ sourceId, stream }: StreamKey): StreamKey {
    return { sourceId: this.#snapshot.source(sourceId).id, stream };
  }

  #tail(key: StreamKey, range: Range): EncodedTail {
    return encodedTail(this.#snapshot, key, range, () => tailOf(this.#source(key.sourceId), key.stream, this.encoders));
  }
}
