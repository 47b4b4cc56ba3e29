import type { Encoder } from '../../encoders/encoder.ts';
import { metricKindOf } from '../../metrics/series-stream.ts';
import type { Column } from '../../stream/outline.ts';

/** Of a schema: each series' column with those that go with it, and the columns that go with every row. */
export interface Layout {
  series: { place: number; column: Column; companions: number[] }[];
  shared: number[];
}

export function layoutOf(columns: readonly Column[], encoder: Encoder): Layout {
  const places = new Map(columns.map(({ field }, place) => [field, place]));
  const others = columns.filter((column) => !metricKindOf(column)).map(({ field }) => field);
  const ofAll = new Set(encoder.companionsOf(new Set(), others));
  const ofSome = others.filter((field) => !ofAll.has(field));
  const series = columns.flatMap((column, place) => {
    if (!metricKindOf(column)) return [];
    return {
      place,
      column,
      companions: encoder.companionsOf(new Set([column.field]), ofSome).flatMap((field) => places.get(field) ?? []),
    };
  });
  const taken = new Set(series.flatMap(({ place, companions }) => [place, ...companions]));
  return { series, shared: [...columns.keys()].filter((place) => !taken.has(place)) };
}
