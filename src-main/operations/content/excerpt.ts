// All or part of one source in one archive: what a job copies, or joins with other copies.

import type { Row, SourceRecord, StreamKey } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { ALL_TIME, type Range, type Span, spanOf } from '../../common/span.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { Encoders } from '../../encoders/choose.ts';
import type { Encoder } from '../../encoders/encoder.ts';
import { refuseHiddenRows } from '../../stream/hidden-rows.ts';
import { type Piece, storedPieces } from '../../stream/piece.ts';
import { totalBytes, totalRows } from '../support/reporting.ts';

export type Run = Span & { rows: number; bytes: number };

export interface StreamExcerpt {
  pieces: Piece[];
  /** The live rows that are taken, as live rows. */
  live: (Run & { within: Range }) | undefined;
}

export interface Excerpt {
  snapshot: Snapshot;
  source: SourceInfo;
  record: SourceRecord;
  streams: Map<string, StreamExcerpt>;
  /** The entries that are taken of each caller store name. */
  callerRanges: Map<string, Range>;
  clockOffsets: Range;
}

type Taken = Pick<Excerpt, 'streams' | 'callerRanges' | 'clockOffsets'>;

export function excerptOf(snapshot: Snapshot, source: SourceInfo, taken: Taken): Excerpt {
  return { snapshot, source, record: snapshot.source(source.id), ...taken };
}

export function wholeSource(snapshot: Snapshot, source: SourceInfo, encoders: Encoders): Excerpt {
  const encoder = encoders.of(source);
  return excerptOf(snapshot, source, {
    streams: new Map(
      source.streams.map(({ name }) => [name, wholeStream(snapshot, { sourceId: source.id, stream: name }, encoder)]),
    ),
    callerRanges: new Map(snapshot.callerStore.totals(source.id).map(({ name }) => [name, ALL_TIME])),
    clockOffsets: ALL_TIME,
  });
}

export function wholeStream(snapshot: Snapshot, key: StreamKey, encoder: Encoder | undefined): StreamExcerpt {
  refuseHiddenRows(snapshot, key, encoder);
  return { pieces: storedPieces(snapshot, key), live: liveWithin(snapshot, key, ALL_TIME) };
}

export function liveWithin(snapshot: Snapshot, key: StreamKey, within: Range): StreamExcerpt['live'] {
  const totals = snapshot.liveTotals(key, within);
  return totals && { ...totals, within: { from: totals.first, to: totals.last + 1n } };
}

export function* liveRowsOf({ snapshot, source }: Excerpt, stream: string, within: Range): Generator<Row> {
  for (const rows of snapshot.liveParts({ sourceId: source.id, stream }, within)) yield* rows;
}

/** Undefined if there are no rows. */
export function totalsOf({ pieces, live }: { pieces: readonly Run[]; live: Run | undefined }): Run | undefined {
  const runs = live ? [...pieces, live] : pieces;
  const span = spanOf(runs);
  return span && { ...span, rows: totalRows(runs), bytes: totalBytes(runs) };
}
