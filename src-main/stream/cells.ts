// Decoded values as cells.

import { type DataType, type Field, Type } from '@uwdata/flechette';
import { cellJson, cellText, jsonList, jsonObject } from '../common/cell-text.ts';
import { MILLISECOND } from '../common/duration.ts';
import { parseExactJson } from '../common/json.ts';
import { formatClock, formatFraction, isoTime } from '../common/time-format.ts';
import type { Cell } from '../contract/tables.ts';
import { isIntervalColumn } from '../parquet/retype.ts';

/** What a JavaScript date holds, in nanoseconds. */
const FURTHEST_TIME = 8_640_000_000_000_000n * MILLISECOND;

export function cellOf(value: unknown, column?: { field: Field; isJson?: boolean }): Cell {
  if (value instanceof Uint8Array && column && isIntervalColumn(column.field)) return intervalCell(Buffer.from(value));
  return typeof value === 'string' && column?.isJson ? jsonCell(value) : typedCell(value, column?.field.type);
}

const intervalCell = (bytes: Buffer): Cell =>
  jsonObject(['months', 'days', 'milliseconds'].map((name, index) => [name, bytes.readUInt32LE(4 * index)]));

/** A plain value is stored as JSON text when its neighbours are of other types, which a row must not depend on. */
function jsonCell(json: string): Cell {
  const value = /^[[{]/.test(json) ? undefined : (parseExactJson(json) as Cell | undefined);
  return value !== undefined && (typeof value !== 'number' || String(value) === json) ? value : { json };
}

function typedCell(value: unknown, type: DataType | undefined): Cell {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint' || typeof value === 'number') return numberCell(value, type);
  const children = type && 'children' in type ? type.children : undefined;
  if (value instanceof Uint8Array && !children) return `0x${Buffer.from(value).toString('hex')}`;
  const itemType = children?.[0]?.type;
  if (value instanceof BigUint64Array) return { json: `[${value.join()}]` };
  if (type?.typeId === Type.Map) {
    const [keyType, valueType] = itemType && 'children' in itemType ? itemType.children.map((child) => child.type) : [];
    const entries = value as [unknown, unknown][];
    return jsonObject(entries.map(([key, item]) => [cellText(typedCell(key, keyType)), typedCell(item, valueType)]));
  }
  if (Symbol.iterator in Object(value))
    return jsonList(Array.from(value as Iterable<unknown>, (item) => cellJson(typedCell(item, itemType))));
  const typeOf = (member: string): DataType | undefined => children?.find(({ name }) => name === member)?.type;
  return jsonObject(Object.entries(value).map(([name, member]) => [name, typedCell(member, typeOf(name))]));
}

/** Times, dates and decimals are stored as plain numbers. */
function numberCell(value: bigint | number, type: DataType | undefined): Cell {
  if (type?.typeId === Type.Timestamp || type?.typeId === Type.Time) {
    const time = BigInt(value) * 1000n ** BigInt(3 - type.unit);
    // Parquet writers use such values for "never", and no calendar has them.
    if (time > FURTHEST_TIME || time < -FURTHEST_TIME) return value;
    if (type.typeId === Type.Time) return formatClock(time) + formatFraction(time);
    return type.timezone ? isoTime(time) : isoTime(time).slice(0, -1);
  }
  if (type?.typeId === Type.Date && Math.abs(Number(value)) <= FURTHEST_TIME / MILLISECOND)
    return isoTime(BigInt(value) * MILLISECOND).replace(/T.*/, '');
  if (type?.typeId !== Type.Decimal || type.scale <= 0) return value;
  const digits = String(value)
    .replace('-', '')
    .padStart(type.scale + 1, '0');
  return { json: `${value < 0 ? '-' : ''}${digits.slice(0, -type.scale)}.${digits.slice(-type.scale)}` };
}
