// Every file of a table has one schema, with names and types that Spark, DuckDB, pandas and Polars all read exactly.
// A later run only ever adds columns to it.

import { hash } from 'node:crypto';
import { join } from 'node:path';
import {
  type Column,
  type DataType,
  type Field,
  field,
  int32,
  int64,
  Table,
  timestamp,
  TimeUnit,
  Type,
} from '@uwdata/flechette';
import { RawFile } from '../../../archive/pages/raw-file.ts';
import { getOrAdd } from '../../../common/collections.ts';
import { floorDivide } from '../../../common/span.ts';
import { claimName } from '../../../common/words.ts';
import { columnOf, metadataOf } from '../../../parquet/columns.ts';
import { ParquetReader } from '../../../parquet/reader.ts';
import { typeName } from '../../../stream/outline.ts';
import { fieldKey } from '../../../stream/schema.ts';
import { WINDOWS_DEVICE } from '../file-names.ts';
import type { Shape } from '../shape.ts';
import type { ColumnEntry, Manifest } from './manifest.ts';

export const TIME_FIELDS = [
  field('ts_ns', int64(), false),
  field('ts_utc', timestamp(TimeUnit.MICROSECOND, 'UTC'), false),
];
const RESERVED = ['source', 'day', ...TIME_FIELDS.map(({ name }) => name)];

/** Some file systems allow no longer a name for a table's folder. */
const LONGEST_TABLE = 200;

/** A column, as it is offered to a table. */
export interface Offer extends Omit<ColumnEntry, 'name'> {
  wanted: string;
  field: Field;
}

export function offersOf(columns: Shape['columns']): Offer[] {
  const seen = new Map<string, number>();
  return columns.map(({ field: own, storedName, wanted }) => {
    const key = fieldKey({ ...own, name: wanted });
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return {
      identity: hash('sha1', `${key} ${seen.get(key)}`, 'base64url').slice(0, 16),
      originalName: storedName,
      type: typeName(own.type),
      metadata: Object.fromEntries(metadataOf(own)),
      // A title's closing brace would become a stray underscore.
      wanted: wanted === storedName ? wanted : wanted.replace('}', ''),
      field: { ...own, type: portable(own.type), nullable: true },
    };
  });
}

/** Spark refuses nanosecond timestamps and times of day. Their integers are kept. */
function portable(type: DataType): DataType {
  if (type.typeId === Type.Timestamp && type.unit === TimeUnit.NANOSECOND) return int64();
  if (type.typeId === Type.Time) return type.bitWidth === 64 ? int64() : int32();
  if (!('children' in type) || type.children.every((child) => portable(child.type) === child.type)) return type;
  return { ...type, children: type.children.map((child) => ({ ...child, type: portable(child.type) })) } as DataType;
}

const plainName = (wanted: string): string =>
  wanted
    .toLowerCase()
    .replace(/[^a-z0-9_]+/g, '_')
    .replace(/^(?![a-z])/, 'c_');

const claim = (plain: string, taken: Set<string>): string => claimName(plain, taken, (n) => `${plain}_${n}`);

export class TableSchema {
  readonly name: string;
  readonly stream: string;
  readonly columns: ColumnEntry[];
  /** How many of them the table's published files have. */
  readonly published: number;
  /** Those added since, which could not have their plain name. */
  readonly numbered: string[] = [];
  readonly #fields: Field[];
  readonly #taken: Set<string>;
  readonly #identities: Set<string>;

  constructor(name: string, stream: string, columns: readonly ColumnEntry[] = [], fields: readonly Field[] = []) {
    this.name = name;
    this.stream = stream;
    this.columns = [...columns];
    this.published = columns.length;
    this.#fields = [...fields];
    this.#taken = new Set([...RESERVED, ...columns.map((column) => column.name)]);
    this.#identities = new Set(columns.map(({ identity }) => identity));
  }

  get fields(): Field[] {
    return [...TIME_FIELDS, ...this.#fields];
  }

  /** Its columns, to offer to the table as another run has since left it. */
  get offers(): Offer[] {
    return this.columns.flatMap(({ name, ...entry }, index) => {
      const own = this.#fields[index];
      return own ? { ...entry, wanted: name, field: own } : [];
    });
  }

  accept(offers: readonly Offer[]): void {
    for (const { wanted, field: own, identity, originalName, type, metadata } of offers) {
      if (this.#identities.has(identity)) continue;
      const name = claim(plainName(wanted), this.#taken);
      if (name !== plainName(wanted)) this.numbered.push(name);
      this.#identities.add(identity);
      this.columns.push({ name, identity, originalName, type, metadata });
      this.#fields.push({ ...own, name });
    }
  }

  /** `values` has a column by each identity that it has any for. */
  tableOf(times: readonly bigint[], values: ReadonlyMap<string, Column<unknown> | undefined>): Table {
    const rows = times.length;
    const micros = times.map((time) => floorDivide(time, 1000n));
    const children = this.columns.map(
      ({ identity }, index) => values.get(identity) ?? columnOf(this.#fields[index]?.type ?? int64(), [], rows),
    );
    return new Table({ fields: this.fields }, [
      columnOf(int64(), times, rows),
      columnOf(int64(), micros, rows),
      ...children,
    ]);
  }
}

/** The schemas of the tables that a run touches, by stream. */
export class Schemas {
  readonly touched = new Map<string, TableSchema>();
  readonly #folder: string;
  readonly #manifest: Manifest;
  readonly #taken: Set<string>;

  constructor(folder: string, manifest: Manifest) {
    this.#folder = folder;
    this.#manifest = manifest;
    this.#taken = new Set(manifest.tables.map(({ name }) => name));
  }

  /** The published files that lack some of their table's columns. */
  staleFiles(): Manifest['files'] {
    return this.#manifest.files.filter(({ stream }) => {
      const schema = this.touched.get(stream);
      return schema && schema.columns.length > schema.published;
    });
  }

  of(stream: string): TableSchema {
    return getOrAdd(this.touched, stream, () => {
      const table = this.#manifest.tables.find((each) => each.stream === stream);
      const file = this.#manifest.files.find((each) => each.table === table?.name);
      if (!table || !file)
        return new TableSchema(
          claim(plainName(stream).slice(0, LONGEST_TABLE).replace(WINDOWS_DEVICE, '$&_'), this.#taken),
          stream,
        );
      using raw = new RawFile(join(this.#folder, file.path));
      const fields = new ParquetReader(raw)
        .fields()
        .slice(TIME_FIELDS.length, TIME_FIELDS.length + table.columns.length);
      return new TableSchema(table.name, stream, table.columns, fields);
    });
  }
}
