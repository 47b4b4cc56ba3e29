// Arrow tables from plain arrays.

import * as arrow from '@uwdata/flechette';
import { sum } from '../common/collections.ts';

export interface ColumnData {
  field: arrow.Field;
  /** A hole, `undefined` and `null` are all null. A histogram's value is a BigUint64Array. */
  values: readonly unknown[] | arrow.Column<unknown>;
}

export const BUCKETS = arrow.list(arrow.field('item', arrow.uint64()));

export function tableOf(columns: readonly ColumnData[], rows: number): arrow.Table {
  const children = columns.map(({ field, values }) =>
    values instanceof arrow.Column ? values : columnOf(field.type, values, rows),
  );
  return new arrow.Table({ fields: columns.map(({ field }) => field) }, children);
}

export function columnOf(type: arrow.DataType, values: readonly unknown[], rows: number): arrow.Column<unknown> {
  if (type === BUCKETS) return bucketsColumn(values as (BigUint64Array | undefined)[], rows);
  const visit = (add: (value: unknown) => void): void => {
    for (let row = 0; row < rows; row++) add(values[row] ?? null);
  };
  return arrow.columnFromValues(visit, type, { useBigInt: true });
}

/** A column around buffers that are already filled. `present` has the rows that are not null. */
export function flatColumn(
  type: arrow.DataType,
  length: number,
  present: readonly number[],
  buffers: { values: BigInt64Array | Float64Array | Uint8Array; offsets?: Int32Array },
): arrow.Column<unknown> {
  const validity = new Uint8Array(Math.ceil(length / 8));
  for (const row of present) validity[row >> 3] = (validity[row >> 3] ?? 0) | (1 << (row & 7));
  const Kind = type.typeId === arrow.Type.Utf8 ? (arrow.batchType(type) as typeof arrow.Batch) : arrow.Batch;
  return new arrow.Column([new Kind({ type, length, nullCount: length - present.length, validity, ...buffers })]);
}

/** The builders would box every bucket as a bigint, which takes many times as long as copying the arrays. */
function bucketsColumn(lists: readonly (BigUint64Array | undefined)[], rows: number): arrow.Column<unknown> {
  const values = new BigUint64Array(lists.reduce((total, list) => total + (list?.length ?? 0), 0));
  const offsets = new Int32Array(rows + 1);
  const validity = new Uint8Array(Math.ceil(rows / 8));
  let nullCount = 0;
  for (let row = 0, end = 0; row < rows; row++) {
    const list = lists[row];
    if (list) {
      values.set(list, end);
      end += list.length;
      validity[row >> 3] = (validity[row >> 3] ?? 0) | (1 << (row & 7));
    } else {
      nullCount++;
    }
    offsets[row + 1] = end;
  }
  const items = new arrow.Batch({
    type: arrow.uint64(),
    length: values.length,
    nullCount: 0,
    validity: new Uint8Array(),
    values,
  });
  const batch = new arrow.Batch({ type: BUCKETS, length: rows, nullCount, validity, offsets, children: [items] });
  return new arrow.Column([batch]);
}

/** flechette's types promise a map, but a field without metadata has null. */
export function metadataOf(field: arrow.Field): ReadonlyMap<string, string> {
  return new Map(field.metadata);
}

export function isUint64(type: arrow.DataType): boolean {
  return type.typeId === arrow.Type.Int && type.bitWidth === 64 && !type.signed;
}

/** Whether its values can be a row's time. */
export function holdsNanoseconds(type: arrow.DataType): boolean {
  return type.typeId === arrow.Type.Timestamp
    ? type.unit === arrow.TimeUnit.NANOSECOND
    : type.typeId === arrow.Type.Int && type.bitWidth === 64;
}

/** At any depth. */
export const someType = (type: arrow.DataType, test: (type: arrow.DataType) => boolean): boolean =>
  test(type) || ('children' in type && type.children.some((child) => someType(child.type, test)));

/** With keys of at most `keyBits`. */
export const hasDictionary = (type: arrow.DataType, keyBits = 64): boolean =>
  someType(type, (each) => each.typeId === arrow.Type.Dictionary && each.indices.bitWidth <= keyBits);

export const nullTable = (fields: readonly arrow.Field[], rows: number): arrow.Table =>
  new arrow.Table(
    { fields: [...fields] },
    fields.map(({ type }) => columnOf(type, [], rows)),
  );

/** What one column of one batch costs besides its values. It bounds a row group made of tiny batches. */
const BATCH_OVERHEAD_BYTES = 512;

export function bytesOf(batch: arrow.Batch<unknown>): number {
  // flechette declares these as always present, but each type has only some of them.
  const { values, offsets, children } = batch as Partial<arrow.Batch<unknown>>;
  return BATCH_OVERHEAD_BYTES + (values?.byteLength ?? 0) + (offsets?.byteLength ?? 0) + sum(children ?? [], bytesOf);
}
