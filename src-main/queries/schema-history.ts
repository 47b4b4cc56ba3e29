// How a stream's columns change over time, and the room that each takes.

import { sortedEntries, sum } from '../common/collections.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import type { ColumnInfo, ColumnSizes, SchemaChange, SchemaHistory } from '../contract/tables.ts';
import { readFooter } from '../parquet/footer.ts';
import { columnBytes } from '../parquet/project.ts';
import { type Column, infoOf } from '../stream/outline.ts';
import type { StreamReader } from '../stream/reader.ts';
import { unite } from '../stream/schema.ts';
import type { ArchiveReader } from './archive-reader.ts';

const looksOf = ({ type, metric, unit, labels }: ColumnInfo): string =>
  JSON.stringify([type, metric, unit, sortedEntries(labels)]);

const byName = (columns: readonly Column[]): Map<string, ColumnInfo> =>
  new Map(columns.map(({ info }) => [info.name, info]));

export function schemaHistory(archive: ArchiveReader, reader: StreamReader, range: Range): SchemaHistory {
  const changes: SchemaChange[] = [];
  let previous: readonly Column[] = [];
  for (const [piece, { columns }] of reader.pieces(range)) {
    if (columns === previous) continue;
    const [before, after] = [byName(previous), byName(columns)];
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
  return { changes, ...archive.lacking(range) };
}

export function columnSizes(archive: ArchiveReader, reader: StreamReader): ColumnSizes {
  const sealed = { ...ALL_TIME, to: reader.stream.seal ?? ALL_TIME.from };
  const pieces = [...reader.pieces(sealed)];
  const schema = unite(pieces.map(([piece, outline]) => reader.schemaOf(piece, outline)));
  const totals = schema.columns.map(() => 0);
  for (const [piece, { fields }] of pieces) {
    const sizes = reader.unlessDamaged(piece, (bytes) => columnBytes(readFooter(bytes)));
    schema
      .placesIn(fields)
      .forEach((place = -1, index) => (totals[index] = (totals[index] ?? 0) + (sizes?.[place] ?? 0)));
  }
  const sized = schema.columns.map((column, index) => ({ ...infoOf(column), bytes: totals[index] ?? 0 }));
  return {
    columns: sized,
    otherBytes: reader.stream.bytes - sum(sized, ({ bytes }) => bytes),
    ...archive.lacking(sealed),
  };
}
