// CSV has only text. A column is numbers or booleans only if all its values are.

import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { DECIMAL_MARKS, type DecimalMark } from '../../contract/imports.ts';

const BOOLEANS = new Map([
  ...['true', 'wahr', 'vrai', 'verdadero', 'vero', 'waar'].map((word) => [word, 'true'] as const),
  ...['false', 'falsch', 'faux', 'falso', 'onwaar'].map((word) => [word, 'false'] as const),
]);

/** Among numbers or booleans, these stand for no value. */
const ABSENT = /^(|na|n\/a|#n\/a|nan|null|none|\\n)$/i;
const INFINITE = /^[+-]?inf(inity)?$/i;

/** A leading zero or plus marks a code, such as 007 or a telephone number. */
const INTEGER = /^-?(?:0|[1-9]\d*)$/;
const PLAIN_FRACTION = /^-?(?:0|[1-9]\d*)\.\d+$/;
const numberWith = (mark: string, group: string): RegExp =>
  new RegExp(
    String.raw`^(-?)(?=[${mark}]?\d)(0|[1-9]\d*|[1-9]\d{0,2}(?:[${group}'’ \xa0\u202f]\d{3})+)?(?:[${mark}](\d*))?(e[+-]?\d+)?$`,
    'i',
  );
const NUMBERS: Record<DecimalMark, RegExp> = { '.': numberWith('.', ','), ',': numberWith(',', '.') };

interface Reading {
  fits: boolean;
  hasFraction: boolean;
  /** A value that is a number only with this mark. */
  isProven: boolean;
}

export class CsvColumn {
  isEmpty = true;
  /** Whether its values count the rows from 0 or 1, as the index that pandas and R write does. */
  isCounter = true;
  /** A value, such as 1,234, that each mark makes another number of. */
  doubtful: string | undefined;
  /** The first number with a mark. */
  example: string | undefined;
  /** The first that is no number, and how many numbers came before it. */
  firstText: { value: string; line: number; numbers: number } | undefined;
  readonly #readings: Record<DecimalMark, Reading> = {
    '.': { fits: true, hasFraction: false, isProven: false },
    ',': { fits: true, hasFraction: false, isProven: false },
  };
  #isBoolean = true;
  #numbers = 0;
  #next: number | undefined;

  add(cell: string, line: number): void {
    if (this.isCounter) {
      this.#next ??= cell === '1' ? 1 : 0;
      this.isCounter = cell === String(this.#next++);
    }
    if (this.firstText && !this.#isBoolean) return;
    const value = cell.trim();
    this.isEmpty &&= value === '';
    const isInteger = INTEGER.test(value);
    if (!isInteger && ABSENT.test(value)) return;
    this.#isBoolean &&= BOOLEANS.has(value.toLowerCase());
    if (isInteger || INFINITE.test(value) || this.#takeNumber(value)) this.#numbers++;
    else this.firstText ??= { value, line, numbers: this.#numbers };
  }

  fits(mark: DecimalMark): boolean {
    return this.#numbers > 0 && this.#readings[mark].fits;
  }

  proves(mark: DecimalMark): boolean {
    return this.fits(mark) && this.#readings[mark].isProven;
  }

  /** Returns a function that gives a cell as JSON in which infinities are bare, or nothing for null. */
  converter(mark: DecimalMark): (cell: string) => string | undefined {
    const text = (cell: string): string | undefined => (cell === '' ? undefined : JSON.stringify(cell));
    if (this.#isBoolean && this.firstText) return (cell) => BOOLEANS.get(cell.trim().toLowerCase());
    if (!this.fits(mark)) return text;
    // Every segment should have the column as floats, even one in which all are whole.
    const point = this.#readings[mark].hasFraction ? '.0' : '';
    return (cell) => {
      if (INTEGER.test(cell)) return cell + point;
      if (mark === '.' && PLAIN_FRACTION.test(cell)) return cell;
      const [match, sign = '', whole = '0', fraction, exponent = ''] = NUMBERS[mark].exec(cell.trim()) ?? [];
      if (match === undefined)
        return INFINITE.test(cell.trim()) ? `${cell.includes('-') ? '-' : ''}Infinity` : undefined;
      return `${sign}${whole.replace(/\D/g, '')}${fraction ? `.${fraction}` : point}${exponent}`;
    };
  }

  #takeNumber(value: string): boolean {
    const { '.': point, ',': comma } = this.#readings;
    const [withPoint, withComma] = [point.fits && NUMBERS['.'].exec(value), comma.fits && NUMBERS[','].exec(value)];
    for (const [reading, match, other] of [
      [point, withPoint, withComma],
      [comma, withComma, withPoint],
    ] as const) {
      reading.fits = Boolean(match);
      if (!match) continue;
      reading.hasFraction ||= (match[3] ?? match[4]) !== undefined;
      reading.isProven ||= !other && match[3] !== undefined;
    }
    if (withPoint && withComma && /[.,]/.test(value)) this.doubtful ??= value;
    if (this.example === undefined && /[.,]/.test(value)) this.example = value;
    return point.fits || comma.fits;
  }
}

/** A file's own numbers decide, or else those of the other files. */
export function decimalMarkOf(
  path: string,
  separator: string,
  own: readonly CsvColumn[],
  profiled: ReadonlyMap<string, readonly CsvColumn[]>,
): DecimalMark {
  const provenBy = (columns: Iterable<CsvColumn>): DecimalMark | undefined => {
    const all = [...columns];
    return DECIMAL_MARKS.find((mark) => all.some((column) => column.proves(mark)));
  };
  const ask = (value: string): never => {
    const cause = `In ${basename(path)}, the mark in ${value} may or may not be for decimals`;
    throw new CambiumError('usage', `${cause}. Say what marks decimals${hint({ field: 'decimal', value: '. or ,' })}.`);
  };
  const doubtful = own.find((column) => column.doubtful && DECIMAL_MARKS.every((mark) => column.fits(mark)))?.doubtful;
  const proven =
    provenBy(own) ?? (doubtful === undefined ? '.' : provenBy(profiled.values().flatMap((columns) => columns)));
  // Where commas separate the cells, a quoted "0,1" is as likely a list.
  if (proven === ',' && separator === ',')
    return ask(own.find((column) => column.proves(','))?.example ?? doubtful ?? '');
  // Semicolons separate cells where the comma is taken for decimals.
  const usual = separator === ';' ? ',' : '.';
  return proven ?? (doubtful?.split(usual).length === 2 ? usual : ask(doubtful ?? ''));
}
