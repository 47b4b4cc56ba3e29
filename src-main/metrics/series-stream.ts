// Says which series a stream's columns hold.

import { Type } from '@uwdata/flechette';
import { later, type Range, touches } from '../common/span.ts';
import { ownKey } from '../contract/boards.ts';
import type { Thinned } from '../contract/catalog.ts';
import type { MetricKind } from '../contract/metrics.ts';
import { thinnedOf } from '../contract/totals.ts';
import type { ColumnChoice } from '../stream/column-choice.ts';
import { usualInterval } from '../stream/interval.ts';
import { type Occupants, occupantsOf } from '../stream/occupants.ts';
import type { Column } from '../stream/outline.ts';
import type { StreamReader } from '../stream/reader.ts';
import type { Clock } from './clock.ts';
import { Pace } from './pace.ts';

export type Labels = ReadonlyMap<string, string>;

/** Those that start with `__` tell series apart, but are not shown. */
export const shownLabels = (labels: Labels): Map<string, string> =>
  new Map([...labels].filter(([key]) => !key.startsWith('__') || key === '__name__'));

/** Undefined for a column that holds no measurement. */
export function metricKindOf({ kind, field, seriesId }: Column): MetricKind | undefined {
  if (seriesId === undefined) return undefined;
  if (kind === 'number' || field.type.typeId === Type.Bool) return 'gauge';
  return kind === 'other' ? undefined : kind;
}

export class SeriesStream {
  readonly reader: StreamReader;
  readonly #thinned: Thinned[];
  readonly #interval: bigint;
  readonly #support: () => StreamReader | undefined;
  readonly #columns: ColumnChoice | undefined;
  #occupants: Occupants | undefined;

  constructor(reader: StreamReader, support: () => StreamReader | undefined, columns?: ColumnChoice) {
    this.reader = reader;
    this.#thinned = thinnedOf(reader.source, reader.stream.name);
    this.#interval = usualInterval(reader.runs, this.#thinned);
    this.#support = support;
    this.#columns = columns;
  }

  /** The usual time between samples in the coarsest part of a range. */
  intervalIn(range: Range): bigint {
    return this.#thinned.reduce(
      (longest, span) => (touches(range, span) ? later(longest, span.every) : longest),
      this.#interval,
    );
  }

  paceOn(clock: Clock, range: Range): Pace {
    return new Pace(
      Number(this.#interval),
      this.#thinned.filter((span) => touches(range, span)),
      clock,
    );
  }

  /** Whether its encoder knows metrics. If not, each column is a gauge that may also be read as a counter. */
  get knowsMetrics(): boolean {
    return this.reader.encoder?.overview !== undefined;
  }

  isChosen({ field }: Column): boolean {
    return this.#columns?.choose([field], this.reader.encoder).has(field) ?? true;
  }

  labelsOf(column: Column, occupant: bigint | undefined): Labels {
    const { source, stream } = this.reader;
    const own = new Map(
      occupant === undefined ? [] : (this.#occupants ??= occupantsOf(this.#support()))?.get(occupant),
    );
    if (!this.knowsMetrics) own.set('stream', stream.name);
    if (occupant !== undefined) own.set('__occupant__', String(occupant));
    const all = new Map<string, string>();
    for (const [key, value] of [...own, ...column.labels]) all.set(ownKey(key, source.labels), value);
    for (const [key, value] of source.labels) all.set(key, value);
    return all;
  }
}
