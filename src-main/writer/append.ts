// Stores appends that share a transaction, each whole or not at all.

import type { Editor } from '../archive/editor.ts';
import { isRetryable } from '../archive/failures.ts';
import { CambiumError, type Failure, messageOf, toFailure } from '../common/errors.ts';
import type { UnpackedRow } from '../contract/packed-rows.ts';
import type { LateRow } from '../contract/writing.ts';
import { type OpenSource, timeBackwards } from './open-source.ts';

interface Append {
  source: OpenSource;
  rows: readonly UnpackedRow[];
}

/** Returns each one's late rows, or why it was refused. It throws what must end the whole transaction. */
export function storeAppends(editor: Editor, appends: readonly Append[]): (LateRow[] | Failure)[] {
  return appends.map((append) => (appends.length === 1 ? storeRows(editor, append) : storeApart(editor, append)));
}

function storeApart(editor: Editor, append: Append): LateRow[] | Failure {
  // A single statement needs no savepoint, and most appends of a busy service are single rows.
  const needsSavepoint = append.rows.length > 1;
  if (needsSavepoint) editor.savepoint();
  try {
    const late = storeRows(editor, append);
    if (needsSavepoint) editor.releaseSavepoint({ keep: true });
    return late;
  } catch (error) {
    if (!(error instanceof CambiumError) || isRetryable(error) || !editor.inTransaction) throw error;
    if (needsSavepoint) editor.releaseSavepoint({ keep: false });
    return toFailure(error);
  }
}

function storeRows(editor: Editor, { source, rows }: Append): LateRow[] {
  const late: LateRow[] = [];
  const timely = rows.filter((row) => {
    const { stream, ts } = row;
    const { floor, watermark } = source.stream(stream);
    if (floor !== undefined && ts <= floor) throw timeBackwards(`A row of ${stream}`, ts, floor);
    const isLate = watermark !== undefined && ts <= watermark;
    if (isLate) late.push({ stream, ts });
    else check(source, row);
    return !isLate;
  });
  editor.addRows(source.id, timely);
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
