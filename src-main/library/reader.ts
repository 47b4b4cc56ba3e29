import type { CallerTotals } from '../archive/caller-store.ts';
import type { CallerRow, ClockOffset, ReadSegment, Row } from '../archive/records.ts';
import { Handle } from '../api/handles/handle.ts';
import type { Reading } from '../api/handles/reading.ts';
import type { ArchiveInfo, DocumentName, DocumentRevision, HistoryEntry, SegmentInfo } from '../contract/catalog.ts';
import { readerRequests } from '../contract/handles.ts';
import { validate } from '../contract/validate.ts';
import type { Verification } from '../contract/verification.ts';
import { type OpenOptions, openOptions } from './options.ts';

/** @internal */
export type ReaderHandle = Handle<Reading, typeof readerRequests>;

/** In nanoseconds. `from` is included, and `to` is not. */
export interface TimeRange {
  from?: bigint;
  to?: bigint;
}

/**
 * Opens a file, or the bytes of one, as it is at this moment. Close it soon: while it is open, a recorder's `-wal`
 * grows, and nothing can take the archive exclusively.
 */
export async function openReader(archive: string | Uint8Array, options: OpenOptions = {}): Promise<Reader> {
  const { signal, ...opening } = validate('openReader', openOptions, { ...options, archive });
  return new Reader(await Handle.open('reader', readerRequests, opening, signal));
}

/** One snapshot of an archive. A source is named by its `id`, which `info` gives. */
export class Reader implements AsyncDisposable {
  readonly #handle: ReaderHandle;

  /** @internal */
  constructor(handle: ReaderHandle) {
    this.#handle = handle;
  }

  /** The catalog, and the archive's size. */
  info(): Promise<ArchiveInfo> {
    return this.#handle.call('info', {});
  }

  verify(options: { deep?: boolean } = {}): Promise<Verification> {
    return this.#handle.call('verify', options);
  }

  /** Without their bytes: one stream's in order, or all of the source's by the time of their last row. */
  listSegments(sourceId: number, stream?: string): Promise<(SegmentInfo & { stream: string })[]> {
    return this.#handle.call('listSegments', { sourceId, stream });
  }

  /**
   * The sealed segments that touch the range, whole, and then the live rows inside it, encoded. If some live rows
   * cannot be encoded, it ends with an error that counts them, unless `partial` is set.
   */
  segments(sourceId: number, stream: string, options?: TimeRange & { partial?: boolean }): AsyncIterable<ReadSegment> {
    return this.#handle.iterate('segments', { ...options, sourceId, stream });
  }

  /** The stream's first segment, to learn its columns from, or null if it has no rows. */
  async probe(sourceId: number, stream: string): Promise<ReadSegment | null> {
    for await (const segment of this.segments(sourceId, stream)) return segment;
    return null;
  }

  /** The caller index of each segment that `segments` would give, without reading the sealed ones. */
  indexes(sourceId: number, stream: string): Promise<(Uint8Array | null)[]> {
    return this.#handle.call('indexes', { sourceId, stream });
  }

  /** The rows that are not yet sealed, as they were appended. */
  liveRows(sourceId: number, stream: string, range?: TimeRange): AsyncIterable<Row> {
    return this.#handle.iterate('liveRows', { ...range, sourceId, stream });
  }

  clockOffsets(sourceId: number): Promise<ClockOffset[]> {
    return this.#handle.call('clockOffsets', { sourceId });
  }

  callerNames(sourceId: number): Promise<CallerTotals[]> {
    return this.#handle.call('callerNames', { sourceId });
  }

  /** By time, and within one time as they were added. */
  callerRows(
    sourceId: number,
    name: string,
    options?: TimeRange & { newestFirst?: boolean },
  ): AsyncIterable<CallerRow> {
    return this.#handle.iterate('callerRows', { ...options, sourceId, name });
  }

  /** The current revision of each document that is not deleted. */
  documents(): Promise<DocumentRevision[]> {
    return this.#handle.call('documents', {});
  }

  /** Oldest first, deletions included. */
  documentHistory({ kind, name }: DocumentName): Promise<HistoryEntry[]> {
    return this.#handle.call('documentHistory', { kind, name });
  }

  /** The whole archive as the bytes of one file. */
  toBytes(): Promise<Uint8Array> {
    return this.#handle.call('toBytes', {});
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
