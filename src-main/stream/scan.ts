// A stream's rows in a range, under one schema. Its pieces, columns and exact count are known before any row is read.

import type { Field, Table } from '@uwdata/flechette';
import { getOrAdd } from '../common/collections.ts';
import { covers, includes, type Range, type Span } from '../common/span.ts';
import type { SourceInfo, StreamInfo } from '../contract/catalog.ts';
import type { Omission } from '../contract/reports.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { rowsWhere } from '../encoders/rewrite.ts';
import { decode } from '../parquet/codec.ts';
import { readFooter } from '../parquet/footer.ts';
import { decodeRuns, type Opened } from '../parquet/gather.ts';
import { isRepackable } from '../parquet/plain/repack.ts';
import type { Mapping } from '../parquet/writer.ts';
import type { ColumnChoice } from './column-choice.ts';
import type { DroppedValue, Place } from './losses.ts';
import { type Outline, outlineOf, timeIndex } from './outline.ts';
import type { Piece } from './piece.ts';
import type { StreamReader } from './reader.ts';
import { type Schema, unite } from './schema.ts';

type TimeTest = (time: bigint) => boolean;

export interface ScanRequest {
  range: Range;
  /** Without it, every column is wanted. */
  columns?: ColumnChoice;
  /** For a dataset: a test of whether it has a time already, or nothing if it has none in that span. */
  heldWithin?: (span: Span) => TimeTest | undefined;
  /**
   * Whether a few segments' footers may stand for the rest, which saves reading each twice. `tables` then throws `WrongGuess` at
   * one that differs.
   */
  guessesSchema?: boolean;
}

/** Call `readEveryFooter`, and start again. */
export class WrongGuess extends Error {}

/** How many segments a guess is made from. */
const SAMPLES = 5;

export interface ScannedPiece extends Piece {
  /** Whether its footer is yet to be read. */
  isGuessed: boolean;
  fields: readonly Field[];
  /** Set where not all its rows are wanted, and its encoder says which column is time. */
  cut: TimeTest | undefined;
}

export class Scan {
  readonly reader: StreamReader;
  readonly place: Place;
  readonly source: SourceInfo;
  readonly stream: StreamInfo;
  readonly encoder: Encoder | undefined;
  readonly range: Range;
  schema: Schema;
  /** The file keys on which every piece agrees. */
  keys: Map<string, string> | undefined;
  /** Parquet rows, which for a long table are more than the catalog counts. */
  rows = 0;
  /** Those in the range that a dataset has already. */
  heldRows = 0;
  /** About how much of the pieces' size lies in the range. */
  bytes = 0;
  #pieces: ScannedPiece[] = [];
  readonly #request: ScanRequest;

  constructor(reader: StreamReader, request: ScanRequest) {
    this.reader = reader;
    ({ place: this.place, source: this.source, stream: this.stream, encoder: this.encoder } = reader);
    this.range = request.range;
    this.#request = request;
    const mayGuess = request.guessesSchema && !request.columns && !request.heldWithin;
    this.schema = this.#survey((mayGuess ? this.#guessed() : undefined) ?? reader.pieces(request.range));
  }

  readEveryFooter(): void {
    this.#pieces = [];
    this.keys = undefined;
    this.rows = this.bytes = 0;
    this.schema = this.#survey(this.reader.pieces(this.range));
  }

  /** So far: a piece may turn out to be damaged only as it is decoded. */
  get leftOut(): Omission[] {
    return this.reader.losses(this.range);
  }

  get droppedValues(): DroppedValue[] {
    return this.reader.droppedValues(this.range);
  }

  /** Without those that have turned out to be damaged. */
  get pieces(): ScannedPiece[] {
    return this.#pieces.filter((piece) => !this.reader.isLeftOut(piece));
  }

  /** The rows in time order. `copy` may take a whole piece as it is stored, which is then not decoded. */
  *tables(
    onPiece: (piece: Piece) => void,
    copy?: (whole: Opened, places: Mapping['places']) => boolean,
  ): Generator<Table> {
    const { schema, reader } = this;
    const known = new Map<readonly Field[], Mapping['places'] | null>();
    /** Null unless `copy` may take it. */
    const placesIn = ({ fields, cut }: ScannedPiece): Mapping['places'] | null =>
      !copy || cut
        ? null
        : getOrAdd(known, fields, () => (schema.toConvert(fields).length === 0 ? schema.placesIn(fields) : null));
    const mayJoin = ({ piece, footer }: Opened & { piece: ScannedPiece }): boolean =>
      !piece.cut && !(placesIn(piece) && isRepackable(footer));
    for (const [run, together] of decodeRuns(this.#opened(), mayJoin)) {
      if (together) yield schema.conform(together, run[0]?.piece.fields ?? []);
      for (const opened of run) {
        const { piece } = opened;
        const { fields, cut } = piece;
        const places = placesIn(piece);
        const isCopied = (): boolean => places !== null && copy?.(opened, places) === true;
        try {
          for (const table of together || isCopied() ? [] : decode(opened.file))
            for (const rows of cut ? rowsWhere(table, reader.encoder?.timeColumn ?? '', cut) : [table])
              yield schema.conform(rows, fields);
        } catch (error) {
          reader.leaveOut(piece, error);
        }
        onPiece(piece);
      }
    }
  }

  *#opened(): Generator<Opened & { piece: ScannedPiece }> {
    for (const piece of this.pieces) {
      const opened = this.reader.unlessDamaged(piece, (file) => {
        const footer = readFooter(file);
        if (piece.isGuessed) this.#confirm(piece, outlineOf(file, footer, this.encoder));
        return { piece, file, footer };
      });
      if (opened) yield opened;
    }
  }

  #survey(outlined: Iterable<[Piece, Outline, isGuessed?: boolean]>): Schema {
    for (const [piece, outline, isGuessed = false] of outlined) this.#add(piece, outline, isGuessed);
    const schema = unite(this.#pieces.map((piece) => this.reader.schemaOf(piece, piece)));
    return this.#request.columns?.narrow(schema) ?? schema;
  }

  /** Undefined unless all the footers that it reads have one schema. */
  #guessed(): [Piece, Outline, isGuessed: boolean][] | undefined {
    const pieces = this.reader.listed(this.range);
    const stride = Math.ceil(pieces.length / SAMPLES);
    const samples = pieces.filter(
      (piece, index) =>
        index % stride === 0 || piece === pieces.at(-1) || piece.seq === null || !covers(this.range, piece),
    );
    const outlines = new Map(samples.map((piece) => [piece, this.reader.outline(piece)]));
    const [model] = outlines.values();
    if (!model || outlines.values().some((outline) => outline?.fields !== model.fields)) return undefined;
    return pieces.map((piece) => [piece, outlines.get(piece) ?? { ...model, rows: piece.rows }, !outlines.has(piece)]);
  }

  #confirm(piece: ScannedPiece, { fields, keys, rows }: Outline): void {
    if (fields !== piece.fields || this.keys?.entries().some(([key, value]) => keys.get(key) !== value))
      throw new WrongGuess();
    this.rows += rows - piece.rows;
    piece.isGuessed = false;
  }

  #add(piece: Piece, outline: Outline, isGuessed: boolean): void {
    const { range, heldWithin } = this.#request;
    const { reader } = this;
    const [time, isHeld] = [timeIndex(reader, outline.columns), heldWithin?.(piece)];
    if (heldWithin && time < 0) {
      const detail = 'no encoder says which column is time, which a dataset needs';
      reader.lose(reader.keyOf(piece), piece, { reason: 'no-encoder', detail });
      return;
    }
    const isWanted: TimeTest = (each) => includes(range, each) && !isHeld?.(each);
    const cut = time >= 0 && (isHeld || !covers(range, piece)) ? isWanted : undefined;
    const rows = cut ? this.#count(reader.tables(piece, [time]), cut) : outline.rows;
    if (rows === 0 || reader.isLeftOut(piece)) return;

    const { first, last, bytes, seq, origin, read } = piece;
    this.#pieces.push({
      first,
      last,
      rows: piece.rows,
      bytes,
      seq,
      origin,
      read,
      fields: outline.fields,
      cut,
      isGuessed,
    });
    this.keys ??= new Map(outline.keys);
    for (const [key, value] of this.keys) if (outline.keys.get(key) !== value) this.keys.delete(key);
    this.rows += rows;
    this.bytes += Math.round((piece.bytes * rows) / outline.rows);
  }

  /** `tables` have only the time column. */
  #count(tables: Iterable<Table>, isWanted: TimeTest): number {
    let rows = 0;
    for (const table of tables) {
      for (const time of table.getChildAt(0) as Iterable<bigint | null>) {
        if (time === null || isWanted(time)) rows++;
        else if (includes(this.range, time)) this.heldRows++;
      }
    }
    return rows;
  }
}
