// A column can hold a value of any type, so the catalog's figures are checked as they are read. `file` is for messages.

import type { Span } from '../common/span.ts';
import type { SegmentInfo } from '../contract/catalog.ts';
import { damaged } from './failures.ts';
import type { Stored } from './sql.ts';

export function checkedSpan(file: string, stream: string, { first, last }: Record<keyof Span, unknown>): Span {
  if (typeof first === 'bigint' && typeof last === 'bigint') return { first, last };
  throw damaged(file, `a time in ${stream} is not an integer`);
}

export function checkedKey(file: string, value: bigint): number {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw damaged(file, `${value} is not a plausible id or seq`);
}

/** The start of a query whose rows `checkedSegment` takes. */
export const SELECT_SEGMENTS =
  'SELECT seq, CAST(rows AS INTEGER) AS rows, first_ts AS first, last_ts AS last, length(bytes) AS bytes FROM segments';

export function checkedSegment(file: string, stream: string, row: Stored<SegmentInfo>): SegmentInfo {
  const seq = checkedKey(file, row.seq);
  const { first, last } = checkedSpan(file, stream, row);
  return { seq, rows: Number(row.rows), first, last, bytes: Number(row.bytes) };
}
