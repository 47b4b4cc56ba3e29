// Rows as they are stored, a page at a time. A page starts at a time, so a seal between two pages changes nothing.

import { z } from 'zod';
import { getOrAdd } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { covers, includes, later, type Range } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { Cell, RowsPage } from '../../contract/tables.ts';
import { ColumnChoice } from '../columns.ts';
import { cellOf } from './cells.ts';
import { occupantIndex, type Occupants, occupantsOf } from './occupants.ts';
import type { Outline } from './outline.ts';
import { timeIndex } from './series.ts';
import { StoredColumns } from './stored-columns.ts';
import type { Piece, StreamTable } from './stream-table.ts';
import type { Tables } from './tables.ts';

/** A page ends once it has about this many characters. */
const PAGE_SIZE = 8e6;

/** The next row is in this one of the selected streams, after `skip` rows of this time. `sent` counts towards the limit. */
const cursor = z.tuple([z.coerce.number(), z.coerce.bigint(), z.coerce.number(), z.coerce.number()]);

interface Part {
  table: StreamTable;
  piece: Piece;
  outline: Outline;
  /** The chosen columns: each one's index in the piece, and its place in the page. */
  indexes: number[];
  places: number[];
}

export function rowsPage(tables: Tables, request: Request<'rows'>, range: Range): RowsPage {
  const { limit = Infinity, page } = request;
  const streams = tables.selected({ sources: request.sources, streams: [request.stream] }).map((key) => tables.of(key));
  const columns = new StoredColumns();
  const sourcePlace =
    new Set(streams.map(({ source }) => source)).size > 1 ? columns.addText('source', '_source') : undefined;
  const streamPlace =
    new Set(streams.map(({ stream }) => stream.name)).size > 1 ? columns.addText('stream', '_stream') : undefined;
  const parts = partsOf(streams, columns, request, range);
  const occupants = new Map(streams.map((table) => [table, occupantsOf(tables, table)]));
  const labelPlaces = labelColumns([...occupants.values()], columns);

  const parsed = cursor.safeParse((page ?? `0 ${range.from} 0 0`).split(' '));
  if (!parsed.success) throw new CambiumError('usage', `"${page}" is not the next of an earlier page.`);
  const [firstStream, firstTime, firstSkip, sent] = parsed.data;
  const rows: Cell[][] = [];
  const answer = (next: string | null): RowsPage => ({ columns: columns.all, rows, next, ...tables.lacking(range) });
  let size = 0;
  for (const [index, table] of streams.entries()) {
    if (index < firstStream) continue;
    const within = index === firstStream ? { ...range, from: later(range.from, firstTime) } : range;
    let [time, seen] = [within.from, 0];
    for (const part of parts.filter((each) => each.table === table && each.piece.last >= within.from)) {
      for (const { at, occupant, cells } of rowsOf(part, within)) {
        [time, seen] = [at, at === time ? seen + 1 : 1];
        if (index === firstStream && at === firstTime && seen <= firstSkip) continue;
        if (sent + rows.length >= limit) return answer(null);
        if (size >= PAGE_SIZE) return answer([index, at, seen - 1, sent + rows.length].join(' '));

        const row = new Array<Cell>(columns.all.length).fill(null);
        cells().forEach((cell, column) => {
          row[part.places[column] ?? 0] = cell;
          size +=
            typeof cell === 'string' ? cell.length : cell !== null && typeof cell === 'object' ? cell.json.length : 0;
        });
        if (sourcePlace !== undefined) row[sourcePlace] = table.source.name;
        if (streamPlace !== undefined) row[streamPlace] = table.stream.name;
        for (const [key, label] of (occupant === undefined ? undefined : occupants.get(table)?.get(occupant)) ?? [])
          row[labelPlaces.get(key) ?? 0] = label;
        rows.push(row);
        size += 16 * row.length;
      }
    }
  }
  return answer(null);
}

/** Every page has the same columns, so it looks at every piece that any page could need. */
function partsOf(
  streams: readonly StreamTable[],
  all: StoredColumns,
  { columns: patterns, limit = Infinity }: Request<'rows'>,
  range: Range,
): Part[] {
  const choice = ColumnChoice.of(patterns);
  const chosen = new Map<Outline['columns'], Pick<Part, 'indexes' | 'places'>>();
  const choose = ({ encoder }: StreamTable, columns: Outline['columns']): Pick<Part, 'indexes' | 'places'> => {
    const fields = choice?.choose(
      columns.map(({ field }) => field),
      encoder,
    );
    const kept = [...columns.entries()].filter(([, { field }]) => fields?.has(field) ?? true);
    return { indexes: kept.map(([index]) => index), places: all.placesOf(kept.map(([, column]) => column)) };
  };
  const parts: Part[] = [];
  let certain = 0;
  for (const table of streams) {
    for (const [piece, outline] of certain < limit ? table.pieces(range) : []) {
      const own = getOrAdd(chosen, outline.columns, () => choose(table, outline.columns));
      if (own.indexes.length === 0) continue;
      parts.push({ table, piece, outline, ...own });
      // One more than the limit needs is taken, in case another turns out to be damaged.
      if (certain >= limit) break;
      if (covers(range, piece)) certain += outline.rows;
    }
  }
  if (choice?.hasSeenAny) choice.requireMatches();
  return parts;
}

function labelColumns(all: readonly (Occupants | undefined)[], columns: StoredColumns): Map<string, number> {
  const keys = new Set(
    all.flatMap((occupants) => [...(occupants?.values() ?? [])].flatMap((labels) => [...labels.keys()])),
  );
  return new Map([...keys].map((key) => [key, columns.addText(`label ${key}`, key)]));
}

/** Where no encoder says which column is time, every row of the piece counts as at its end. */
function* rowsOf(
  { table, piece, outline, indexes }: Part,
  range: Range,
): Generator<{ at: bigint; occupant: bigint | undefined; cells: () => Cell[] }> {
  const [time, occupant] = [timeIndex, occupantIndex].map((find) => indexes.indexOf(find(table, outline.columns)));
  const columns = indexes.map((index) => outline.columns[index]);
  for (const batch of table.tables(piece, indexes)) {
    const { children } = batch;
    const [times, occupants] = [children[time ?? -1], children[occupant ?? -1]];
    for (let row = 0; row < batch.numRows; row++) {
      const at: unknown = times?.at(row);
      if (typeof at === 'bigint' && !includes(range, at)) continue;
      const cells = (): Cell[] => children.map((values, column) => cellOf(values.at(row), columns[column]));
      yield { at: typeof at === 'bigint' ? at : piece.last, occupant: occupants?.at(row) as bigint | undefined, cells };
    }
  }
}
