// A source's streams as the one table of a standalone recording: a row for each time, and a column for each series.

import { type Field, field, int64, type Table, uint64 } from '@uwdata/flechette';
import { getOrAdd } from '../../../common/collections.ts';
import { earlier } from '../../../common/span.ts';
import { claimName } from '../../../common/words.ts';
import * as stored from '../../../encoders/rezolus/columns.ts';
import { BATCH_BYTES } from '../../../parquet/codec.ts';
import { BUCKETS, metadataOf, tableOf } from '../../../parquet/columns.ts';
import { occupantIndex, occupantsIn, occupantsOf } from '../../../stream/occupants.ts';
import type { Column } from '../../../stream/outline.ts';
import type { Piece } from '../../../stream/piece.ts';
import type { Scan } from '../../../stream/scan.ts';
import { bucketsOf, type ChosenStream, outlinesOf, seriesIdOf, type StoredBatch, storedBatches } from './sources.ts';

const WINDOWS = [stored.WINDOW_BEGIN, stored.WINDOW_WIDTH];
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
  readonly fields: Field[] = [stored.wideTimestampColumn([]).field, stored.wallOffsetColumn([]).field];
  /** Set where one stream is such a table already. */
  readonly storedAs: Scan | undefined;
  /** The new names of histograms that change their buckets. Rezolus drops a table that has one name with two layouts. */
  readonly renamed: string[] = [];
  droppedValues = 0;
  readonly #members: Member[];
  readonly #stems = new Set([stored.TIMESTAMP, stored.OCCUPANT, '']);
  readonly #metrics: Set<string>;
  /** By a histogram's metric, and then its layout. */
  readonly #layoutNames = new Map<string, Map<string, string>>();
  #waitingBytes = 0;

  constructor(streams: readonly ChosenStream[]) {
    const all = streams.flatMap(({ scan }) => scan.schema.fields);
    this.#metrics = new Set(all.map((each) => metadataOf(each).get('metric') ?? stored.stemOf(each)));
    this.#members = streams.map((stream) => this.#memberOf(stream));
    const [only, second] = this.#members;
    const columns = only?.scan.schema.columns ?? [];
    const isPlain =
      columns.every(({ name, field: own }) => name === own.name && name !== stored.OCCUPANT) &&
      columns.filter((column) => stored.kindOf(column.field)).length === only?.targets.size;
    this.storedAs = isPlain && !second && this.renamed.length === 0 ? only.scan : undefined;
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
        const columns = this.fields.map((own, place) => ({ field: own, values: waiting.map((row) => row[place]) }));
        yield tableOf(columns, waiting.length);
        [waiting, this.#waitingBytes] = [[], 0];
      }
      if (times.length === 0) return;
      const [time, row] = [times.reduce(earlier), new Array<unknown>(this.fields.length)];
      row[TIME_PLACE] = time;
      for (const cursor of cursors)
        for (; cursor.next?.time === time; cursor.next = cursor.rows.next().value) cursor.next.putInto(row);
      waiting.push(row);
      this.#waitingBytes += VALUE_BYTES * row.length;
    }
  }

  #rowsOf({ columns, values, rows }: StoredBatch, { targets }: Member): Row[] {
    const placeOf = placesIn(columns);
    const offsets = values[placeOf.get(this.fields[OFFSET_PLACE]?.name ?? '') ?? -1];
    const series = columns.flatMap((column, index) => {
      const [batch, own] = [values[index], targets.get(seriesIdOf(column))];
      const windows = windowsOf(column, placeOf).map((place) => values[place]);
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
    const [occupants, targets]: [ReturnType<typeof occupantsOf>, Member['targets']] = [occupantsOf(support), new Map()];
    const seen = new Set<readonly Column[]>();
    for (const [piece, outline, places] of outlinesOf(scan)) {
      const isLong = occupantIndex(scan.reader, outline.columns) >= 0;
      if (seen.has(outline.columns) && !isLong) continue;
      seen.add(outline.columns);
      const placeOf = placesIn(outline.columns);
      for (const column of places.flatMap((place) => outline.columns[place] ?? []).filter(isSeries)) {
        const own = getOrAdd(targets, seriesIdOf(column), () => new Map<bigint | undefined, Target>());
        for (const occupant of isLong ? occupantsIn(scan.reader, piece, outline, column) : [undefined]) {
          const labels: [string, string][] =
            occupant === undefined ? [] : [...(occupants?.get(occupant) ?? []), ['__occupant__', String(occupant)]];
          const target = getOrAdd(own, occupant, () => this.#addSeries(column, labels));
          if (target.windows.length === 0 && windowsOf(column, placeOf).length > 0) this.#addWindows(target);
        }
      }
    }
    return { scan, targets };
  }

  #addSeries(column: Column, occupantLabels: [string, string][]): Target {
    const wanted = stored.stemOf(column.field);
    const stem = claimName(wanted, this.#stems, (n) => `${wanted}x${n}`);
    const metadata = new Map([...occupantLabels, ...metadataOf(column.field)]);
    metadata.set('metric', column.upperBound ? this.#histogramName(column) : column.metric);
    const own = column.upperBound
      ? field(stem + stored.BUCKETS_SUFFIX, BUCKETS, true, metadata)
      : field(stem, column.field.type, true, metadata);
    return { place: this.fields.push(own) - 1, windows: [] };
  }

  /** Each stream has windows of its own, so here each series must. */
  #addWindows(target: Target): void {
    const stem = stored.stemOf(this.fields[target.place] as Field);
    const own = [field(stem + stored.WINDOW_BEGIN, int64()), field(stem + stored.WINDOW_WIDTH, uint64())];
    target.windows = own.map((each) => this.fields.push(each) - 1);
  }

  #histogramName({ metric, field: own }: Column): string {
    const names = getOrAdd(this.#layoutNames, metric, () => new Map<string, string>());
    return getOrAdd(names, stored.POWER_KEYS.map((key) => metadataOf(own).get(key)).join(), () => {
      if (names.size === 0) return metric;
      const name = claimName(metric, this.#metrics, (n) => `${metric}_${n}`);
      this.renamed.push(name);
      return name;
    });
  }
}

const isSeries = ({ seriesId, kind }: Column): boolean => seriesId !== undefined && kind !== 'other';

const placesIn = (columns: readonly Column[]): Map<string, number> =>
  new Map(columns.map((column, place) => [column.field.name, place]));

/** The places of its own two, or else of its row's. Rezolus reads none for a histogram. */
function windowsOf(column: Column, placeOf: ReadonlyMap<string, number>): number[] {
  if (column.upperBound) return [];
  return WINDOWS.flatMap((name) => placeOf.get(stored.stemOf(column.field) + name) ?? placeOf.get(name) ?? []);
}
