// One schema for files whose columns come and go. Two fields are one column only when name and metadata agree.
// Where only the type differs, it is widened if no value suffers; otherwise the column is kept twice.

import { type Column, type DataType, type Field, Table, Type } from '@uwdata/flechette';
import { getOrAdd, sortedEntries, sum } from '../common/collections.ts';
import { unusedName } from '../common/words.ts';
import { columnOf, hasDictionary, metadataOf } from './columns.ts';
import { isNumeric, WIDE_TYPES, type WideType } from './widening.ts';

/** One combination of name, metadata and type. */
interface Variant {
  key: string;
  /** The name, and which of a schema's equally named fields this is. */
  slot: string;
  identity: string;
  field: Field;
  schemas: number;
  hasValues: boolean;
  fits: readonly WideType[];
}

export interface UnitedColumn {
  /** Under its stored name. */
  field: Field;
  /** The stored name, or `name#2` and so on where an earlier column has that. */
  name: string;
  variants: readonly string[];
  widened: WideType | undefined;
}

export class ColumnUnion {
  readonly #variants = new Map<string, Variant>();
  #schemas = 0;

  addSchema(fields: readonly Field[]): void {
    this.#schemas++;
    for (const described of describe(fields)) {
      const fits = isNumeric(described.field.type) ? WIDE_TYPES : [];
      const variant = getOrAdd(this.#variants, described.key, () => ({
        ...described,
        schemas: 0,
        hasValues: false,
        fits,
      }));
      variant.schemas++;
      if (described.field.nullable) variant.field = described.field;
    }
  }

  /** `readAll` yields every row. It is called only when some column has several types, to see which one holds them. */
  resolve(readAll: () => Iterable<Table>): UnitedColumn[] {
    const slots = [...Map.groupBy(this.#variants.values(), ({ slot }) => slot).values()];
    const contested = slots.filter((variants) => new Set(variants.map(({ field }) => typeKey(field.type))).size > 1);
    if (contested.length > 0) inspect(contested.flat(), readAll());

    const storedNames = new Set(this.#variants.values().map(({ field }) => field.name));
    const given = new Set<string>();
    return slots.flatMap(mergeSlot).map(({ variants, field, widened }) => {
      const isTaken = (name: string): boolean => given.has(name) || (name !== field.name && storedNames.has(name));
      const name = unusedName(field.name, isTaken, (n) => `${field.name}#${n}`);
      given.add(name);
      const isEverywhere = sum(variants, ({ schemas }) => schemas) === this.#schemas;
      const nullable = !isEverywhere || variants.some((variant) => variant.field.nullable);
      return { field: { ...field, nullable }, name, variants: variants.map(({ key }) => key), widened };
    });
  }
}

function locate(fields: readonly Field[], columns: readonly UnitedColumn[]): (number | undefined)[] {
  const present = new Map(describe(fields).map(({ key }, index) => [key, index]));
  return columns.map(({ variants }) => variants.map((key) => present.get(key)).find((found) => found !== undefined));
}

/** A table with exactly `columns`: those that `table` lacks are null. */
export function conform(table: Table, columns: readonly UnitedColumn[]): Table {
  const places = locate(table.schema.fields, columns);
  const children = columns.map(({ field, widened }, index): Column<unknown> => {
    const place = places[index];
    const column = place === undefined ? undefined : table.getChildAt(place);
    if (!column || column.nullCount === column.length) return columnOf(field.type, [], table.numRows);
    if (!widened || typeKey(column.type) === typeKey(widened.type)) return column;
    const values = Array.from(column as Iterable<bigint | number | null>, (value) =>
      value === null ? null : widened.convert(value),
    );
    return columnOf(widened.type, values, table.numRows);
  });
  const fields = columns.map(({ field, name }, index) => {
    // flechette finds a column's dictionary by the identity of its type.
    const type = hasDictionary(field.type) ? (children[index]?.type ?? field.type) : field.type;
    return { ...field, name, type };
  });
  return new Table({ fields }, children);
}

/** Where each of `columns` is among `fields`. Undefined if one of them would have to be converted. */
export function placesIn(
  fields: readonly Field[],
  columns: readonly UnitedColumn[],
): (number | undefined)[] | undefined {
  const places = locate(fields, columns);
  const isAsWanted = ({ field }: UnitedColumn, index: number): boolean =>
    typeKey((fields[places[index] ?? -1] ?? field).type) === typeKey(field.type);
  return columns.every(isAsWanted) ? places : undefined;
}

/** Equal for fields with the same name, metadata and type. */
export const fieldKey = (field: Field): string => describe([field])[0]?.key ?? '';

function describe(fields: readonly Field[]): Pick<Variant, 'key' | 'slot' | 'identity' | 'field'>[] {
  const seen = new Map<string, number>();
  return fields.map((field) => {
    const occurrence = seen.get(field.name) ?? 0;
    seen.set(field.name, occurrence + 1);
    const slot = JSON.stringify([field.name, occurrence]);
    const identity = slot + JSON.stringify(sortedEntries(metadataOf(field)));
    return { key: identity + typeKey(field.type), slot, identity, field };
  });
}

/** Writers name a list's item differently, and number dictionaries as they please. Neither changes the type. */
function typeKey(type: DataType): string {
  if (type.typeId === Type.List) return `list<${typeKey(type.children[0].type)},${type.children[0].nullable}>`;
  return JSON.stringify(type.typeId === Type.Dictionary ? { ...type, id: 0 } : type);
}

function inspect(variants: readonly Variant[], tables: Iterable<Table>): void {
  const wanted = new Map(variants.map((variant) => [variant.key, variant]));
  for (const table of tables) {
    for (const [index, { key }] of describe(table.schema.fields).entries()) {
      const variant = wanted.get(key);
      if (!variant) continue;
      const column = table.getChildAt(index);
      variant.hasValues ||= column.nullCount < column.length;
      if (variant.field.type.typeId === Type.Float) {
        variant.fits = variant.fits.filter((wide) => wide.holds(0.5));
      } else if (variant.field.type.typeId === Type.Int) {
        const values = [...(column as Iterable<bigint | number | null>)].filter((value) => value !== null).map(BigInt);
        variant.fits = variant.fits.filter((wide) => values.every((value) => wide.holds(value)));
      }
    }
  }
}

interface Merged {
  variants: Variant[];
  field: Field;
  widened?: WideType;
}

function mergeSlot(variants: Variant[]): Merged[] {
  const filled = variants.filter(({ hasValues }) => hasValues);
  // A variant that is null throughout has no type of its own to keep.
  const hostOf = (variant: Variant): Variant | undefined =>
    variant.hasValues
      ? undefined
      : filled.find(({ identity }) => identity === variant.identity || metadataOf(variant.field).size === 0);

  const standing = variants.filter((variant) => !hostOf(variant));
  const merged = [...Map.groupBy(standing, ({ identity }) => identity).values()].flatMap(widen);
  for (const variant of variants) {
    const host = hostOf(variant);
    if (host) merged.find((column) => column.variants.includes(host))?.variants.push(variant);
  }
  return merged;
}

function widen(variants: Variant[]): Merged[] {
  const alone = (variant: Variant): Merged => ({ variants: [variant], field: variant.field });
  const numeric = variants.filter(({ field }) => isNumeric(field.type));
  const widened = WIDE_TYPES.find((wide) => numeric.every(({ fits }) => fits.includes(wide)));
  const [first] = numeric;
  if (!first || numeric.length < 2 || !widened) return variants.map(alone);
  const others = variants.filter((variant) => !numeric.includes(variant));
  return [{ variants: numeric, field: { ...first.field, type: widened.type }, widened }, ...others.map(alone)];
}
