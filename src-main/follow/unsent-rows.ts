// Finds the segments and live rows that a publisher has yet to send, and notes them as sent.

import { isDeepStrictEqual } from 'node:util';
import type { Bookmark } from '../archive/growth.ts';
import type { StreamKey, StreamRow } from '../archive/records.ts';
import { PART, type Snapshot } from '../archive/snapshot.ts';
import { ascending, sum } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { ALL_TIME, later } from '../common/span.ts';
import { isoTime } from '../common/time-format.ts';
import type { SegmentInfo } from '../contract/catalog.ts';

export type Start = bigint | 'latest';

export interface StreamProgress {
  /** One past the newest segment that was dealt with. */
  unsealedFrom: bigint;
  /** One past the newest row that was sent, sealed or not. */
  unsentFrom: bigint;
  /** How many live rows lie before that. More than this means that one was written behind it. */
  liveRows: number;
  hasSentLiveRows: boolean;
  /** Segments that end before this are not wanted. */
  sealedFrom: bigint;
  /** At the last look: the archive's segment bookmark, the stream's oldest row, and the rows of the segments dealt with. */
  seen: { bookmark: Bookmark; first: bigint | undefined; rows: number };
  /** The ends of segments behind `unsealedFrom` that are to be sent again, newest first. */
  behind: bigint[];
}

/** A start at a time takes whole segments, and the whole tail. `removedFrom` is of a stream that lost rows unseen. */
export function startStream(
  snapshot: Snapshot,
  key: StreamKey,
  start: Start,
  removedFrom?: bigint | null,
): StreamProgress {
  const [live, span] = [snapshot.liveRange(key), snapshot.growth.span(key)];
  const sealedFrom = start === 'latest' ? live.from : start;
  const seen = { bookmark: snapshot.growth.segmentBookmark(), first: span?.first, rows: 0 };
  const fresh = { sealedFrom, unsealedFrom: sealedFrom, seen, behind: [], hasSentLiveRows: false };
  if (start === 'latest') {
    return { ...fresh, unsentFrom: (span?.last ?? live.from) + 1n, liveRows: snapshot.integrity.walRows(key, live) };
  }
  const [segment] = snapshot.growth.segmentsFrom(key, start);
  const first = segment?.first ?? snapshot.integrity.walSpan(key, live)?.first ?? live.from;
  return { ...fresh, unsentFrom: removedFrom ?? first, liveRows: 0 };
}

/**
 * Queues the segments that a restore or an import may have put behind what was sent. A merge can hide which they are, so
 * a subscriber that is Cambium is left to tell which it lacks. `first` is the stream's oldest row.
 */
export function findSegmentsBehind(
  { growth }: Snapshot,
  key: StreamKey,
  progress: StreamProgress,
  { bookmark, first, release }: Pick<StreamProgress['seen'], 'bookmark' | 'first'> & Pick<Limits, 'release'>,
): void {
  const { seen } = progress;
  const range = { from: progress.sealedFrom, to: progress.unsealedFrom };
  const ends = isDeepStrictEqual(bookmark, seen.bookmark) ? [] : growth.segmentEndsSince(key, seen.bookmark, range);
  const rows = ends.length > 0 || first !== seen.first ? growth.sealedRows(key, range) : seen.rows;
  progress.seen = { bookmark, first, rows };
  // Retention may have taken as many rows as were added.
  if (rows > seen.rows || (!release && first !== seen.first))
    progress.behind = [...new Set([...progress.behind, ...ends])].sort(ascending).reverse();
}

export function* segmentsBehind(
  { growth }: Snapshot,
  key: StreamKey,
  progress: StreamProgress,
): Generator<SegmentInfo> {
  for (let end = progress.behind.pop(); end !== undefined; end = progress.behind.pop()) {
    const [segment] = growth.segmentsFrom(key, end);
    if (!segment || segment.last >= progress.unsealedFrom) continue;
    // It may have been merged with some of the others since.
    while ((progress.behind.at(-1) ?? ALL_TIME.to) <= segment.last) progress.behind.pop();
    yield segment;
  }
}

/** `release` is that of an upstream subscriber, which refuses a segment that covers any row that it has. */
export function* unsentSegments(
  snapshot: Snapshot,
  key: StreamKey,
  progress: StreamProgress,
  release: string | undefined,
): Generator<SegmentInfo> {
  for (const segment of snapshot.growth.segmentsFrom(key, progress.unsealedFrom)) {
    const { unsentFrom, hasSentLiveRows } = progress;
    const hasNewRows = segment.last >= unsentFrom;
    const wasMergedWithSent = segment.first < unsentFrom && unsentFrom === progress.unsealedFrom;
    if (release && hasNewRows && (hasSentLiveRows || wasMergedWithSent))
      throw outrun(release, key, 'were sealed before they were sent', unsentFrom);
    const dealtWith = { from: progress.sealedFrom, to: segment.last + 1n };
    progress.seen.rows =
      segment.first < progress.unsealedFrom
        ? snapshot.growth.sealedRows(key, dealtWith)
        : progress.seen.rows + segment.rows;
    progress.unsealedFrom = segment.last + 1n;
    progress.unsentFrom = later(unsentFrom, segment.last + 1n);
    progress.liveRows = Math.max(0, progress.liveRows - segment.rows);
    if (hasNewRows || (hasSentLiveRows && !release)) yield segment;
  }
}

interface Limits {
  bytes: number;
  release: string | undefined;
  /** Looking counts the whole tail, so it is not done for each page of a long one. */
  looksBehind: boolean;
}

export function unsentRows(
  snapshot: Snapshot,
  sourceId: number,
  streams: ReadonlyMap<string, StreamProgress>,
  { bytes, release, looksBehind }: Limits,
): { rows: StreamRow[]; isAll: boolean } {
  const rows: StreamRow[] = [];
  const room = { rows: PART.rows, bytes };
  for (const [stream, progress] of streams) {
    const key = { sourceId, stream };
    if (looksBehind) rewindIfWrittenBehind(snapshot, key, progress, release);
    const [part = []] = snapshot.liveParts(key, { from: progress.unsentFrom, to: ALL_TIME.to }, room);
    for (const row of part) {
      rows.push({ ...row, stream });
      progress.unsentFrom = row.ts + 1n;
      progress.hasSentLiveRows = true;
    }
    progress.liveRows += part.length;
    room.rows -= part.length;
    room.bytes -= sum(part, (row) => row.bytes.length);
    if (room.rows <= 0 || room.bytes <= 0) return { rows, isAll: false };
  }
  return { rows, isAll: true };
}

/** Cambium's subscriber passes over the rows that it then gets twice. Upstream's would drop their whole frame. */
function rewindIfWrittenBehind(
  snapshot: Snapshot,
  key: StreamKey,
  progress: StreamProgress,
  release: string | undefined,
): void {
  const behind = { from: snapshot.liveRange(key).from, to: progress.unsentFrom };
  const rows = snapshot.integrity.walRows(key, behind);
  const first = rows > progress.liveRows ? snapshot.integrity.walSpan(key, behind)?.first : undefined;
  progress.liveRows = rows;
  if (first === undefined) return;
  if (release) throw outrun(release, key, 'were written out of order', first);
  progress.unsentFrom = first;
  progress.liveRows = 0;
}

function outrun(release: string, { stream }: StreamKey, what: string, from: bigint): CambiumError {
  const cause = `Rows of ${stream} ${what}, which the subscriber of dendro ${release} cannot take`;
  return new CambiumError(
    'conflict',
    `${cause}. Publish again from ${isoTime(from)}${hint({ field: 'start' })}, or subscribe with Cambium.`,
  );
}
