// Results go to standard output; progress, questions and messages go to standard error.

import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import { CambiumError } from '../common/errors.ts';
import { toJson } from '../common/json.ts';
import type { Progress } from '../contract/reports.ts';

type Style = Parameters<typeof styleText>[0];

export const EXIT = { failed: 1, usage: 2, incomplete: 3 } as const;

const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

/** Text from an archive must not be able to move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Plain where the stream is not a terminal, or `NO_COLOR` is set. */
export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return styleText(style, printable(text), { stream });
}

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function printJson(value: unknown): void {
  print(toJson(value));
}

export function inform(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function complain(message: string): void {
  process.stderr.write(`${styled('red', 'cambium:', process.stderr)} ${printable(message)}\n`);
}

/** Lines of aligned columns. `alignment` has an `l` or an `r` for each column. */
export function table(alignment: string, [heading = [], ...body]: string[][]): string[] {
  const rows = [heading, ...body].map((row) => row.map(printable));
  const widths = heading.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    alignment[column] === 'r' ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  const lines = rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
  return lines.map((line, index) => (index === 0 ? styled('dim', line) : line));
}

export function showProgress({ step, fraction }: Progress): void {
  if (!process.stderr.isTTY) return;
  const filled = Math.round((fraction ?? 0) * BAR_WIDTH);
  const bar =
    fraction === null ? '' : `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${Math.floor(fraction * 100)}% `;
  process.stderr.write(CLEAR_LINE + `${bar}${printable(step)}`.slice(0, (process.stderr.columns || 80) - 1));
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}

/** Throws unless the user says yes. */
export async function agree(question: string, signal: AbortSignal): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new CambiumError('usage', 'Add --yes to go ahead. Nothing was changed.');
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D end the question without an answer, which means no.
  const answer = await prompt.question(`${question} [y/N] `, { signal }).catch(() => '');
  prompt.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CambiumError('cancelled', 'Cancelled. Nothing was changed.');
}
