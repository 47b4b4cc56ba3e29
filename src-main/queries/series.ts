// A stream's series, and their values time by time.

import { getOrAdd } from '../common/collections.ts';
import { includes, type Range } from '../common/span.ts';
import type { Series } from '../contract/tables.ts';
import { occupantIndex, occupantsIn, occupantsOf } from '../stream/occupants.ts';
import { type Column, type Outline, timeIndex } from '../stream/outline.ts';
import type { Piece } from '../stream/piece.ts';
import type { StreamReader } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';

/** In order of first appearance. */
export function seriesOf(archive: ArchiveReader, reader: StreamReader, range: Range): Series[] {
  const occupants = occupantsOf(archive.supportOf(reader));
  const series = new Map<string, Series>();
  let previous: readonly Column[] | undefined;
  for (const [piece, outline] of reader.pieces(range)) {
    const isLong = occupantIndex(reader, outline.columns) >= 0;
    if (outline.columns === previous && !isLong) continue;
    previous = outline.columns;
    for (const column of outline.columns) {
      const { seriesId, info } = column;
      if (seriesId === undefined) continue;
      for (const occupant of isLong ? occupantsIn(reader, piece, outline, column) : [undefined]) {
        const id = occupant === undefined ? seriesId : `${seriesId}:${occupant}`;
        const own = getOrAdd(series, id, () => {
          const more =
            occupant === undefined ? [] : (occupants?.get(occupant) ?? new Map([['occupant', String(occupant)]]));
          return { ...info, id, labels: new Map([...more, ...info.labels].filter(([key]) => !key.startsWith('__'))) };
        });
        // A key that has numbers anywhere can be charted.
        if (info.kind === 'number') own.kind = 'number';
      }
    }
  }
  return [...series.values()];
}

export interface Tick {
  /** Its time. Where no encoder says which column that is, its place in the piece. */
  at: bigint;
  /** For each wanted series: its value, with a hole or null where it has none, and the column that it is in. */
  values: unknown[];
  columns: readonly (Column | undefined)[];
}

/** Reads these series from one piece after another. */
export class SeriesReader {
  readonly #reader: StreamReader;
  /** By a column's series id and then by occupant: the place among the wanted ones. */
  readonly #places = new Map<string | undefined, Map<bigint | undefined, number>>();

  constructor(reader: StreamReader, ids: readonly string[]) {
    this.#reader = reader;
    ids.forEach((id, place) => {
      const [, column = id, occupant] = /^(.*):(\d+)$/.exec(id) ?? [];
      getOrAdd(this.#places, column, () => new Map<bigint | undefined, number>()).set(
        occupant ? BigInt(occupant) : undefined,
        place,
      );
    });
  }

  *ticks(piece: Piece, outline: Outline, range: Range): Generator<Tick> {
    const wanted = outline.columns.flatMap((column, index) => {
      const places = this.#places.get(column.seriesId);
      return places ? { column, index, places } : [];
    });
    const columns: Column[] = [];
    for (const { column, places } of wanted) for (const place of places.values()) columns[place] = column;
    const [time, occupant] = [timeIndex(this.#reader, outline.columns), occupantIndex(this.#reader, outline.columns)];
    const indexes = [...new Set([time, occupant, ...wanted.map(({ index }) => index)])].filter((index) => index >= 0);

    let tick: Tick | undefined;
    let position = 0n;
    for (const batch of this.#reader.tables(piece, indexes.length > 0 ? indexes : [0])) {
      const childOf = (index: number): { at: (row: number) => unknown } | undefined =>
        index < 0 ? undefined : batch.getChildAt(indexes.indexOf(index)).data[0];
      const [times, occupants] = [childOf(time), childOf(occupant)];
      const children = wanted.map(({ index, places }) => ({ values: childOf(index), places }));
      for (let row = 0; row < batch.numRows; row++) {
        const at = times ? times.at(row) : position++;
        if (typeof at !== 'bigint' || !includes(range, at)) continue;
        if (at !== tick?.at) {
          if (tick) yield tick;
          tick = { at, values: new Array<unknown>(columns.length), columns };
        }
        const own = occupants?.at(row) as bigint | undefined;
        for (const { values, places } of children) {
          const place = places.get(own);
          if (place !== undefined) tick.values[place] = values?.at(row);
        }
      }
    }
    if (tick) yield tick;
  }
}
