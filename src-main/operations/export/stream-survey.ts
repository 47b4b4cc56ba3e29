// Works out one stream's file before any of it is written: its pieces, its columns and its exact rows.

import type { Field, Table } from '@uwdata/flechette';
import type { Segment } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { clauseOf, isUnreadable } from '../../common/errors.ts';
import { covers, includes, type Range, type Span, touches } from '../../common/span.ts';
import type { SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import type { ExportFacts } from '../../contract/exports.ts';
import type { Omission } from '../../contract/reports.ts';
import type { Encoder } from '../../encoders/encoder.ts';
import { encodeTail, type Tail } from '../../encoders/tail.ts';
import { decode, readFields } from '../../parquet/codec.ts';
import { holdsNanoseconds } from '../../parquet/columns.ts';
import { readFooter } from '../../parquet/footer.ts';
import { decodeRuns, type Opened } from '../../parquet/gather.ts';
import { inMemory, project } from '../../parquet/project.ts';
import { ColumnUnion, type UnitedColumn } from '../../parquet/union.ts';
import { hiddenTail } from '../../stream/hidden-rows.ts';
import type { ColumnChoice } from '../../queries/columns.ts';
import { type Place, placeOf, unreadableRows, withoutEncoder } from '../../stream/losses.ts';
import { type DroppedValue, droppedValues } from '../support/tail-losses.ts';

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
  /** For a dataset: a test of whether it has a time already, or nothing if it has none in that span. */
  heldWithin?: (span: Span) => ((time: bigint) => boolean) | undefined;
}

export class StreamSurvey {
  readonly place: Place;
  readonly source: SourceInfo;
  readonly stream: StreamInfo;
  readonly encoder: Encoder | undefined;
  readonly pieces = new Set<Piece>();
  readonly leftOut: Omission[] = [];
  readonly holes: ExportFacts['holes'] = [];
  readonly droppedValues: DroppedValue[] = [];
  readonly columns: UnitedColumn[];
  /** The file keys on which every piece agrees. */
  keys: Map<string, string> | undefined;
  /** Parquet rows, which for a long table are more than the catalog counts. */
  rows = 0;
  /** Those in the range that a dataset has already. */
  heldRows = 0;
  /** About how much of the pieces' size lies in the range. */
  bytes = 0;
  readonly #fields = new Map<Piece, readonly Field[]>();

  constructor(scope: StreamScope, advance: (bytes: number) => void) {
    this.place = placeOf(scope.snapshot, scope.source, scope.stream.name);
    this.source = scope.source;
    this.stream = scope.stream;
    this.encoder = scope.tail?.encoder;
    this.#findPieces(scope, advance);
    const united = this.#measure(scope, advance).resolve(() => this.tables(() => advance(0)));

    const chosen = scope.wanted?.choose(
      united.map(({ field }) => field),
      scope.tail?.encoder,
    );
    this.columns = united.filter(({ field }) => chosen?.has(field) ?? true);
  }

  /**
   * Every row in the range, but for those of the whole files that `copies` takes. A piece that turns out to be damaged
   * moves to `leftOut`.
   */
  *tables(
    onPiece: (piece: Piece) => void,
    copies?: (whole: Opened, fields: readonly Field[]) => boolean,
  ): Generator<Table> {
    for (const [run, together] of decodeRuns(this.#opened(), ({ piece }) => !piece.cut)) {
      if (together) yield together;
      for (const { piece, ...opened } of run) {
        try {
          const fields = piece.cut ? undefined : this.#fields.get(piece);
          if (!together && !(fields && copies?.(opened, fields))) yield* tablesOf(piece, opened.file);
        } catch (error) {
          this.#setAside(piece, error);
        }
        onPiece(piece);
      }
    }
  }

  *#opened(): Generator<Opened & { piece: Piece }> {
    for (const piece of this.pieces) {
      try {
        const file = piece.read();
        yield { piece, file, footer: readFooter(file) };
      } catch (error) {
        this.#setAside(piece, error);
      }
    }
  }

  #findPieces({ snapshot, source, tail, range, heldWithin }: StreamScope, advance: (bytes: number) => void): void {
    const { place } = this;
    const timeColumn = tail?.encoder.timeColumn;
    const add = ({ first, last, rows }: Span & { rows: number }, bytes: number, read: () => Uint8Array): void => {
      if (!touches(range, { first, last })) return;
      const isHeld = heldWithin?.({ first, last });
      const isWanted = (time: bigint): boolean => includes(range, time) && !isHeld?.(time);
      const cut = timeColumn && (isHeld || !covers(range, { first, last })) ? { timeColumn, isWanted } : undefined;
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

  #measure({ range, heldWithin }: StreamScope, advance: (bytes: number) => void): ColumnUnion {
    const union = new ColumnUnion();
    let schema: { key: string | undefined; fields: Field[]; isAdded: boolean } | undefined;
    for (const piece of this.pieces) {
      advance(piece.bytes);
      try {
        const file = piece.read();
        const footer = readFooter(file);
        if (footer.schemaKey === undefined || footer.schemaKey !== schema?.key)
          schema = { key: footer.schemaKey, fields: readFields(file), isAdded: false };
        const time = schema.fields.findIndex(
          ({ name, type }) => name === this.encoder?.timeColumn && holdsNanoseconds(type),
        );
        if (heldWithin && time < 0) {
          const { first, last, rows } = piece;
          const detail = 'no encoder says which column is time, which a dataset needs';
          this.leftOut.push({ ...this.place, first, last, rows, reason: 'no-encoder', detail });
          this.pieces.delete(piece);
          continue;
        }
        const rows =
          piece.cut && time >= 0
            ? this.#count(decode(project(inMemory(file), footer, [time])), piece.cut, range)
            : footer.rows;
        if (rows === 0) {
          this.pieces.delete(piece);
          continue;
        }
        if (!schema.isAdded) union.addSchema(schema.fields);
        schema.isAdded = true;
        this.#fields.set(piece, schema.fields);
        this.keys ??= footer.keys;
        for (const [key, value] of this.keys) if (footer.keys.get(key) !== value) this.keys.delete(key);
        this.rows += rows;
        this.bytes += Math.round((piece.bytes * rows) / footer.rows);
      } catch (error) {
        this.#setAside(piece, error);
      }
    }
    return union;
  }

  /** `tables` have only the time column. */
  #count(tables: Iterable<Table>, { isWanted }: NonNullable<Piece['cut']>, range: Range): number {
    let rows = 0;
    for (const table of tables) {
      for (const time of table.getChildAt(0) as Iterable<bigint | null>) {
        if (time === null || isWanted(time)) rows++;
        else if (includes(range, time)) this.heldRows++;
      }
    }
    return rows;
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
