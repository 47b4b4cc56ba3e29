// Stores one append, whole or not at all, inside a transaction that others share.

import type { Editor } from '../archive/editor.ts';
import { isRetryable } from '../archive/failures.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import type { UnpackedRow } from '../contract/packed-rows.ts';
import type { LateRow } from '../contract/writing.ts';
import { type OpenSource, timeBackwards } from './open-source.ts';

/** Returns the rows that were late, or why the append was refused. It throws only what ends the whole transaction. */
export function storeAppend(
  editor: Editor,
  source: OpenSource,
  rows: readonly UnpackedRow[],
): LateRow[] | CambiumError {
  // A single statement needs no savepoint, and most appends of a busy service are single rows.
  const needsMark = rows.length > 1;
  if (needsMark) editor.mark();
  try {
    const late = storeRows(editor, source, rows);
    if (needsMark) editor.settle(true);
    return late;
  } catch (error) {
    if (!(error instanceof CambiumError) || isRetryable(error) || !editor.inTransaction) throw error;
    if (needsMark) editor.settle(false);
    return error;
  }
}

function storeRows(editor: Editor, source: OpenSource, rows: readonly UnpackedRow[]): LateRow[] {
  const late: LateRow[] = [];
  for (const row of rows) {
    const { stream, ts } = row;
    const open = source.stream(stream);
    if (open.floor !== undefined && ts <= open.floor) throw timeBackwards(`A row of ${stream}`, ts, open.floor);
    if (open.watermark !== undefined && ts <= open.watermark) {
      late.push({ stream, ts });
    } else {
      check(source, row);
      editor.addRow(open, row);
    }
  }
  return late;
}

function check({ encoder }: OpenSource, row: UnpackedRow): void {
  try {
    encoder.check?.(row);
  } catch (error) {
    const message = `The ${encoder.name} encoder refuses the row of ${row.stream} at ${row.ts}: ${messageOf(error)}.`;
    throw new CambiumError('bad-row', message, { cause: error });
  }
}
