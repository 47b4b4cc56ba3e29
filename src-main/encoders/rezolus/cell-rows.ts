import type { Row } from '../../archive/records.ts';
import { getOrAdd } from '../../common/collections.ts';
import type { EncodeContext } from '../module.ts';
import { type Draft, ValueColumn, wallOffsetColumn, wideTimestampColumn, windowColumns } from './columns.ts';
import { type Metadata, parseCellRow, type Window } from './payload.ts';
import { parsed } from './rows.ts';

/** A name's first cell fixes its column's kind and metadata. Each column has windows of its own. */
export function draftCells(context: EncodeContext, input: readonly Row[]): Draft {
  const stated = new Map<string, Metadata>();
  for (const [, cells] of parsed(context.earlier, parseCellRow)) {
    for (const { name, metadata } of cells) if (metadata) stated.set(name, metadata);
  }

  const rows: Row[] = [];
  const metrics = new Map<string, { column: ValueColumn; windows: (Window | undefined)[] }>();
  for (const [row, cells] of parsed(input, parseCellRow, context.skipRow)) {
    for (const { name, metadata, kind, value, window } of cells) {
      const { column, windows } = getOrAdd(metrics, name, () => ({
        column: new ValueColumn(name, kind, metadata ?? stated.get(name) ?? new Map()),
        windows: [],
      }));
      if (column.put(rows.length, kind, value)) windows[rows.length] = window;
      else context.dropValue(row, name);
    }
    rows.push(row);
  }

  const metricColumns = [...metrics].flatMap(([name, { column, windows }]) => [
    column,
    ...windowColumns(name, rows, windows),
  ]);
  return {
    rows: rows.length,
    columns: [wideTimestampColumn(rows), wallOffsetColumn(rows), ...metricColumns],
    series: [...metrics.values()].map(({ column }) => ({ column })),
  };
}
