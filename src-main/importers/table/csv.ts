import { basename } from 'node:path';
import { hint } from '../../common/hints.ts';
import { counted, formatCount, listed } from '../../common/words.ts';
import type { DecimalMark } from '../../contract/imports.ts';
import type { Importing } from '../importing.ts';
import { isBlank, type Layout, layoutOf } from './csv-layout.ts';
import { forEachRecord } from './csv-records.ts';
import { CsvColumn, decimalMarkOf } from './csv-values.ts';
import type { RowFile } from './row-file.ts';

/** With this many numbers before its first text, a column was probably meant to be numbers. */
const MANY_NUMBERS = 20;

/** `profiled` is shared by an import's files, since one may show what a mark in another means. */
export function csvFile(path: string, head: string, importing: Importing, profiled: Map<string, CsvColumn[]>): RowFile {
  const layout = layoutOf(head);
  const { columns, header, isPadded, titles } = layout;
  if (titles.length > 0) {
    const title = `${counted(titles.length, 'line')} above the header of ${basename(path)} will not be imported.`;
    importing.note(
      'info',
      'lines-skipped',
      title,
      `${listed(
        titles.map((line) => `"${line.slice(0, 80)}"`),
        3,
      )}.`,
    );
  }
  const least = header ? header.findLastIndex(Boolean) + 1 : columns.length;
  const isHeaderAgain = (cells: readonly string[]): boolean =>
    header?.every((name, index) => cells[index]?.trim() === name) ?? false;
  let profiles: CsvColumn[] = [];
  let toObject: ((cells: readonly string[]) => string) | undefined;

  return {
    path,
    format: 'csv',
    columns,
    sample: layout.sample.map((cells) => columns.map((_, index) => cells[index]?.trim() ?? null)),

    async read(wanted, visitor) {
      const places = wanted.map((name) => columns.indexOf(name));
      profiles = visitor.needsObjects ? [] : columns.map(() => new CsvColumn());
      await forEachRecord(path, layout, importing.choices.encoding, visitor, (given, line, bytes) => {
        if (isBlank(given) || isHeaderAgain(given)) return;
        const cells = isPadded ? given.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')) : given;
        if (cells.length < least || (cells.length > columns.length && !isBlank(cells.slice(columns.length)))) {
          visitor.refuse(line, `it has ${counted(cells.length, 'cell')}, and should have ${formatCount(least)}`);
          return;
        }
        const own = places.map((place) => (cells[place] ?? '') || null);
        if (!visitor.row(line, own, bytes, () => toObject?.(cells) ?? '')) return;
        profiles.forEach((profile, index) => profile.add(cells[index] ?? '', line));
      });
      profiled.set(path, profiles);
    },

    fixTypes(keyed) {
      const mark = importing.choices.decimal ?? decimalMarkOf(path, layout.separator, profiles, profiled);
      toObject = objectMaker(path, { ...layout, mark }, profiles, keyed, importing);
    },
  };
}

/** `keyed` names the columns that give a row its time and stream. */
function objectMaker(
  path: string,
  { columns, header, mark }: Layout & { mark: DecimalMark },
  profiles: readonly CsvColumn[],
  keyed: readonly string[],
  importing: Importing,
): (cells: readonly string[]) => string {
  if (mark === ',' && !importing.choices.decimal)
    importing.note(
      'info',
      'read-as',
      'Numbers are read with a decimal comma.',
      `A point separates thousands. If that is wrong, say what marks decimals${hint({ field: 'decimal' })}.`,
    );
  const members = profiles.flatMap((profile, index) => {
    const name = columns[index] ?? '';
    const isUnnamed = header?.[index] === '' && !keyed.includes(name);
    if (isUnnamed && index === 0 && profile.isCounter) {
      importing.note('info', 'read-as', 'The unnamed first column is left out.', 'It only counts the rows.');
      return [];
    }
    const { numbers = 0, line, value } = profile.firstText ?? {};
    if (numbers >= MANY_NUMBERS)
      importing.note(
        'warning',
        'read-as',
        `The column ${name} is kept as text.`,
        `Line ${line} of ${basename(path)} has "${value?.slice(0, 80)}" among its numbers.`,
      );
    return isUnnamed && profile.isEmpty
      ? []
      : { index, key: `${JSON.stringify(name)}:`, convert: profile.converter(mark) };
  });
  return (cells) => {
    let text = '';
    for (const { index, key, convert } of members) {
      const value = convert(cells[index] ?? '');
      if (value !== undefined) text += (text === '' ? '' : ',') + key + value;
    }
    return `{${text}}`;
  };
}
