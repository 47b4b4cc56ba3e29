// A standalone Parquet recording, as Rezolus's viewer opens it. Writing one undoes what a conversion does.

import { type Field, field, int64, Type, uint64 } from '@uwdata/flechette';
import { getOrAdd } from '../../common/collections.ts';
import { claimName } from '../../common/words.ts';
import { BUCKETS, metadataOf } from '../../parquet/columns.ts';
import type { RecordingColumns, Standalone } from '../encoder.ts';
import * as stored from './columns.ts';

const WINDOWS = [stored.WINDOW_BEGIN, stored.WINDOW_WIDTH];
/** These describe the archive, and would be untrue of the recording. */
const ARCHIVE_KEYS = /^(encoder$|writer_sessions$|cambium\.)/;

const isList = ({ type }: Field): boolean => type.typeId === Type.List;
const metricOf = (own: Field): string => metadataOf(own).get('metric') ?? stored.stemOf(own);

export const standalone: Standalone = {
  columnsFor: (fields) => new Columns(fields),

  // Rezolus reads none for a histogram.
  windowsOf: (own, placeOf) =>
    isList(own) ? [] : WINDOWS.flatMap((name) => placeOf.get(stored.stemOf(own) + name) ?? placeOf.get(name) ?? []),

  writtenFields(fields) {
    // A conversion makes the last two from `duration`, and will do so again.
    const names = fields.map(({ name }) => name);
    const hasAdded = names.includes('duration') && names.slice(-2).join() === WINDOWS.join();
    return fields.slice(0, hasAdded ? -2 : undefined).map((own) => {
      const metadata = new Map(metadataOf(own));
      const isRenamed = metadata.get('metric_type') === 'counter_histogram';
      return isRenamed ? { ...own, metadata: metadata.set('metric_type', 'histogram') } : own;
    });
  },

  keysOf(metadata, fields, milliseconds) {
    const keys = new Map([...metadata].filter(([key]) => !ARCHIVE_KEYS.test(key)));
    if (keys.get('producer_version') === keys.get('version')) keys.delete('producer_version');
    if (fields.some((own) => stored.kindOf(own) === 'gaugeHistogram')) keys.set(stored.FORMAT_KEY, '2');
    return keys.set(stored.INTERVAL_KEY, keys.get(stored.INTERVAL_KEY) ?? String(milliseconds));
  },
};

class Columns implements RecordingColumns {
  readonly fields = [stored.wideTimestampColumn([]).field, stored.wallOffsetColumn([]).field];
  readonly renamed: string[] = [];
  readonly #stems = new Set([stored.TIMESTAMP, stored.OCCUPANT, '']);
  readonly #metrics: Set<string>;
  /** By a histogram's metric, and then its layout of buckets. */
  readonly #layoutNames = new Map<string, Map<string, string>>();

  constructor(fields: readonly Field[]) {
    this.#metrics = new Set(fields.map(metricOf));
  }

  addSeries(own: Field, labels: ReadonlyMap<string, string>): number {
    const wanted = stored.stemOf(own);
    const stem = claimName(wanted, this.#stems, (n) => `${wanted}x${n}`);
    const metadata = new Map([...labels, ...metadataOf(own)]);
    metadata.set('metric', isList(own) ? this.#histogramName(own) : metricOf(own));
    return this.#add(
      isList(own)
        ? field(stem + stored.BUCKETS_SUFFIX, BUCKETS, true, metadata)
        : field(stem, own.type, true, metadata),
    );
  }

  addWindows(place: number): number[] {
    const stem = this.fields[place]?.name ?? '';
    return [field(stem + stored.WINDOW_BEGIN, int64()), field(stem + stored.WINDOW_WIDTH, uint64())].map((own) =>
      this.#add(own),
    );
  }

  #add(own: Field): number {
    return this.fields.push(own) - 1;
  }

  /** Rezolus drops a table that has one histogram with two layouts. */
  #histogramName(own: Field): string {
    const metric = metricOf(own);
    const names = getOrAdd(this.#layoutNames, metric, () => new Map<string, string>());
    return getOrAdd(names, stored.POWER_KEYS.map((key) => metadataOf(own).get(key)).join(), () => {
      if (names.size === 0) return metric;
      const name = claimName(metric, this.#metrics, (n) => `${metric}_${n}`);
      this.renamed.push(name);
      return name;
    });
  }
}
