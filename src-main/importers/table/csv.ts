import { basename } from 'node:path';
import Papa from 'papaparse';
import { CambiumError } from '../../common/errors.ts';
import { counted, formatCount, formatSize, listed } from '../../common/words.ts';
import { DECIMAL_MARKS, type DecimalMark } from '../../contract/imports.ts';
import { LIMITS } from '../../contract/limits.ts';
import { badInput, type Importing } from '../importing.ts';
import { isBlank, type Layout, layoutOf } from './csv-layout.ts';
import { CsvColumn } from './csv-values.ts';
import type { RowFile, Visitor } from './row-file.ts';
import { NOT_UTF8, utf8Chunks } from './text.ts';

/** With this many numbers before its first text, a column was probably meant to be numbers. */
const MANY_NUMBERS = 20;

export function csvFile(path: string, head: string, importing: Importing): RowFile {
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
  let toObject: ((cells: readonly string[]) => string) | undefined;

  return {
    path,
    format: 'csv',
    columns,
    sample: layout.sample.map((cells) => columns.map((_, index) => cells[index]?.trim() ?? null)),

    async read(wanted, visitor) {
      const places = wanted.map((name) => columns.indexOf(name));
      const profiles = toObject ? [] : columns.map(() => new CsvColumn());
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
      toObject ??= objectMaker(path, layout, profiles, wanted, importing);
    },
  };
}

async function forEachRecord(
  path: string,
  { separator, start }: Layout,
  encoding: string | undefined,
  visitor: Visitor,
  visit: (cells: string[], line: number, bytes: number) => void,
): Promise<void> {
  let [pending, line, records] = ['', 1, 0];
  const parse = (isEnd: boolean): void => {
    // A line's end may be split between two chunks.
    const text = pending.replace(isEnd ? /\r\n?/g : /\r\n|\r(?!$)/g, '\n');
    const parser = new Papa.Parser({ delimiter: separator, newline: '\n' });
    const { data, errors, meta } = parser.parse(text, 0, !isEnd) as Papa.ParseResult<string[]>;
    const misquoted = new Set(errors.map(({ row }) => row));
    const hasQuotes = text.includes('"');
    for (const [row, cells] of data.entries()) {
      const more = hasQuotes ? cells.join('').split('\n').length - 1 : 0;
      if (misquoted.has(row) && cells.join('').trimEnd().includes('\n'))
        throw badInput(path, `has a quote in line ${line} that is not closed, and would swallow the lines after it`);
      if (records++ >= start) {
        if (misquoted.has(row)) visitor.refuse(line, 'it has a quote out of place');
        else visit(cells, line, meta.cursor / data.length);
      }
      line += 1 + more;
    }
    pending = text.slice(meta.cursor);
  };

  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (error) {
      const [before = ''] = (chunk ?? '').toString().split('\ufffd', 1);
      throw badInput(path, `has a line, ${line + (pending + before).split('\n').length - 1}, that ${NOT_UTF8}`, error);
    }
  };
  for await (const chunk of utf8Chunks(path, encoding, (fraction) => visitor.progress(fraction))) {
    pending += decode(chunk);
    parse(false);
    if (pending.length > LIMITS.rowBytes)
      throw badInput(
        path,
        `has a row of over ${formatSize(LIMITS.rowBytes)} in line ${line}. Is a quote there not closed?`,
      );
  }
  pending += decode();
  parse(true);
}

/** `keyed` names the columns that give a row its time and stream. */
function objectMaker(
  path: string,
  { columns, header, separator }: Layout,
  profiles: readonly CsvColumn[],
  keyed: readonly string[],
  importing: Importing,
): (cells: readonly string[]) => string {
  const mark = importing.choices.decimal ?? decimalMarkOf(path, separator, profiles);
  if (mark === ',' && !importing.choices.decimal)
    importing.note(
      'info',
      'read-as',
      'Numbers are read with a decimal comma.',
      'If that is wrong, say what marks decimals (--decimal).',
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

function decimalMarkOf(path: string, separator: string, profiles: readonly CsvColumn[]): DecimalMark {
  const [proven] = DECIMAL_MARKS.filter((mark) => profiles.some((profile) => profile.proves(mark)));
  const doubtful = profiles.find(
    (profile) => DECIMAL_MARKS.every((mark) => profile.fits(mark)) && profile.doubtful,
  )?.doubtful;
  if (proven !== undefined || doubtful === undefined) return proven ?? '.';
  // Semicolons separate cells where the comma is taken for decimals.
  const usual = separator === ';' ? ',' : '.';
  if (doubtful.split(usual).length === 2) return usual;
  const cause = `In ${basename(path)}, the mark in ${doubtful} may be for decimals or for thousands`;
  throw new CambiumError('usage', `${cause}. Say what marks decimals (--decimal . or ,).`);
}
