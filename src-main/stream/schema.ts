// The one rule that unites the columns of several pieces. Two fields are one column when name and metadata agree, or when
// they hold one key of a row. Where types differ, numbers are widened if no value suffers. Otherwise a key's values become
// JSON text, and any other column is kept twice.

import { type Column, type DataType, type Field, Table, Type } from '@uwdata/flechette';
import { cellJson } from '../common/cell-text.ts';
import { getOrAdd, sortedEntries, sum } from '../common/collections.ts';
import { unusedName } from '../common/words.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { asJsonColumn, isJsonColumn } from '../encoders/json/encoder.ts';
import { columnOf, hasDictionary, metadataOf } from '../parquet/columns.ts';
import { isNumeric, WIDE_TYPES, type WideType } from '../parquet/widening.ts';
import { cellOf } from './cells.ts';

/** The columns of some rows. */
export interface StoredSchema {
  fields: readonly Field[];
  encoder: Encoder | undefined;
  /** Only asked where a column has several types, to see which one holds its values. */
  read: (columns: readonly number[]) => Iterable<Table>;
}

export interface UnitedColumn {
  /** Under its stored name. */
  field: Field;
  /** The stored name, or `name#2` and so on where an earlier column has that. */
  name: string;
  encoder: Encoder | undefined;
  variants: readonly string[];
}

/** One combination of name, metadata and type. */
interface Variant {
  id: string;
  field: Field;
  encoder: Encoder | undefined;
  /** The name or key, and which of a schema's fields with that one this is. */
  slot: string;
  isKey: boolean;
  schemas: number;
  hasValues: boolean;
  fits: readonly WideType[];
}

type Merged = Pick<UnitedColumn, 'field'> & { variants: Variant[] };

/** `fold` makes equal the names that a reader cannot tell apart, and `reserved` are not given. */
export interface Naming {
  fold?: (name: string) => string;
  reserved?: readonly string[];
}

export function unite(stored: readonly StoredSchema[], naming: Naming = {}): Schema {
  const { fold = (name: string): string => name, reserved = [] } = naming;
  const distinct = new Map(stored.map(({ fields, encoder }) => [fields, encoder]));
  const variants = new Map<string, Variant>();
  for (const [fields, encoder] of distinct) addVariants(variants, fields, encoder);
  const slots = [...Map.groupBy(variants.values(), ({ slot }) => slot).values()];
  inspect(slots.filter((own) => new Set(own.map(({ field }) => storageOf(field))).size > 1).flat(), stored);

  const storedNames = new Set(variants.values().map(({ field }) => field.name));
  const given = new Set(reserved.map(fold));
  const columns = slots.flatMap(mergeSlot).map(({ variants: own, field }) => {
    const isTaken = (name: string): boolean => given.has(fold(name)) || (name !== field.name && storedNames.has(name));
    const name = unusedName(field.name, isTaken, (n) => `${field.name}#${n}`);
    given.add(fold(name));
    const nullable = sum(own, ({ schemas }) => schemas) < distinct.size || own.some((each) => each.field.nullable);
    return { field: { ...field, nullable }, name, encoder: own[0]?.encoder, variants: own.map(({ id }) => id) };
  });
  return new Schema(columns);
}

export class Schema {
  readonly columns: readonly UnitedColumn[];
  readonly #places = new WeakMap<readonly Field[], (number | undefined)[]>();

  constructor(columns: readonly UnitedColumn[]) {
    this.columns = columns;
  }

  get fields(): Field[] {
    return this.columns.map(({ field, name }) => ({ ...field, name }));
  }

  /** Where each column is among a piece's fields. Undefined for one that it has no values of. */
  placesIn(fields: readonly Field[]): (number | undefined)[] {
    let places = this.#places.get(fields);
    if (!places) {
      const present = new Map(idsOf(fields).map((id, index) => [id, index]));
      places = this.columns.map(({ variants }) => present.get(variants.find((id) => present.has(id)) ?? ''));
      this.#places.set(fields, places);
    }
    return places;
  }

  /** Those of a piece's fields whose values must be converted. */
  toConvert(fields: readonly Field[]): Field[] {
    return this.placesIn(fields).flatMap((place, index) => {
      const [own, wanted] = [fields[place ?? -1], this.columns[index]];
      return own && wanted && wanted.variants.length > 1 && storageOf(own) !== storageOf(wanted.field) ? own : [];
    });
  }

  /** The rows with exactly these columns. `fields` are those of the piece that they came from. */
  conform(table: Table, fields: readonly Field[]): Table {
    const [places, converting] = [this.placesIn(fields), new Set(this.toConvert(fields))];
    const children = this.columns.map(({ field }, index): Column<unknown> => {
      const place = places[index] ?? -1;
      const [own, column] = [fields[place], table.children[place]];
      if (!own || !column || column.nullCount === column.length) return columnOf(field.type, [], table.numRows);
      if (!converting.has(own)) return column;
      const convert = converterOf(own, field);
      const values = Array.from(column as Iterable<unknown>, (value) => (value === null ? null : convert(value)));
      return columnOf(field.type, values, table.numRows);
    });
    // flechette finds a column's dictionary by the identity of its type.
    const typed = this.fields.map((field, index) =>
      hasDictionary(field.type) ? { ...field, type: children[index]?.type ?? field.type } : field,
    );
    return new Table({ fields: typed }, children);
  }
}

function converterOf(from: Field, to: Field): (value: unknown) => unknown {
  const wide = WIDE_TYPES.find(({ type }) => typeKey(type) === typeKey(to.type));
  return wide
    ? (value) => wide.convert(value as bigint | number)
    : (value) => cellJson(cellOf(value, { field: from, isJson: false }));
}

/** Equal for fields with the same name, metadata and type. Datasets store a digest of it, so it must never change. */
export const fieldKey = (field: Field, occurrence = 0): string => identityOf(field, occurrence) + typeKey(field.type);

const identityOf = (field: Field, occurrence = 0): string =>
  JSON.stringify([field.name, occurrence]) + JSON.stringify(sortedEntries(metadataOf(field)));

/** Writers name a list's item differently, and number dictionaries as they please. Neither changes the type. */
function typeKey(type: DataType): string {
  if (type.typeId === Type.List) return `list<${typeKey(type.children[0].type)},${type.children[0].nullable}>`;
  return JSON.stringify(type.typeId === Type.Dictionary ? { ...type, id: 0 } : type);
}

const storageOf = (field: Field): string => (isJsonColumn(field) ? 'json' : typeKey(field.type));

/** Returns a function that says how often it has been given a name before. */
function counter(): (name: string) => number {
  const counts = new Map<string, number>();
  return (name) => (counts.set(name, (counts.get(name) ?? 0) + 1).get(name) ?? 1) - 1;
}

const knownIds = new WeakMap<readonly Field[], string[]>();

function idsOf(fields: readonly Field[]): string[] {
  const occurrenceOf = counter();
  const ids = knownIds.get(fields) ?? fields.map((field) => fieldKey(field, occurrenceOf(field.name)));
  knownIds.set(fields, ids);
  return ids;
}

function addVariants(variants: Map<string, Variant>, fields: readonly Field[], encoder: Encoder | undefined): void {
  const [ids, occurrenceOf] = [idsOf(fields), counter()];
  fields.forEach((field, index) => {
    const [id = '', key] = [ids[index], encoder?.keyOf?.(field)];
    const slot = JSON.stringify([key ?? field.name, occurrenceOf(key ?? field.name)]);
    const fits = isNumeric(field.type) ? WIDE_TYPES : [];
    const fresh = { id, field, encoder, slot, isKey: key !== undefined, schemas: 0, hasValues: false, fits };
    const variant = getOrAdd(variants, id, () => fresh);
    variant.schemas++;
    if (field.nullable) variant.field = field;
  });
}

/** Reads on only while that can still change something. */
function inspect(variants: readonly Variant[], stored: readonly StoredSchema[]): void {
  const contested = new Map(variants.map((variant) => [variant.id, variant]));
  for (const { fields, read } of contested.size > 0 ? stored : []) {
    const open = idsOf(fields).flatMap((id, index) => {
      const variant = contested.get(id);
      const isOpen = variant && (!variant.hasValues || (variant.field.type.typeId === Type.Int && variant.fits.length));
      return isOpen ? { variant, index } : [];
    });
    for (const table of open.length > 0 ? read(open.map(({ index }) => index)) : [])
      open.forEach(({ variant }, place) => takeValues(variant, table.getChildAt(place)));
  }
}

function takeValues(variant: Variant, column: Column<unknown>): void {
  variant.hasValues ||= column.nullCount < column.length;
  if (variant.field.type.typeId === Type.Float) variant.fits = variant.fits.filter((wide) => wide.holds(0.5));
  if (variant.field.type.typeId !== Type.Int) return;
  for (const value of column as Iterable<bigint | number | null>) {
    const isPlain = value === null || (value >= 0 && value <= Number.MAX_SAFE_INTEGER);
    if (!isPlain) variant.fits = variant.fits.filter((wide) => wide.holds(BigInt(value)));
  }
}

function mergeSlot(variants: Variant[]): Merged[] {
  const filled = variants.filter(({ hasValues }) => hasValues);
  if (variants.every(({ isKey }) => isKey)) return [mergeKey(filled.length > 0 ? filled : variants)];
  // A variant that is null throughout has no type of its own to keep.
  const isSpare = ({ hasValues, field }: Variant): boolean =>
    !hasValues && filled.some((other) => identityOf(other.field) === identityOf(field) || metadataOf(field).size === 0);
  const standing = variants.filter((variant) => !isSpare(variant));
  return [...Map.groupBy(standing, ({ field }) => identityOf(field)).values()].flatMap((alike) => {
    const numeric = widened(alike.filter(({ field }) => isNumeric(field.type)));
    const others = alike.filter((variant) => !numeric?.variants.includes(variant));
    return [...(numeric ? [numeric] : []), ...others.map((variant) => ({ variants: [variant], field: variant.field }))];
  });
}

function mergeKey(variants: Variant[]): Merged {
  const { field } = variants.reduce((first) => first);
  const isAlike = variants.every((variant) => storageOf(variant.field) === storageOf(field));
  return (isAlike ? undefined : widened(variants)) ?? { variants, field: isAlike ? field : asJsonColumn(field) };
}

/** Undefined unless there are several, and one type holds all their values. */
function widened(variants: Variant[]): Merged | undefined {
  const [first, second] = variants;
  const wide = WIDE_TYPES.find((each) => variants.every(({ fits }) => fits.includes(each)));
  return first && second && wide && { variants, field: { ...first.field, type: wide.type } };
}
