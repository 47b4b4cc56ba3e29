import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { unitInName } from '../../common/units.ts';
import { counted, listed } from '../../common/words.ts';
import type { Importing } from '../importing.ts';
import { startOf } from './csv-layout.ts';
import { type CsvTable, tablesIn } from './csv-tables.ts';
import { columnOf, isMarker, looksLikeNumber, textColumn } from './csv-values.ts';
import { chooseMark, type Evidence, evidenceIn, type MarkChoice, markQuestion } from './decimal-mark.ts';
import type { Column, RowFile, Rows } from './row-file.ts';
import type { TextFile } from './text.ts';
import { isTimeOfDay, looksLikeTime } from './times.ts';

/** With this many numbers for each of its other values, a column was probably meant to be numbers. */
const MANY_NUMBERS = 2;
const LINES_SHOWN = 20;

/** One for each table. `evidence` is shared by an import's files, since one may show what a mark in another means. */
export async function csvFiles(
  file: TextFile,
  head: string,
  evidence: Evidence[],
  importing: Importing,
): Promise<RowFile[]> {
  const { path } = file;
  const { header: chosen } = importing.choices;
  const start = startOf(head, chosen);
  const { titles, separator } = start;
  if (typeof chosen === 'number' && !start.layout.header)
    throw new CambiumError('usage', `${basename(path)} has no header in line ${chosen}${hint({ field: 'header' })}.`);
  if (titles.length > 0) {
    const title = `${counted(titles.length, 'line')} above the ${start.layout.header ? 'header' : 'rows'} of ${basename(path)} will not be imported.`;
    const quoted = titles.map((line) => `"${line.slice(0, 80)}"`);
    importing.note('info', 'lines-skipped', title, `${listed(quoted, 3)}.`);
  }
  if (!start.layout.header && chosen === undefined) {
    const detail = `Its columns are called column1 and so on. If that is wrong, say which line names them${hint({ field: 'header' })}.`;
    importing.note('info', 'read-as', `${basename(path)} has no header.`, detail);
  }
  const { splitPlace, mayBeSplit } = start.layout;
  if (splitPlace !== undefined)
    importing.note(
      'info',
      'read-as',
      'The three digits after each time are its milliseconds.',
      'The comma before them separates no cells.',
    );
  if (mayBeSplit) {
    const detail = 'If they are its milliseconds, the names are one column off. Then give them a name in the header.';
    importing.note(
      'warning',
      'read-as',
      `${basename(path)} has three digits after each time, and a cell without a name.`,
      detail,
    );
  }
  const lines = head.split(/\r\n?|\n/, LINES_SHOWN).map((line) => line.replaceAll('\0', '').slice(0, 300));
  return (await tablesIn(file, head, start, importing)).map((table) => ({
    path,
    format: 'csv',
    columns: table.layout.columns,
    sample: table.sample.map((cells) => table.layout.columns.map((_, place) => cells[place]?.trim() ?? null)),
    sampleLines: table.sampleLines,
    units: new Map(table.layout.columns.map((name, place) => [name, table.layout.units[place]])),
    layout: { lines, header: table.layout.header?.line ?? null },
    open: (keyed, asText) => rowsOf({ ...table, path, separator }, keyed, asText, evidence, importing),
  }));
}

function rowsOf(
  { path, separator, layout, sample, from, line, bytes }: CsvTable & { path: string; separator: string },
  keyed: readonly string[],
  asText: readonly string[],
  evidence: Evidence[],
  importing: Importing,
): Rows {
  const { columns, names, units, header } = layout;
  const cellOf = (name: string): string => `c${columns.indexOf(name)}`;
  // A row without a time is refused, and must not make text of the others' numbers.
  const timed = sample.filter((cells) => {
    const time = cells[columns.indexOf(keyed[0] ?? '')]?.trim() ?? '';
    return looksLikeTime(time) || isTimeOfDay(time) || looksLikeNumber(time);
  });
  const examples = new Map(
    columns.flatMap((name, place) => (asText.includes(name) ? [] : [[name, timed.map((cells) => cells[place] ?? '')]])),
  );
  /** Those whose examples fit a type that the SQL then found they did not. */
  const untyped = new Set<string>();
  const place = evidence.push(evidenceIn(examples.values())) - 1;
  const { decimal } = importing.choices;
  const choose = (): MarkChoice =>
    decimal ? { mark: decimal, isInDoubt: false } : chooseMark(separator, evidence[place] ?? evidenceIn([]), evidence);

  const values = (): Column[] => {
    const choice = choose();
    return columns.map((name, index) => {
      const [own, cell] = [examples.get(name), cellOf(name)];
      const isDates = name === keyed[0] && own?.some((value) => !looksLikeNumber(value));
      if (!own || isDates) return { name, value: cell, type: 'VARCHAR' };
      const isUnnamed = header !== undefined && names[index] === '' && !keyed.includes(name);
      return untyped.has(name)
        ? textColumn(name, cell)
        : { ...columnOf(name, cell, own, choice, unitInName(name) ?? units[index]), isUnnamed };
    });
  };
  return {
    ...{ from, line, bytes, values },
    textOf: cellOf,
    widen(misfits) {
      for (const [name, more] of misfits) {
        const own = examples.get(name) ?? [];
        if (more.some((value) => own.includes(value)) && !choose().isInDoubt) untyped.add(name);
        examples.set(name, [...own, ...more]);
      }
      evidence[place] = evidenceIn(examples.values());
    },
    finish() {
      const { mark, question } = choose();
      if (question !== undefined) throw markQuestion(path, question);
      if (mark === ',' && !decimal) {
        const detail = `A point separates thousands. If that is wrong, say what marks decimals${hint({ field: 'decimal' })}.`;
        importing.note('info', 'read-as', 'Numbers are read with a decimal comma.', detail);
      }
      for (const { name, type } of values())
        if (type === 'VARCHAR' && name !== keyed[0]) noteNumbersAsText(path, name, examples.get(name) ?? [], importing);
    },
  };
}

function noteNumbersAsText(path: string, name: string, examples: readonly string[], importing: Importing): void {
  const values = examples.filter((value) => !isMarker(value) && !/^[+-]?inf/i.test(value));
  const strays = values.filter((value) => !looksLikeNumber(value));
  const [first] = strays;
  if (values.length === 0 || values.length - strays.length < MANY_NUMBERS * strays.length) return;
  const detail =
    first === undefined
      ? `No one type and unit holds all its numbers in ${basename(path)} exactly.`
      : `${basename(path)} has "${first.slice(0, 80)}" among its numbers.`;
  importing.note('warning', 'read-as', `The column ${name} is kept as text.`, detail);
}
