// Tells whether two segments hold the same row, though their columns differ in order, type or number. Signatures store
// these digests, so they must never change.

import { hash } from 'node:crypto';
import type { Field, Table } from '@uwdata/flechette';
import { sortedEntries } from '../common/collections.ts';
import { toJson } from '../common/json.ts';
import { metadataOf } from '../parquet/columns.ts';
import type { ColumnMeaning, Encoder } from './encoder.ts';
import { timesIn } from './rewrite.ts';

const digestOf = (text: string | Uint8Array): string => hash('sha256', text, 'base64');

export const meaningOf = (encoder: Encoder, field: Field): ColumnMeaning =>
  encoder.meaningOf?.(field) ?? plainMeaning(field);

/**
 * A digest of all that the tables hold at each time, or undefined if their rows' times cannot be told. A column that
 * `meaning` gives none does not count.
 */
export function digestRows(
  encoder: Encoder,
  tables: Iterable<Table>,
  meaning = (field: Field): ColumnMeaning | undefined => meaningOf(encoder, field),
): Map<bigint, string> | undefined {
  const digests = new Map<bigint, string>();
  for (const table of tables) {
    const times = encoder.timeColumn === undefined ? undefined : timesIn(table, encoder.timeColumn);
    if (!times) return undefined;
    const columns = table.schema.fields.flatMap((field, index) => {
      const own = meaning(field);
      return own ? { ...own, label: digestOf(own.identity), values: table.getChildAt(index) } : [];
    });
    times.forEach((time, row) => {
      const cells: string[] = [];
      for (const { label, textOf, membersOf, values } of columns) {
        const value: unknown = values.at(row);
        if (value === null) continue;
        if (!membersOf) cells.push(label + textOf(value));
        else for (const [identity, text] of membersOf(value)) cells.push(digestOf(identity) + text);
      }
      digests.set(time, digestOf(`${digests.get(time) ?? ''}\n${cells.sort().join('\n')}`));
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
  return digestOf(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
}
