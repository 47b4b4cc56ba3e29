// What cannot be had from a stream's live rows, in the terms of a plan or a receipt.

import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { Note } from '../../contract/reports.ts';
import type { DroppedValue } from '../../stream/losses.ts';
import { namePlaces, warning } from './reporting.ts';

export function droppedValueNotes(dropped: readonly DroppedValue[], fate: string): Note[] {
  const span = spanOf(dropped);
  if (!span) return [];
  const columns = listed([...new Set(dropped.map(({ column }) => column))]);
  const where = `In ${namePlaces(dropped)}, ${formatSpan(span)}, column ${columns}`;
  return [
    warning(
      'dropped-values',
      `Parquet has no place for ${counted(dropped.length, 'value')}.`,
      `${where}: the kind of value does not fit the column. The recorder's own reader ignores them. ${fate}`,
    ),
  ];
}
