// Works out one stream's file before any of it is written: its pieces, its columns and its exact rows.

import type { Table } from '@uwdata/flechette';
import type { Segment } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { clauseOf, isUnreadable } from '../../common/errors.ts';
import { covers, type Range, type Span, touches } from '../../common/span.ts';
import type { SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import type { ExportFacts, Omission } from '../../contract/reports.ts';
import { encodeTail, type Tail } from '../../encoders/tail.ts';
import { readFields } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import { ColumnUnion, type UnitedColumn } from '../../parquet/union.ts';
import type { ColumnChoice } from '../../views/columns.ts';
import { type Place, placeOf, unreadableRows, withoutEncoder } from '../../views/omissions.ts';
import { type DroppedValue, droppedValues } from '../support/tail-losses.ts';
import { hiddenTail } from '../damage/examine.ts';
import { type Piece, tablesOf } from './pieces.ts';

export interface StreamScope {
  snapshot: Snapshot;
  source: SourceInfo;
  stream: StreamInfo;
  /** Undefined where the source has no encoder. */
  tail: Tail | undefined;
  range: Range;
  /** Without it, every column is wanted. */
  wanted?: ColumnChoice;
}

export class StreamSurvey {
  readonly place: Place;
  readonly source: SourceInfo;
  readonly stream: StreamInfo;
  readonly pieces = new Set<Piece>();
  readonly leftOut: Omission[] = [];
  readonly holes: ExportFacts['holes'] = [];
  readonly droppedValues: DroppedValue[] = [];
  readonly columns: UnitedColumn[];
  /** The file keys on which every piece agrees. */
  keys: Map<string, string> | undefined;
  /** Parquet rows, which for a long table are more than the catalog counts. */
  rows = 0;
  /** About how much of the pieces' size lies in the range. */
  bytes = 0;

  constructor(scope: StreamScope, advance: (bytes: number) => void) {
    this.place = placeOf(scope.snapshot, scope.source, scope.stream.name);
    this.source = scope.source;
    this.stream = scope.stream;
    this.#findPieces(scope, advance);
    const united = this.#measure(advance).resolve(() => this.tables(() => advance(0)));

    const chosen = scope.wanted?.choose(
      united.map(({ field }) => field),
      scope.tail?.encoder,
    );
    this.columns = united.filter(({ field }) => chosen?.has(field) ?? true);
  }

  /** Every row in the range. A piece that turns out to be damaged moves to `leftOut`. */
  *tables(onPiece: (piece: Piece) => void): Generator<Table> {
    for (const piece of this.pieces) {
      try {
        yield* tablesOf(piece);
      } catch (error) {
        this.#setAside(piece, error);
      }
      onPiece(piece);
    }
  }

  #findPieces({ snapshot, source, tail, range }: StreamScope, advance: (bytes: number) => void): void {
    const { place } = this;
    const timeColumn = tail?.encoder.timeColumn;
    const add = ({ first, last, rows }: Span & { rows: number }, bytes: number, read: () => Uint8Array): void => {
      if (!touches(range, { first, last })) return;
      const cut = timeColumn && !covers(range, { first, last }) ? { range, timeColumn } : undefined;
      this.pieces.add({ first, last, rows, bytes, read, cut });
    };

    for (const segment of snapshot.segments(place))
      add(segment, segment.bytes, () => snapshot.segmentBytes(place, segment.seq));

    const hidden = hiddenTail(snapshot, place, tail?.encoder);
    if (hidden && (hidden.after ?? range.from) < range.to) this.holes.push({ ...hidden, file: place.file });

    const live = snapshot.liveTotals(place, range);
    if (!live) return;
    if (!tail) {
      this.leftOut.push(withoutEncoder(place, source, live));
      return;
    }
    const pieces: Segment[] = [];
    try {
      // The whole tail is encoded, since rows in the range may need those before it.
      const losses = encodeTail(snapshot, tail, (segment) => {
        pieces.push(segment);
        advance(0);
      });
      for (const segment of pieces) add(segment, segment.bytes.length, () => segment.bytes);
      this.leftOut.push(...unreadableRows(place, losses, range));
      for (const dropped of droppedValues(place, losses, range)) this.droppedValues.push(dropped);
    } catch (error) {
      this.#leaveOut(live, error, 'damaged-pages');
    }
  }

  #measure(advance: (bytes: number) => void): ColumnUnion {
    const union = new ColumnUnion();
    let lastSchema: string | undefined;
    for (const piece of this.pieces) {
      advance(piece.bytes);
      try {
        const file = piece.read();
        const footer = readFooter(file);
        const rows = piece.cut ? tablesOf(piece).reduce((total, table) => total + table.numRows, 0) : footer.rows;
        if (rows === 0) {
          this.pieces.delete(piece);
          continue;
        }
        if (footer.schemaKey === undefined || footer.schemaKey !== lastSchema) union.addSchema(readFields(file));
        lastSchema = footer.schemaKey;
        this.keys = new Map([...(this.keys ?? footer.keys)].filter(([key, value]) => footer.keys.get(key) === value));
        this.rows += rows;
        this.bytes += Math.round((piece.bytes * rows) / footer.rows);
      } catch (error) {
        this.#setAside(piece, error);
      }
    }
    return union;
  }

  #setAside(piece: Piece, error: unknown): void {
    this.#leaveOut(piece, error, 'damaged-segment');
    this.pieces.delete(piece);
  }

  #leaveOut({ first, last, rows }: Span & { rows: number }, error: unknown, damage: Omission['reason']): void {
    if (!isUnreadable(error)) throw error;
    const reason = error.kind === 'limit' ? 'over-limit' : damage;
    this.leftOut.push({ ...this.place, first, last, rows, reason, detail: clauseOf(error) });
  }
}
