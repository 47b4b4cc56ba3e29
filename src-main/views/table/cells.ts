// Decoded values as cells.

import { cellJson, jsonList, jsonObject } from '../../common/cell-text.ts';
import type { Cell } from '../../contract/tables.ts';
import type { Column } from './outline.ts';

export function cellOf(value: unknown, column?: Column): Cell {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string') return column?.isJson ? { json: value } : value;
  if (typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean') return value;
  if (value instanceof Uint8Array) return `0x${Buffer.from(value).toString('hex')}`;
  if (value instanceof BigUint64Array) return { json: `[${value.join()}]` };
  if (Symbol.iterator in Object(value))
    return jsonList(Array.from(value as Iterable<unknown>, (item) => cellJson(cellOf(item))));
  return jsonObject(Object.entries(value).map(([name, member]) => [name, cellOf(member)]));
}
