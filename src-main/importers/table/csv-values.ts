// CSV has only text. Examples of a column's values give its type, and the SQL that reads a cell as that type gives null for
// one that does not fit, which then becomes an example too.

import { literal } from '../../common/sql-text.ts';
import type { DecimalMark } from '../../contract/imports.ts';
import { exactNumber } from '../../encoders/json/values.ts';
import type { Column } from './row-file.ts';
import { smallestUnit, UNITS } from '../../common/units.ts';

const TRUE = ['true', 'wahr', 'vrai', 'verdadero', 'vero', 'waar'];
const FALSE = ['false', 'falsch', 'faux', 'falso', 'onwaar'];

// These patterns serve JavaScript and DuckDB alike.
/** These stand for no value in any column. */
const NO_VALUE = String.raw`#?n/a|[\[<](?:n/?a|not [a-z]+|unknown error|insufficient permissions|null|none|nil)[\]>]`;
/** Among numbers or booleans, so do these. Elsewhere NA may be North America. */
const MARKER = String.raw`${NO_VALUE}|[\[<][a-z]+(?: [a-z]+)+[\]>]|nat?|n\.a\.|-?nan|null|none|nil|undefined|\\n|-+|–|—|\?|#[a-z/0]+[!?]|`;
const INFINITE = '[+-]?(?:inf|infinity|∞)';
const SPACES = ' \t\xa0\u202f';
const [WIDE, NARROW] = ['０１２３４５６７８９．，－\u2212\u3000', '0123456789.,-- '];

/** A leading zero marks a code, such as 007. */
function numberWith(mark: DecimalMark): string {
  const whole = `0|[1-9]\\d*|[1-9]\\d{0,2}(?:[${mark === '.' ? ',' : '.'}'’ \xa0\u202f]\\d{3})+`;
  return `-?(?:(?:${whole})(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:[eE][+-]?\\d+)?`;
}

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, 'i');
const [IS_MARKER, IS_INFINITE] = [whole(MARKER), whole(INFINITE)];
const quantityWith = (mark: DecimalMark): RegExp =>
  new RegExp(`^(?:\\+(?!-))?(${numberWith(mark)})([${SPACES}]?)([^\\d\\s.,'’]\\S*(?: \\S+)?)?$`);
const QUANTITIES = { '.': quantityWith('.'), ',': quantityWith(',') };
/** As many significant digits as any program prints for a double. */
const DOUBLE_DIGITS = 17;
const TOO_LONG = String.raw`(?:-?\d{16}.*|[^e]*[1-9](?:\.?\d){${DOUBLE_DIGITS}}.*|.*e[+-]?\d{3,})`;
const PLAIN = { '.': /^-?(0|[1-9]\d*)(\.\d+)?$/, ',': /^-?(0|[1-9]\d*)(,\d+)?$/ };

export const isMarker = (cell: string): boolean => IS_MARKER.test(cell.trim());
export const looksLikeNumber = (cell: string): boolean => Boolean(quantityOf(cell, '.') ?? quantityOf(cell, ','));

/** `numeral` is as JavaScript would write it, with the digits that were typed. */
export function quantityOf(cell: string, mark: DecimalMark): { numeral: string; unit: string } | undefined {
  const narrow = cell.replace(/[^\0-\x7f]/g, (character) => NARROW[WIDE.indexOf(character)] ?? character);
  const [, number, space, unit = ''] = QUANTITIES[mark].exec(narrow.trim()) ?? [];
  // 3B is a seat, and 4K a screen.
  if (number === undefined || (unit !== '' && (!UNITS.has(unit) || (!space && /^[A-Kb]$/.test(unit)))))
    return undefined;
  const numeral = number.replace(new RegExp(`[^-+\\deE${mark}]`, 'g'), '').replace(',', '.');
  return { numeral: numeral.replace(/^(-?)\./, '$10.').replace(/\.(?!\d)/, '.0'), unit };
}

const isTrue = (cell: string): boolean => TRUE.includes(cell.trim().toLowerCase());
const isFalse = (cell: string): boolean => FALSE.includes(cell.trim().toLowerCase());
const matches = (text: string, pattern: string): string => `regexp_full_match(${text}, ${literal(pattern)}, 'i')`;
const trimmed = (cell: string): string => `trim(${cell}, ${literal(SPACES)})`;

/** Whether some text in SQL stands for no value. */
export const isMarkerSql = (text: string): string => matches(trimmed(text), MARKER);

export function textColumn(name: string, cell: string): Column {
  const mayBeMarker = `contains(${cell}, '/') OR suffix(${cell}, ']') OR suffix(${cell}, '>')`;
  const value = `CASE WHEN NOT (${mayBeMarker}) THEN ${cell} WHEN NOT ${matches(trimmed(cell), NO_VALUE)} THEN ${cell} END`;
  return { name, value, type: 'VARCHAR' };
}

/** `cell` is the column in SQL. While the decimal mark is in doubt, a value that would settle it does not fit. */
export function columnOf(
  name: string,
  cell: string,
  examples: readonly string[],
  { mark, isInDoubt }: { mark: DecimalMark; isInDoubt: boolean },
  statedUnit: string | undefined,
): Column {
  const among = (some: readonly string[]): string =>
    some.length > 0 ? `${cell} IN (${[...new Set(some)].map(literal).join()})` : 'false';
  const values = examples.filter((example) => !isMarker(example));
  if (values.length === 0) {
    const value = `CASE WHEN ${cell} IS NULL OR ${trimmed(cell)} = '' THEN NULL
      WHEN ${isMarkerSql(cell)} THEN ${textColumn(name, cell).value} END`;
    return { name, value, type: 'VARCHAR', given: cell, isEmpty: true, unit: statedUnit };
  }
  if (values.every((value) => isTrue(value) || isFalse(value))) {
    const spelled = (words: string[]): string => `lower(${trimmed(cell)}) IN (${words.map(literal).join()})`;
    const value = `CASE WHEN ${among(values.filter(isTrue))} THEN true WHEN ${among(values.filter(isFalse))} THEN false
      WHEN ${spelled(TRUE)} THEN true WHEN ${spelled(FALSE)} THEN false END`;
    return { name, value, type: 'BOOLEAN', given: cell };
  }
  const numbers = numbersColumn(name, cell, values, mark, statedUnit);
  if (!numbers) return textColumn(name, cell);
  const isNoProof = matches(trimmed(cell), `[^.,]*|-?[1-9]\\d{0,2}[.,]\\d{3}[^\\d.,]*`);
  return {
    ...numbers,
    given: cell,
    value: isInDoubt ? `CASE WHEN ${isNoProof} THEN ${numbers.value} END` : numbers.value,
  };
}

const WHOLE_TYPES = [
  { type: 'BIGINT', isSmall: true, holds: (value: bigint) => String(value).length <= 15 },
  { type: 'BIGINT', isSmall: false, holds: (value: bigint) => BigInt.asIntN(64, value) === value },
  { type: 'UBIGINT', isSmall: false, holds: (value: bigint) => BigInt.asUintN(64, value) === value },
];

/** Undefined unless one type holds every value exactly. Its SQL has only the slow steps that some example needs. */
function numbersColumn(
  name: string,
  cell: string,
  values: readonly string[],
  mark: DecimalMark,
  statedUnit: string | undefined,
): Column | undefined {
  const finite = values.filter((value) => !IS_INFINITE.test(value.trim()));
  const quantities = finite.flatMap((value) => quantityOf(value, mark) ?? []);
  const numbers = quantities.flatMap(({ numeral }) => exactNumber(numeral) ?? []);
  const suffixes = [...new Set(quantities.map(({ unit }) => unit))];
  const units = suffixes.filter(Boolean);
  const unit = units.length > 0 ? smallestUnit(units) : statedUnit;
  const bare = quantities.filter((each) => each.unit === '' && Number(each.numeral) !== 0).length;
  // Beside 999, the K of 1.2 K is more likely a thousand than a unit. A few cells give no unit to all the rest.
  const isOwn = statedUnit === undefined ? unit !== 'K' && 2 * bare <= quantities.length : unit === statedUnit;
  const mayBeBare = units.length === 0 || (units.length === 1 && isOwn);
  if (numbers.length < finite.length || (units.length > 1 && unit === undefined) || (bare > 0 && !mayBeBare))
    return undefined;
  // A plus before whole numbers alone marks a code, such as a telephone number.
  const hasPlus = finite.some((value) => value.trim().startsWith('+'));
  if (hasPlus && unit === undefined && !quantities.some(({ numeral }) => /^-|\./.test(numeral))) return undefined;

  const integers = numbers.filter((number) => typeof number === 'bigint');
  const isWhole = integers.length === values.length && units.length < 2;
  const wide = isWhole ? WHOLE_TYPES.find(({ holds }) => integers.every(holds)) : undefined;
  if (!wide && integers.some((integer) => BigInt(Number(integer)) !== integer)) return undefined;
  // Examples that are long, and exact all the same, show that the program prints its doubles so.
  const isLong = quantities.some(({ numeral }) => new RegExp(`^${TOO_LONG}$`, 'i').test(numeral));
  const read = (text: string, suffix: string): string => {
    if (wide) return integerSql(text, wide);
    const value = scaledSql(text, units.length > 1 ? suffix : '', units.length > 1 ? (unit ?? '') : '');
    return isLong ? value : `CASE WHEN NOT ${matches(text, TOO_LONG)} THEN ${value} END`;
  };

  const plain = mark === '.' ? cell : `CASE WHEN NOT contains(${cell}, '.') THEN replace(${cell}, ',', '.') END`;
  const isPlain = (value: string): boolean =>
    PLAIN[mark].test(value) &&
    (value.length <= 15 || value.includes(mark)) &&
    value.replace(/^[-0.,]+/, '').length <= DOUBLE_DIGITS + 1;
  const readings = [
    ...(units.length > 0 ? [] : [wide ? integerSql(cell, wide) : plainDoubleSql(plain)]),
    ...(finite.every(isPlain) && !isLong
      ? []
      : suffixes.map((suffix) => read(numeralSql(cell, mark, suffix, hasPlus), suffix))),
    ...(finite.length === values.length
      ? []
      : [`CASE WHEN ${matches(trimmed(cell), INFINITE)} THEN if(contains(${cell}, '-'), '-inf', 'inf')::DOUBLE END`]),
  ];
  return {
    name,
    unit,
    value: `coalesce(${readings.join()})`,
    type: wide?.type ?? 'DOUBLE',
    isSmall: wide?.isSmall,
    member: units.length > 0 ? cell : undefined,
    dropsDigits: quantities.some(({ numeral }) => /\.\d+0$/.test(numeral)),
  };
}

/** The number in a cell that has this unit, without its separators. Empty if the cell is anything else. */
function numeralSql(cell: string, mark: DecimalMark, unit: string, hasPlus: boolean): string {
  const narrow = trimmed(`translate(${cell}, '${WIDE}', '${NARROW}')`);
  const pattern = literal(`^${hasPlus ? '\\+?' : ''}(${numberWith(mark)})${unit && `[${SPACES}]?${unit}`}$`);
  return `replace(regexp_replace(regexp_extract(${narrow}, ${pattern}, 1), '[^-+\\deE${mark}]', '', 'g'), ',', '.')`;
}

/** A cast alone would round a fraction, and drop a leading zero. */
const integerSql = (text: string, { type, isSmall }: (typeof WHOLE_TYPES)[number]): string =>
  `CASE WHEN TRY_CAST(${text} AS ${type})::VARCHAR = ${text} ${isSmall ? `AND strlen(${text}) <= 15` : ''} THEN ${text}::${type} END`;

const plainDoubleSql = (text: string): string =>
  `CASE WHEN ${text} >= '-' AND ${text} < ':' AND ${text} NOT BETWEEN '00' AND '0:' AND (strlen(${text}) <= 15
     OR contains(${text}, '.') AND strlen(ltrim(${text}, '-0.')) <= ${DOUBLE_DIGITS + 1}) THEN TRY_CAST(${text} AS DOUBLE) END`;

/** The column in another unit of the same thing. Scaling its text is exact, where that has no exponent. */
export function convertedTo(column: Column, unit: string): Column {
  const { value, unit: own = '' } = column;
  const [exact, factor] = [scaledSql(`${value}::VARCHAR`, own, unit), scaledSql("'1'", own, unit)];
  return { ...column, unit, type: 'DOUBLE', isSmall: false, value: `coalesce(${exact}, ${value} * ${factor})` };
}

/** A bare number among several units can only be zero. */
function scaledSql(text: string, unit: string, wanted: string): string {
  const [from, to] = [UNITS.get(unit), UNITS.get(wanted)];
  if (unit === wanted) return `TRY_CAST(${text} AS DOUBLE)`;
  if (!from || !to) return `CASE WHEN TRY_CAST(${text} AS DOUBLE) = 0 THEN 0 END`;
  return `TRY_CAST(${text} || 'e${from.power - to.power}' AS DOUBLE) * ${from.factor} / ${to.factor}`;
}
