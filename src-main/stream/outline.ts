// What a segment's footer says of its columns. Segments of one stream mostly share a schema, which is worked out once.

import { hash } from 'node:crypto';
import { type DataType, type Field, Type } from '@uwdata/flechette';
import { LRUCache } from 'lru-cache';
import { sortedEntries } from '../common/collections.ts';
import type { ColumnInfo } from '../contract/tables.ts';
import type { Description, Encoder } from '../encoders/encoder.ts';
import { checkedSize, readFields } from '../parquet/codec.ts';
import { holdsNanoseconds } from '../parquet/columns.ts';
import { mayRepeat } from '../parquet/expansion.ts';
import type { Footer } from '../parquet/footer.ts';
import { isNumeric } from '../parquet/widening.ts';
import type { UnitedColumn } from './schema.ts';

export interface Column extends Description {
  info: ColumnInfo;
  field: Field;

  /** Equal for one series, whatever it is stored as. Undefined for a column that only places its row, such as time. */
  seriesId: string | undefined;
}

export interface Outline {
  rows: number;
  /** These two are the same arrays for equal schemas. */
  columns: readonly Column[];
  fields: readonly Field[];

  keys: ReadonlyMap<string, string>;
}

type Columns = Pick<Outline, 'columns' | 'fields'>;

let latest: { schemaKey: string | undefined; encoder: Encoder | undefined; schema: Columns } | undefined;

const schemas = new LRUCache<string, Columns>({
  maxSize: 40_000,
  sizeCalculation: ({ fields }) => fields.length + 1,
});

export function outlineOf(file: Uint8Array, footer: Footer, encoder: Encoder | undefined): Outline {
  // SQL hands segments to DuckDB, which has no such limit.
  if (footer.groups.some(({ chunks }) => chunks.some(mayRepeat))) checkedSize(file, footer);
  const { schemaKey, rows, keys } = footer;
  // Neighbours nearly always share a schema, and comparing it costs less than hashing it.
  if (schemaKey === undefined || latest?.schemaKey !== schemaKey || latest.encoder !== encoder) {
    const key = schemaKey && `${encoder?.name} ${hash('sha1', schemaKey, 'base64')}`;
    const schema = (key ? schemas.get(key) : undefined) ?? schemaOf(readFields(file, footer), encoder);
    if (key) schemas.set(key, schema);
    latest = { schemaKey, encoder, schema };
  }
  return { columns: latest.schema.columns, fields: latest.schema.fields, rows, keys };
}

const schemaOf = (fields: readonly Field[], encoder: Encoder | undefined): Columns => ({
  fields,
  columns: columnsOf(fields, encoder),
});

/** -1 where no encoder says which column is time. */
export const timeIndex = ({ encoder }: { encoder: Encoder | undefined }, columns: readonly Column[]): number =>
  columns.findIndex(({ field }) => field.name === encoder?.timeColumn && holdsNanoseconds(field.type));

/** What people are told of a column that several pieces share. */
export function infoOf({ field, name, encoder }: UnitedColumn): ColumnInfo {
  const [column] = columnsOf([field], encoder);
  return { ...(column?.info ?? textColumn(name)), name };
}

/** For one that is not stored, such as an occupant's label. */
export const textColumn = (name: string): ColumnInfo => ({
  ...{ name, type: 'text', metric: name },
  ...{ labels: new Map(), unit: null, kind: 'other' },
});

function columnsOf(fields: readonly Field[], encoder: Encoder | undefined): Column[] {
  const seen = new Map<string, number>();
  const distinct = (text: string): string => {
    seen.set(text, (seen.get(text) ?? 0) + 1);
    return hash('sha1', `${text} ${seen.get(text)}`, 'base64url').slice(0, 12);
  };
  return fields.map((field) => {
    const plain: Description = {
      metric: field.name,
      labels: new Map(),
      unit: null,
      kind: isNumeric(field.type) ? 'number' : 'other',
    };
    const own = encoder?.describe
      ? encoder.describe(field, plain)
      : field.name === encoder?.timeColumn
        ? undefined
        : plain;
    const description = own ?? { ...plain, kind: 'other' };
    const { metric, labels, unit, kind, isJson } = description;
    // A JSON key is one series, whichever type its values give each segment's column.
    const nature = kind === 'number' || kind === 'other' ? '' : kind;
    const shown = new Map([...labels].filter(([key]) => !key.startsWith('__')));
    return {
      ...description,
      field,
      info: { name: field.name, type: isJson ? 'json' : typeName(field.type), metric, labels: shown, unit, kind },

      seriesId: own && distinct(JSON.stringify([metric, nature, sortedEntries(labels)])),
    };
  });
}

export function typeName(type: DataType): string {
  if (type.typeId === Type.Int) return `${type.signed ? 'i' : 'u'}${type.bitWidth}`;
  if (type.typeId === Type.Float) return `f${16 * 2 ** type.precision}`;
  if (type.typeId === Type.Dictionary) return typeName(type.dictionary);
  if (type.typeId === Type.List) return `list<${typeName(type.children[0].type)}>`;
  const [name = 'unknown'] = Object.entries(Type).find(([, id]) => id === type.typeId) ?? [];
  return name.includes('Utf8') ? 'text' : name.toLowerCase();
}
