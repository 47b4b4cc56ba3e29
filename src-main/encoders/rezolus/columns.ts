// The columns of Rezolus's segments.

import { type DataType, field, type Field, int64, Type, uint64 } from '@uwdata/flechette';
import type { Row } from '../../archive/records.ts';
import { later } from '../../common/span.ts';
import { BUCKETS, type ColumnData, isUint64, metadataOf } from '../../parquet/columns.ts';
import type { Histogram, Kind, Metadata, Value, Window } from './payload.ts';

export const TIMESTAMP = 'timestamp';
const WALL_OFFSET = ':wall_offset';
export const WINDOW_BEGIN = ':window_begin';
export const WINDOW_WIDTH = ':window_width';
export const OCCUPANT = 'occupant';
export const BUCKETS_SUFFIX = ':buckets';
export const POWER_KEYS = ['grouping_power', 'max_value_power'];

const FRAME_COLUMNS = new Set([TIMESTAMP, WALL_OFFSET, WINDOW_BEGIN, WINDOW_WIDTH, OCCUPANT]);
const NOT_LABELS = new Set(['metric', 'metric_type', 'unit', ...POWER_KEYS]);

/** Whether it places its row, rather than holding a metric. */
export const isFrameColumn = ({ name }: Field): boolean => FRAME_COLUMNS.has(name);
export const isWindow = ({ name }: Field): boolean => name.endsWith(WINDOW_BEGIN) || name.endsWith(WINDOW_WIDTH);
/** What a value's column and its windows have in common. */
export const stemOf = ({ name }: Field): string => name.replace(/:(buckets|window_begin|window_width)$/, '');
export const labelsIn = (metadata: ReadonlyMap<string, string>): [string, string][] =>
  [...metadata].filter(([key]) => !NOT_LABELS.has(key));

export const FORMAT_KEY = 'metriken.format';
export const INTERVAL_KEY = 'sampling_interval_ms';
export const LAYOUT_KEY = 'metriken.layout';

const KIND_TRAITS: Record<Kind, { type: DataType; metricType: string }> = {
  counter: { type: uint64(), metricType: 'counter' },
  gauge: { type: int64(), metricType: 'gauge' },
  histogram: { type: BUCKETS, metricType: 'counter_histogram' },
  gaugeHistogram: { type: BUCKETS, metricType: 'gauge_histogram' },
};

export const isHistogram = (kind: Kind): boolean => KIND_TRAITS[kind].type === BUCKETS;

/** A segment before it is encoded. */
export interface Draft {
  rows: number;
  columns: ColumnData[];
  keys?: Map<string, string>;
  /** The value columns, for the names index. Absent where the segment gets no index. */
  series?: Series[];
}

export interface Series {
  column: { kind: Kind; field: Field; metadata: ReadonlyMap<string, string> };
  /** In a long table: those that have a value in the column, ascending. */
  occupants?: bigint[];
}

export class ValueColumn implements ColumnData {
  readonly kind: Kind;
  readonly metadata: Map<string, string>;
  readonly field: ColumnData['field'];
  readonly values: (bigint | BigUint64Array | undefined)[] = [];

  constructor(name: string, kind: Kind, metadata: Metadata) {
    this.kind = kind;
    this.metadata = withMetricType(metadata, kind);
    this.field = field(isHistogram(kind) ? name + BUCKETS_SUFFIX : name, KIND_TRAITS[kind].type, true, this.metadata);
  }

  /** False if the column has no place for the value: it is of another kind, or the row already has one. */
  put(row: number, kind: Kind, value: Value): boolean {
    if (kind !== this.kind || this.values[row] !== undefined) return false;
    this.values[row] = typeof value === 'bigint' ? value : value.buckets;
    return true;
  }

  /** Fills in whatever the metadata lacks of a histogram's configuration. */
  learnPowers(value: Value): void {
    if (typeof value === 'bigint') return;
    for (const [key, power] of powersOf(value)) if (!this.metadata.has(key)) this.metadata.set(key, power);
  }
}

export function withMetricType(metadata: Metadata, kind: Kind): Map<string, string> {
  const stamped = new Map(metadata);
  if (isHistogram(kind) || !stamped.has('metric_type')) stamped.set('metric_type', KIND_TRAITS[kind].metricType);
  return stamped;
}

export function powersOf({ groupingPower, maxValuePower }: Histogram): [string, string][] {
  return [
    ['grouping_power', String(groupingPower)],
    ['max_value_power', String(maxValuePower)],
  ];
}

const timestampOf = ({ ts }: Row): bigint => later(ts, 0n);

export function timestampColumn(rows: readonly Row[], metadata?: Map<string, string>): ColumnData {
  return { field: field(TIMESTAMP, uint64(), false, metadata), values: rows.map(timestampOf) };
}

export function wideTimestampColumn(rows: readonly Row[]): ColumnData {
  return timestampColumn(rows, new Map(Object.entries({ metric_type: 'timestamp', unit: 'nanoseconds' })));
}

export function wallOffsetColumn(rows: readonly Row[]): ColumnData {
  return { field: field(WALL_OFFSET, int64()), values: rows.map(({ wallOffset }) => wallOffset) };
}

export function occupantColumn(occupants: readonly bigint[]): ColumnData {
  return { field: field(OCCUPANT, uint64(), false), values: occupants };
}

/** Each row's window, as its offset from the row's time and its width. */
export function windowColumns(
  prefix: string,
  rows: readonly Row[],
  windows: readonly (Window | undefined)[],
): ColumnData[] {
  const begins = rows.map((row, index) => {
    const window = windows[index];
    return window && window.begin - timestampOf(row);
  });
  const widths = windows.map((window) => window && later(window.end - window.begin, 0n));
  return [
    { field: field(prefix + WINDOW_BEGIN, int64()), values: begins },
    { field: field(prefix + WINDOW_WIDTH, uint64()), values: widths },
  ];
}

/** Undefined for a column that Rezolus reads no series from. */
export function kindOf(field: Field): Kind | undefined {
  const { type } = field;
  if (isFrameColumn(field) || isWindow(field)) return undefined;
  if (type.typeId === Type.Int && type.bitWidth === 64) return type.signed ? 'gauge' : 'counter';
  if (type.typeId !== Type.List || !isUint64(type.children[0].type)) return undefined;
  const metricType = metadataOf(field).get('metric_type') ?? 'histogram';
  if (metricType === 'gauge_histogram') return 'gaugeHistogram';
  return metricType === 'histogram' || metricType === 'counter_histogram' ? 'histogram' : undefined;
}

/** An occupant's label, which is stored as an integer where every one in its column is spelt as one. */
export function labelText(field: Field, value: unknown): string {
  return metadataOf(field).get('label_encoding') === 'hex16'
    ? (value as bigint).toString(16).padStart(16, '0')
    : String(value);
}
