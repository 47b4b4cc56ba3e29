// A source's streams as the one table of a standalone recording: a row for each time, and a column for each series.

import type { Table } from '@uwdata/flechette';
import { getOrAdd } from '../../../common/collections.ts';
import { earlier } from '../../../common/span.ts';
import type { RecordingColumns, Standalone } from '../../../encoders/encoder.ts';
import { BATCH_BYTES } from '../../../parquet/limits.ts';
import { tableOf } from '../../../parquet/columns.ts';
import { occupantIndex, occupantsIn, occupantsOf } from '../../../stream/occupants.ts';
import { type Column, infoOf } from '../../../stream/outline.ts';
import type { Piece } from '../../../stream/piece.ts';
import type { Scan } from '../../../stream/scan.ts';
import { bucketsOf, type ChosenStream, outlinesOf, seriesIdOf, type StoredBatch, storedBatches } from './sources.ts';

const [TIME_PLACE, OFFSET_PLACE] = [0, 1];
/** A value waits as a bigint in an array. */
const VALUE_BYTES = 32;

/** Where a series' values go, and its windows if it has any. */
interface Target {
  place: number;
  windows: number[];
}

interface Member {
  scan: Scan;
  /** By a series' id, and then its occupant. */
  targets: Map<string, Map<bigint | undefined, Target>>;
}

/** A stored row, which puts its values into a row of the table. */
interface Row {
  time: bigint;
  putInto: (row: unknown[]) => void;
}

export class WideTable {
  readonly columns: RecordingColumns;
  /** Set where one stream is such a table already. */
  readonly storedAs: Scan | undefined;
  droppedValues = 0;
  readonly #standalone: Standalone;
  readonly #members: Member[];
  #waitingBytes = 0;

  constructor(streams: readonly ChosenStream[], standalone: Standalone) {
    this.#standalone = standalone;
    this.columns = standalone.columnsFor(streams.flatMap(({ scan }) => scan.schema.fields));
    this.#members = streams.map((stream) => this.#memberOf(stream));
    const [only, second] = this.#members;
    const columns = only?.scan.schema.columns ?? [];
    // A series may be stored under several names, and a name may stand for several.
    const isPlain =
      columns.every(({ name, field }) => name === field.name) &&
      columns.filter((column) => infoOf(column).kind !== 'other').length === only?.targets.size;
    this.storedAs =
      isPlain && !second && !streams[0]?.support && this.columns.renamed.length === 0 ? only.scan : undefined;
  }

  /** In time order. */
  *tables(onPiece: (piece: Piece) => void): Generator<Table> {
    const cursors = this.#members.map((member) => {
      const rows = storedBatches(member.scan, onPiece).flatMap((batch) => this.#rowsOf(batch, member));
      return { rows, next: rows.next().value };
    });
    let waiting: unknown[][] = [];
    for (;;) {
      const times = cursors.flatMap(({ next }) => next?.time ?? []);
      if (waiting.length > 0 && (times.length === 0 || this.#waitingBytes >= BATCH_BYTES)) {
        const columns = this.columns.fields.map((own, place) => ({
          field: own,
          values: waiting.map((row) => row[place]),
        }));
        yield tableOf(columns, waiting.length);
        [waiting, this.#waitingBytes] = [[], 0];
      }
      if (times.length === 0) return;
      const [time, row] = [times.reduce(earlier), new Array<unknown>(this.columns.fields.length)];
      row[TIME_PLACE] = time;
      for (const cursor of cursors)
        for (; cursor.next?.time === time; cursor.next = cursor.rows.next().value) cursor.next.putInto(row);
      waiting.push(row);
      this.#waitingBytes += VALUE_BYTES * row.length;
    }
  }

  #rowsOf({ columns, values, rows }: StoredBatch, { targets }: Member): Row[] {
    const placeOf = placesIn(columns);
    const offsets = values[placeOf.get(this.columns.fields[OFFSET_PLACE]?.name ?? '') ?? -1];
    const series = columns.flatMap((column, index) => {
      const [batch, own] = [values[index], targets.get(seriesIdOf(column))];
      const windows = this.#standalone.windowsOf(column.field, placeOf).map((place) => values[place]);
      return batch && isSeries(column) ? { batch, own, windows } : [];
    });
    return rows.map(({ place, time, occupant }) => ({
      time,
      putInto: (row) => {
        row[OFFSET_PLACE] ??= offsets?.at(place);
        for (const { batch, own, windows } of series) {
          const [value, target] = [batch.at(place), own?.get(occupant)];
          if (value === null) continue;
          if (!target || row[target.place] !== undefined) {
            this.droppedValues++;
            continue;
          }
          // A view of buckets would keep its whole batch in memory.
          const kept = typeof value === 'bigint' ? value : bucketsOf(value).slice();
          if (typeof kept !== 'bigint') this.#waitingBytes += kept.byteLength;
          row[target.place] = kept;
          target.windows.forEach((to, index) => (row[to] = windows[index]?.at(place)));
        }
      },
    }));
  }

  #memberOf({ scan, support }: ChosenStream): Member {
    const [occupants, targets] = [occupantsOf(support), new Map<string, Map<bigint | undefined, Target>>()];
    const seen = new Set<readonly Column[]>();
    for (const [piece, outline, places] of outlinesOf(scan)) {
      const isLong = occupantIndex(scan.reader, outline.columns) >= 0;
      if (seen.has(outline.columns) && !isLong) continue;
      seen.add(outline.columns);
      const placeOf = placesIn(outline.columns);
      for (const column of places.flatMap((place) => outline.columns[place] ?? []).filter(isSeries)) {
        const own = getOrAdd(targets, seriesIdOf(column), () => new Map<bigint | undefined, Target>());
        for (const occupant of isLong ? occupantsIn(scan.reader, piece, outline, column) : [undefined]) {
          const target = getOrAdd(own, occupant, () => {
            const labels =
              occupant === undefined
                ? []
                : [...(occupants?.get(occupant) ?? []), ['__occupant__', `${occupant}`] as const];
            return { place: this.columns.addSeries(column.field, new Map(labels)), windows: [] };
          });
          // Each stream has windows of its own, so here each series must.
          if (target.windows.length === 0 && this.#standalone.windowsOf(column.field, placeOf).length > 0)
            target.windows = this.columns.addWindows(target.place);
        }
      }
    }
    return { scan, targets };
  }
}

const isSeries = ({ seriesId, kind }: Column): boolean => seriesId !== undefined && kind !== 'other';

const placesIn = (columns: readonly Column[]): Map<string, number> =>
  new Map(columns.map((column, place) => [column.field.name, place]));
