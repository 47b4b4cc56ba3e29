import * as arrow from '@uwdata/flechette';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { SECOND, SYNTH_START } from './files.ts';
import { archiveOf } from './segments.ts';

/** A segment with a row each second from `first`, and a column for each `[metadata, values]`. A list is a histogram's buckets. */
export function metricSegment(first, columns) {
  const times = columns[0][1].map((_, index) => BigInt(first + index) * SECOND);
  const TYPES = { counter: arrow.uint64(), gauge: arrow.int64(), histogram: arrow.list(arrow.uint64()) };
  const all = [
    { field: arrow.field('timestamp', arrow.uint64(), false), values: times },
    { field: arrow.field(':wall_offset', arrow.int64(), false), values: times.map(() => 0n) },
    ...columns.map(([metadata, values], place) => {
      const name = `1x${place}${metadata.metric_type === 'histogram' ? ':buckets' : ''}`;
      return { field: arrow.field(name, TYPES[metadata.metric_type], true, new Map(Object.entries(metadata))), values };
    }),
  ];
  return {
    first: times[0],
    last: times.at(-1),
    rows: times.length,
    bytes: encode(tableOf(all, times.length), new Map()),
  };
}

export const counter = (metric, labels, totals) => [{ metric, metric_type: 'counter', ...labels }, totals];
export const gauge = (metric, labels, values) => [{ metric, metric_type: 'gauge', ...labels }, values];
/** With 2 ** 3 as the greatest value, and a bucket for each value below it. */
export const histogram = (metric, labels, lists) => [
  { metric, metric_type: 'histogram', grouping_power: '2', max_value_power: '3', ...labels },
  lists,
];

export const recordingOf = (scratch, segments, name) =>
  archiveOf(scratch, { s: segments }, { name, encoder: 'metriken-archive/1' });

/** Three samples of one gauge, as Rezolus writes a Parquet recording. */
export function standaloneRecording() {
  const metadata = new Map(Object.entries({ metric: 'memory_free', metric_type: 'gauge', unit: 'bytes' }));
  const columns = [
    {
      field: arrow.field('timestamp', arrow.uint64(), false),
      values: [0n, 1n, 2n].map((n) => SYNTH_START + n * SECOND),
    },
    { field: arrow.field('0', arrow.int64(), true, metadata), values: [41n, 42n, 43n] },
  ];
  return encode(tableOf(columns, 3), new Map(Object.entries({ source: 'rezolus', sampling_interval_ms: '1000' })));
}
