// The commonest spellings of a time, which DuckDB reads in bulk. It gives null for any other, which JavaScript then reads.

import { ALL_TIME } from '../../common/span.ts';
import { literal } from '../../common/sql-text.ts';
import { POWERS, type TimeUnit } from '../../common/time-values.ts';
import type { Rows } from './row-file.ts';
import { MIDNIGHT, type TimeColumn } from './time-column.ts';

const ISO = String.raw`\d{4}[-/]\d\d[-/]\d\d(?:[T ](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,9})?)?`;

/** In a column with a zone, a time that has no offset is left to JavaScript. */
export function timeSql({ name, clock, unit, zone }: TimeColumn, rows: Rows): { text: string; ts: string } {
  const own = rows.textOf(name);
  const text =
    clock === undefined
      ? own
      : `(regexp_replace(${own}, ${literal(MIDNIGHT)}, '') || ' ' || coalesce(${rows.textOf(clock)}, '?'))`;
  return { text, ts: unit === undefined ? dateSql(text, zone !== undefined) : countSql(text, unit) };
}

function dateSql(text: string, hasZone: boolean): string {
  const as = (type: string): string => `epoch_ns(TRY_CAST(${text} AS ${type}))`;
  const is = (pattern: string): string => `regexp_full_match(${text}, '${pattern}')`;
  return `CASE WHEN ${text} LIKE '____-__-__T__:__:__%Z' AND NOT contains(${text}, ' ') THEN ${as('TIMESTAMP_NS')}
    ${hasZone ? '' : `WHEN ${is(ISO)} THEN ${as('TIMESTAMP_NS')}`}
    WHEN ${is(`${ISO}(?:Z| UTC|\\+00(?::00)?)`)} THEN ${as('TIMESTAMP_NS')}
    WHEN ${is(`${ISO}[+-][01]\\d(?::?[0-5]\\d)?`)} THEN ${as('TIMESTAMPTZ_NS')} END`;
}

function countSql(text: string, unit: TimeUnit): string {
  const power = POWERS[unit];
  const [scale, whole] = [10n ** BigInt(power), `TRY_CAST(${text} AS BIGINT)`];
  const isInRange = (count: string): string => `${count} BETWEEN 0 AND ${ALL_TIME.to / scale - 1n}`;
  const part = (place: number): string => `split_part(replace(${text}, ',', '.'), '.', ${place})`;
  const before = `TRY_CAST(${part(1)} AS BIGINT)`;
  const fraction = power === 0 ? '0' : `rpad(${part(2)}, ${power}, '0')::BIGINT`;
  return `CASE WHEN ${whole}::VARCHAR = ${text} THEN CASE WHEN ${isInRange(whole)} THEN ${whole} * ${scale} END
    WHEN regexp_full_match(${text}, '\\d+\\.\\d+|\\d{10,},\\d+')
    THEN CASE WHEN ${isInRange(before)} THEN ${before} * ${scale} + ${fraction} END END`;
}
