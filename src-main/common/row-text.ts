// Rows as the lines of a file.

import { stringify } from 'csv-stringify/sync';
import { cellJson, spreadsheetText } from './cell-text.ts';

type Rows = readonly Parameters<typeof cellJson>[0][][];

/** `isFirst` adds the header, where the format has one. */
export function rowsAsText(
  format: 'csv' | 'tsv' | 'jsonl',
  names: readonly string[],
  rows: Rows,
  isFirst: boolean,
): string {
  if (format !== 'jsonl') {
    // An empty text is quoted, which tells it from null.
    const fields = (isFirst ? [names, ...rows] : rows).map((row) =>
      row.map((cell) => (cell === null ? null : spreadsheetText(cell))),
    );
    return stringify(fields, { quoted_match: /^$/, delimiter: format === 'tsv' ? '\t' : ',' });
  }
  const keys = names.map((name) => `${JSON.stringify(name)}:`);
  return rows.map((row) => `{${row.map((cell, index) => (keys[index] ?? '') + cellJson(cell)).join()}}\n`).join('');
}
