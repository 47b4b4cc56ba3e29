// How commands print what they found, and what they could not read.

import { once } from 'node:events';
import { Option } from '@commander-js/extra-typings';
import { cellText } from '../common/cell-text.ts';
import { spanOf } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import { listed } from '../common/words.ts';
import type { Thinned } from '../contract/catalog.ts';
import { describeMissed, type Missed } from '../contract/following.ts';
import { describeLacking } from '../contract/holes.ts';
import type { Cell, Lacking } from '../contract/tables.ts';
import { thinnedText } from '../contract/totals.ts';
import { EXIT, inform, printable, table } from './terminal.ts';

export const format = new Option('--format <format>', 'how to print rows')
  .choices(['table', 'csv', 'jsonl'] as const)
  .default('table' as const);

const WIDEST = 60;

export function tableLines(names: readonly string[], rows: readonly Cell[][]): string[] {
  const isNumber = (cell: Cell | undefined): boolean => typeof cell === 'bigint' || typeof cell === 'number';
  const alignment = names.map((_, column) => (rows.some((row) => isNumber(row[column])) ? 'r' : 'l')).join('');
  const shown = (cell: Cell): string => {
    const text = cell === null ? 'null' : cellText(cell);
    return text.length > WIDEST && !isNumber(cell) ? `${text.slice(0, WIDEST - 1)}…` : text;
  };
  return table(alignment, [[...names], ...rows.map((row) => row.map(shown))]);
}

/** Waits for a slow reader, so that the output does not pile up in memory. */
export async function write(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function reportLacking(answers: readonly Lacking[]): void {
  for (const line of new Set(answers.flatMap(describeLacking))) reportShortfall(line);
}

export const reportMissed = (missed: Missed): void => reportShortfall(describeMissed(missed));

export function reportShortfall(message: string): void {
  inform(`! ${message}`);
  process.exitCode = EXIT.incomplete;
}

export function thinnedLines(thinned: readonly Thinned[]): string[] {
  return Array.from(Map.groupBy(thinned, ({ every }) => every).values()).flatMap((alike) => {
    const [span, streams] = [spanOf(alike), listed([...new Set(alike.map(({ stream }) => stream))])];
    return span ? printable(`  ${thinnedText(alike)}: ${formatSpan(span)} UTC, in ${streams}.`) : [];
  });
}
