// How a stream's columns change over time, and the room that each takes.

import { sortedEntries, sum } from '../../common/collections.ts';
import { ALL_TIME, type Range } from '../../common/span.ts';
import type { ColumnInfo, ColumnSizes, SchemaChange, SchemaHistory } from '../../contract/tables.ts';
import type { Column } from './outline.ts';
import { StoredColumns } from './stored-columns.ts';
import type { StreamTable } from './stream-table.ts';
import type { Tables } from './tables.ts';

const looksOf = ({ type, metric, unit, labels }: ColumnInfo): string =>
  JSON.stringify([type, metric, unit, sortedEntries(labels)]);

export function schemaHistory(tables: Tables, table: StreamTable, range: Range): SchemaHistory {
  const changes: SchemaChange[] = [];
  let previous: readonly Column[] = [];
  for (const [piece, { columns }] of table.pieces(range)) {
    if (columns === previous) continue;
    const [before, after] = [previous, columns].map((each) => new Map(each.map(({ info }) => [info.name, info]))) as [
      Map<string, ColumnInfo>,
      Map<string, ColumnInfo>,
    ];
    const change = {
      time: piece.first,
      added: [...after.values()].filter(({ name }) => !before.has(name)),
      removed: [...before.values()].filter(({ name }) => !after.has(name)),
      changed: [...after.values()].flatMap((now) => {
        const then = before.get(now.name);
        return then && looksOf(then) !== looksOf(now) ? { before: then, after: now } : [];
      }),
    };
    if (change.added.length + change.removed.length + change.changed.length > 0) changes.push(change);
    previous = columns;
  }
  return { changes, ...tables.lacking(range) };
}

export function columnSizes(tables: Tables, table: StreamTable): ColumnSizes {
  const sealed = { ...ALL_TIME, to: table.stream.seal ?? ALL_TIME.from };
  const columns = new StoredColumns();
  const totals: number[] = [];
  for (const [, outline] of table.pieces(sealed))
    columns
      .placesOf(outline.columns)
      .forEach((place, index) => (totals[place] = (totals[place] ?? 0) + (outline.bytes[index] ?? 0)));
  const sized = columns.all.map((column, place) => ({ ...column, bytes: totals[place] ?? 0 }));
  return {
    columns: sized,
    otherBytes: table.stream.bytes - sum(sized, ({ bytes }) => bytes),
    ...tables.lacking(sealed),
  };
}
