// Tells whether two segments hold the same row, though their columns differ in order, type or number.

import { hash } from 'node:crypto';
import type { Field, Table } from '@uwdata/flechette';
import { sortedEntries } from '../common/collections.ts';
import { toJson } from '../common/json.ts';
import { metadataOf } from '../parquet/columns.ts';
import type { ColumnMeaning, Encoder } from './encoder.ts';
import { timesIn } from './rewrite.ts';

/** A digest of all that the tables hold at each time, or undefined if their rows' times cannot be told. */
export function digestRows(encoder: Encoder, tables: Iterable<Table>): Map<bigint, string> | undefined {
  const digests = new Map<bigint, string>();
  for (const table of tables) {
    const times = encoder.timeColumn === undefined ? undefined : timesIn(table, encoder.timeColumn);
    if (!times) return undefined;
    const columns = table.schema.fields
      .map((field, index) => {
        const { identity, textOf } = encoder.meaningOf?.(field) ?? plainMeaning(field);
        return { label: hash('sha1', identity, 'base64'), textOf, values: table.getChildAt(index) };
      })
      .sort((a, b) => (a.label < b.label ? -1 : Number(a.label > b.label)));

    times.forEach((time, row) => {
      let text = digests.get(time) ?? '';
      for (const { label, textOf, values } of columns) {
        const value: unknown = values.at(row);
        if (value !== null) text += `${label}${textOf(value)}\n`;
      }
      digests.set(time, hash('sha1', text, 'base64'));
    });
  }
  return digests;
}

/** A column is its name and metadata. */
export function plainMeaning(field: Field, name = field.name): ColumnMeaning {
  return { identity: JSON.stringify([name, sortedEntries(metadataOf(field))]), textOf: plainText };
}

/** Equal numbers give equal text, whatever their type. */
export function plainText(value: unknown): string {
  if (typeof value === 'number') return String(Number.isInteger(value) ? BigInt(value) : value);
  if (typeof value === 'bigint') return String(value);
  if (!ArrayBuffer.isView(value)) return toJson(value);
  return hash('sha1', new Uint8Array(value.buffer, value.byteOffset, value.byteLength), 'base64');
}
