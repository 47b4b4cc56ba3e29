// Unites the columns of a table's files. Where no type holds a column of them all, the rows go by way of JSON.

import { isDeepStrictEqual } from 'node:util';
import { type DataType, type Field, TimeUnit, Type } from '@uwdata/flechette';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { literal } from '../../common/sql-text.ts';
import { someType } from '../../parquet/columns.ts';
import { convertedTo } from './csv-values.ts';
import { MOST_DIGITS } from './duck.ts';
import type { Column } from './row-file.ts';
import { smallestUnit } from '../../common/units.ts';

/** The first of these that holds every file's type is the column's. */
const WIDER_TYPES = {
  SMALLINT: /^(U?TINYINT|SMALLINT)$/,
  INTEGER: /^(U?(TINYINT|SMALLINT)|INTEGER)$/,
  BIGINT: /^(U?(TINYINT|SMALLINT|INTEGER)|BIGINT|small)$/,
  UBIGINT: /^U(TINYINT|SMALLINT|INTEGER|BIGINT)$/,
  FLOAT: /^(FLOAT|U?(TINYINT|SMALLINT))$/,
  DOUBLE: /^(FLOAT|DOUBLE|U?(TINYINT|SMALLINT|INTEGER)|small)$/,
  TIME_NS: /^TIME(_NS)?$/,
};
/** By Arrow's number for the unit. Parquet has no seconds. */
const TIMESTAMPS = ['TIMESTAMP_MS', 'TIMESTAMP_MS', 'TIMESTAMP', 'TIMESTAMP_NS'];

export interface TableColumns {
  /** Undefined where each row is one JSON object. */
  united: Column[] | undefined;
  /** For each file, its own columns in the table's order, or else its rows as objects. */
  files: ((Column | undefined)[] | string)[];
  /** For each file, those that may have misfits. */
  checked: Column[][];
}

export function uniteColumns(given: readonly (Column[] | string)[]): TableColumns {
  const all = given.flatMap((own) => (typeof own === 'string' ? [] : own));
  const [finest, smallest] = [finestUnits(all), smallestUnits(all)];
  const alike = (column: Column): Column => {
    const unit = smallest.get(column.name);
    return unit === undefined || column.isEmpty ? inUnit(column, finest.get(column.name)) : convertedTo(column, unit);
  };
  const files = given.map((own) => (typeof own === 'string' ? own : own.map(alike)));
  const typed = files.filter((own) => typeof own !== 'string');
  const uses = [...Map.groupBy(typed.flat(), ({ name }) => name).values()];
  const united = uses.flatMap((own) => unitedOf(own) ?? []);
  const checked = files.map((own) => (typeof own === 'string' ? [] : own.filter((each) => each.given !== undefined)));
  if (typed.length < files.length || united.length < uses.length)
    return { united: undefined, checked, files: files.map((own) => (typeof own === 'string' ? own : objectOf(own))) };
  const inOrder = (own: Column[]): (Column | undefined)[] => {
    const byName = new Map(own.map((column) => [column.name, column]));
    return united.map(({ name }) => byName.get(name));
  };
  return { united, checked, files: typed.map(inOrder) };
}

/** For the columns whose cells have `900 ms` in one file and `1.2 s` in another. */
function smallestUnits(columns: readonly Column[]): Map<string, string> {
  const filled = columns.filter(({ isEmpty }) => !isEmpty);
  return new Map(
    [...Map.groupBy(filled, ({ name }) => name)].flatMap(([name, uses]) => {
      const units = [...new Set(uses.map(({ unit = '' }) => unit))];
      const unit = units.length > 1 && uses.every(({ member }) => member) ? smallestUnit(units) : undefined;
      return unit === undefined ? [] : [[name, unit] as const];
    }),
  );
}

/** The decimal type that holds all of these, if there is one. */
function widerDecimal(types: readonly string[]): string | undefined {
  const sizes = [...new Set(types)].map((type) => /^DECIMAL\((\d+),(\d+)\)$/.exec(type) ?? []);
  const scale = Math.max(...sizes.map(([, , own]) => Number(own)));
  const digits = scale + Math.max(...sizes.map(([, all, own]) => Number(all) - Number(own)));
  return digits <= MOST_DIGITS ? `DECIMAL(${digits},${scale})` : undefined;
}

type Timed = Extract<DataType, { typeId: typeof Type.Timestamp | typeof Type.Duration }>;

const isTimed = (type: DataType | undefined): type is Timed =>
  type?.typeId === Type.Timestamp || type?.typeId === Type.Duration;

function finestUnits(columns: readonly Column[]): Map<string, Timed['unit']> {
  const finest = new Map<string, Timed['unit']>();
  for (const [name, uses] of Map.groupBy(columns, (column) => column.name)) {
    const types = uses.flatMap(({ field, isEmpty }) => (field && !isEmpty ? field.type : []));
    const inner = types.filter((type) => !isTimed(type)).map(durationUnitsIn);
    if (inner.some((units) => !isDeepStrictEqual(units, inner[0])) || hasOtherUnits(uses)) {
      const advice = `Import them as separate streams, or keep it as text${hint({ field: 'text' })}`;
      throw new CambiumError('conflict', `The files give the column ${name} different units. ${advice}.`);
    }
    for (const { unit } of types.filter(isTimed)) if (unit >= (finest.get(name) ?? unit)) finest.set(name, unit);
  }
  return finest;
}

function durationUnitsIn(type: DataType): number[] {
  const units: number[] = [];
  someType(type, (each) => each.typeId === Type.Duration && units.push(each.unit) < 0);
  return units;
}

/** A cell that has its unit in it can stay as text instead. */
const hasOtherUnits = (uses: readonly Column[]): boolean =>
  new Set(uses.flatMap(({ unit, field }) => (field && unit !== undefined ? unit : []))).size > 1;

/** DuckDB reads a duration as a bare count, and a timestamp in milliseconds as one in microseconds. */
function inUnit(column: Column, finest: Timed['unit'] | undefined): Column {
  const { field, value } = column;
  if (!field || !isTimed(field.type) || finest === undefined) return column;
  if (field.type.typeId === Type.Duration) {
    const scaled: Field = { ...field, type: { ...field.type, unit: finest } };
    return { ...column, field: scaled, value: `${value} * ${1000 ** (finest - field.type.unit)}` };
  }
  const unit = finest === TimeUnit.SECOND ? TimeUnit.MILLISECOND : finest;
  const [type = '', exact] = [TIMESTAMPS[unit], column.type.endsWith('_NS') ? 'TIMESTAMP_NS' : 'TIMESTAMP'];
  const cast = `${value}::${exact}::${type}`;
  return { ...column, type, value: cast, member: value, field: { ...field, type: { ...field.type, unit } } };
}

function unitedOf(uses: readonly Column[]): Column | undefined {
  const filled = uses.filter(({ isEmpty }) => !isEmpty);
  const first = filled[0] ?? uses.find(({ type }) => type === 'VARCHAR') ?? uses[0];
  const natureOf = ({ unit, field }: Column): string =>
    JSON.stringify([
      unit,
      isTimed(field?.type) && [field.type.typeId, 'timezone' in field.type && !!field.type.timezone],
    ]);
  if (!first || filled.some((each) => natureOf(each) !== natureOf(first))) return undefined;
  const types = filled.map(({ type, isSmall }) => (isSmall ? 'small' : type));
  const type = filled.every((each) => each.type === first.type)
    ? first.type
    : (Object.entries(WIDER_TYPES).find(([, narrower]) => types.every((each) => narrower.test(each)))?.[0] ??
      widerDecimal(types));
  const [isUnnamed, dropsDigits] = [uses.every((each) => each.isUnnamed), uses.some((each) => each.dropsDigits)];
  return type === undefined ? undefined : { ...first, type, isUnnamed, dropsDigits };
}

function objectOf(columns: readonly Column[]): string {
  const kept = columns.filter(({ isUnnamed, isEmpty }) => !(isUnnamed && isEmpty));
  return `json_object(${kept.map(({ name, value, member }) => `${literal(name)}, ${member ?? value}`).join()})::VARCHAR`;
}
