// How a stream's columns change over time.

import { ascending, getOrAdd, sortedEntries } from '../common/collections.ts';
import { earlier, later, type Range } from '../common/span.ts';
import type { ColumnInfo, SchemaChange, SchemaHistory } from '../contract/tables.ts';
import { type Column, timeIndex } from '../stream/outline.ts';
import type { Piece } from '../stream/piece.ts';
import type { StreamReader } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';

/** A column, for as long as one piece after another has it with the same looks. */
interface Stay extends Range {
  info: ColumnInfo;
  /** What has its name in the very next piece. */
  successor?: Stay;
}

/** Neighbouring pieces with one schema, and the stay of each of its columns. */
interface Stretch {
  columns: readonly Column[];
  stays: Stay[];
  pieces: Piece[];
}

const looksOf = ({ type, metric, unit, labels }: ColumnInfo): string =>
  JSON.stringify([type, metric, unit, sortedEntries(labels)]);

/** A column appears with its first value, and vanishes with the row after its last. One without values goes by its pieces. */
export function schemaHistory(archive: ArchiveReader, reader: StreamReader, range: Range): SchemaHistory {
  const stretches = stretchesOf(reader, range);
  const pieces = stretches.flatMap((stretch) => stretch.pieces);
  const following = new Map(pieces.map((piece, index) => [piece, pieces[index + 1]?.first ?? range.to]));
  const stays = new Set(stretches.flatMap((stretch) => stretch.stays));

  for (const [stay, piece, time] of outermostValues(reader, stretches, 'first')) stay.from = time ?? piece.first;
  for (const [stay, piece, time] of outermostValues(reader, stretches, 'last'))
    stay.to = time ?? following.get(piece) ?? stay.to;
  for (const stay of stays) stay.to = stay.successor?.from ?? stay.to;

  const changes = new Map<bigint, SchemaChange>();
  const at = (time: bigint): SchemaChange =>
    getOrAdd(changes, time, () => ({ time, added: [], removed: [], changed: [] }));
  const successors = new Set<Stay>();
  for (const stay of stays) {
    const { info, successor } = stay;
    const [from, to] = [later(stay.from, range.from), earlier(stay.to, range.to)];
    if (from >= to) continue;
    if (!successors.has(stay)) at(from).added.push(info);
    if (to === range.to) continue;
    if (successor) {
      successors.add(successor);
      at(to).changed.push({ before: info, after: successor.info });
    } else at(to).removed.push(info);
  }
  return { changes: [...changes.values()].sort((a, b) => ascending(a.time, b.time)), ...archive.lacking(range) };
}

/** From footers alone, so each stay still spans its whole pieces. */
function stretchesOf(reader: StreamReader, range: Range): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [piece, { columns }] of reader.pieces(range)) {
    const previous = stretches.at(-1);
    if (columns === previous?.columns) {
      previous.pieces.push(piece);
      continue;
    }
    // One segment can have a name twice.
    const byName = Map.groupBy(previous?.stays ?? [], ({ info }) => info.name);
    for (const stay of previous?.stays ?? []) stay.to = piece.first;
    const stays = columns.map(({ info }) => {
      const before = byName.get(info.name)?.shift();
      if (before && looksOf(before.info) === looksOf(info)) return Object.assign(before, { to: range.to });
      const stay = { info, from: piece.first, to: range.to };
      if (before) before.successor = stay;
      return stay;
    });
    stretches.push({ columns, stays, pieces: [piece] });
  }
  return stretches;
}

/**
 * The piece that has each stay's first or last value, and the time of that first value or of the row after that last.
 * The time is undefined at the piece's own edge. It decodes only the columns that it is still looking for.
 */
function* outermostValues(
  reader: StreamReader,
  stretches: readonly Stretch[],
  end: 'first' | 'last',
): Generator<[Stay, Piece, bigint | undefined]> {
  const inward = <Item>(items: readonly Item[]): readonly Item[] => (end === 'first' ? items : items.toReversed());
  const found = new Set<Stay>();
  for (const { columns, stays, pieces } of inward(stretches)) {
    const time = timeIndex(reader, columns);
    let sought = time < 0 ? [] : stays.map((stay, index) => ({ stay, index }));
    for (const piece of inward(pieces)) {
      sought = sought.filter(({ stay }) => !found.has(stay));
      if (sought.length === 0) break;
      const times = reader.values<bigint>(piece, time);
      const indexes = sought.map(({ index }) => index);
      const rows = rowsWithValues(reader, piece, indexes);
      for (const [place, { stay }] of sought.entries()) {
        const own = times[rows[place]?.[end] ?? -1];
        if (own === undefined) continue;
        found.add(stay);
        // A long table has several rows at each time.
        if (own === times.at(end === 'first' ? 0 : -1)) yield [stay, piece, undefined];
        else yield [stay, piece, end === 'first' ? own : times.find((each) => each > own)];
      }
    }
  }
}

/** The first and the last such row of each column. */
function rowsWithValues(
  reader: StreamReader,
  piece: Piece,
  indexes: readonly number[],
): ({ first: number; last: number } | undefined)[] {
  const rows: { first: number; last: number }[] = [];
  let start = 0;
  for (const batch of reader.tables(piece, indexes)) {
    for (const place of indexes.keys()) {
      const values = batch.getChildAt(place);
      if (values.nullCount === values.length) continue;
      let [first, last] = [0, values.length - 1];
      while (values.nullCount > 0 && values.at(first) === null) first++;
      while (values.nullCount > 0 && values.at(last) === null) last--;
      rows[place] = { first: rows[place]?.first ?? start + first, last: start + last };
    }
    start += batch.numRows;
  }
  return rows;
}
