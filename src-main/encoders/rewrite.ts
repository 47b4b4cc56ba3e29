// Makes a new segment from the decoded rows of others, and has their encoder renew what it derives from them.

import type { Table } from '@uwdata/flechette';
import type { Segment } from '../archive/records.ts';
import { includes, type Range } from '../common/span.ts';
import { slices } from '../parquet/codec.ts';
import { holdsNanoseconds } from '../parquet/columns.ts';
import { type ParquetWriter, writeInMemory } from '../parquet/writer.ts';
import type { Content, Encoder } from './encoder.ts';
import type { FileKeys } from './module.ts';

/** `fill` adds the content, in the cheapest way. A caller index describes other bytes, so only an encoder can supply a new one. */
export function rebuildSegment(
  encoder: Encoder | undefined,
  stream: string,
  content: Content,
  keys: FileKeys,
  fill: (writer: ParquetWriter) => void,
): Pick<Segment, 'bytes' | 'index'> {
  const derived = encoder?.derive?.(stream, content, keys);
  return { bytes: writeInMemory(derived?.keys ?? keys, fill), index: derived?.index };
}

/** Undefined unless the column is there, and holds 64-bit integers. */
export function timesIn(table: Table, timeColumn: string): bigint[] | undefined {
  const field = table.schema.fields.find(({ name }) => name === timeColumn);
  const column = field && holdsNanoseconds(field.type) ? table.getChild(timeColumn) : undefined;
  return column?.nullCount === 0 ? [...(column as Iterable<bigint>)] : undefined;
}

/** The parts of a one-batch table that lie in the range. Without usable times, all of it. */
export const rowsWithin = (table: Table, timeColumn: string, range: Range): Table[] =>
  rowsWhere(table, timeColumn, (time) => includes(range, time));

export function rowsWhere(table: Table, timeColumn: string, isWanted: (time: bigint) => boolean): Table[] {
  const times = timesIn(table, timeColumn);
  if (!times || times.every(isWanted)) return [table];
  // One run for rows in time order, but an imported segment's rows need not be.
  const runs: [number, number][] = [];
  times.forEach((time, row) => {
    if (!isWanted(time)) return;
    const last = runs.at(-1);
    if (last?.[1] === row) last[1]++;
    else runs.push([row, row + 1]);
  });
  return runs.length > 0 ? slices(table, runs) : [];
}
