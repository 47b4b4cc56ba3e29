// Rows as they are stored, a page at a time. A page starts at a time, so a seal between two pages changes nothing.

import { z } from 'zod';
import { ascending } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { covers, includes, later, type Range } from '../common/span.ts';
import { claimName } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { Cell, RowsPage } from '../contract/tables.ts';
import { cellOf } from '../stream/cells.ts';
import { ColumnChoice } from '../stream/column-choice.ts';
import { labelKeysOf, occupantIndex, occupantsOf } from '../stream/occupants.ts';
import { infoOf, type Outline, textColumn, timeIndex } from '../stream/outline.ts';
import type { Piece } from '../stream/piece.ts';
import type { StreamReader } from '../stream/reader.ts';
import { type Schema, unite } from '../stream/schema.ts';
import type { ArchiveReader } from './archive-reader.ts';

/** A page ends once it has about this many characters. */
const PAGE_SIZE = 8e6;

/** The next row is in this one of the selected streams, after `skip` rows of this time. `sent` counts towards the limit. */
const cursor = z.tuple([z.coerce.number(), z.coerce.bigint(), z.coerce.number(), z.coerce.number()]);

/** Where rows come from several sources or streams, these say which. */
const ORIGINS: [name: string, (reader: StreamReader) => string][] = [
  ['_source', ({ source }) => source.name],
  ['_stream', ({ stream }) => stream.name],
];

interface Part {
  reader: StreamReader;
  piece: Piece;
  outline: Outline;
}

export function rowsPage(archive: ArchiveReader, request: Request<'rows'>, range: Range): RowsPage {
  const { limit = Infinity, page } = request;
  const readers = archive.selected({ ...request, streams: [request.stream] }).map((key) => archive.of(key));
  const origins = ORIGINS.filter(([, valueOf]) => new Set(readers.map(valueOf)).size > 1);
  const reserved = origins.map(([name]) => name);
  const choice = ColumnChoice.of(request.columns);
  const parts = partsOf(readers, choice, limit, range);
  if (choice?.hasSeenAny) choice.requireMatches();
  const whole = unite(
    parts.map(({ reader, piece, outline }) => reader.schemaOf(piece, outline)),
    { reserved },
  );
  const schema = choice?.narrow(whole) ?? whole;
  const occupants = new Map(readers.map((reader) => [reader, occupantsOf(archive.supportOf(reader))]));
  const labelKeys = [...new Set(occupants.values().flatMap(labelKeysOf))];
  const taken = new Set([...reserved, ...schema.columns.map(({ name }) => name)]);
  const columns = [
    ...reserved.map(textColumn),
    ...schema.columns.map(infoOf),
    ...labelKeys.map((key) => ({ ...textColumn(key), name: claimName(key, taken) })),
  ];

  const parsed = cursor.safeParse((page ?? `0 ${range.from} 0 0`).split(' '));
  if (!parsed.success) throw new CambiumError('usage', `"${page}" is not the next of an earlier page.`);
  const [firstStream, firstTime, firstSkip, sent] = parsed.data;
  const rows: Cell[][] = [];
  const answer = (next: string | null): RowsPage => ({ columns, rows, next, ...archive.lacking(range) });
  let size = 0;
  for (const [index, reader] of readers.entries()) {
    if (index < firstStream) continue;
    const within = index === firstStream ? { ...range, from: later(range.from, firstTime) } : range;
    const origin = origins.map(([, valueOf]) => valueOf(reader));
    let [time, seen] = [within.from, 0];
    for (const part of parts.filter((each) => each.reader === reader && each.piece.last >= within.from)) {
      for (const { at, occupant, cells } of inTimeOrder(part, rowsOf(part, schema, within))) {
        [time, seen] = [at, at === time ? seen + 1 : 1];
        if (index === firstStream && at === firstTime && seen <= firstSkip) continue;
        if (sent + rows.length >= limit) return answer(null);
        if (size >= PAGE_SIZE) return answer([index, at, seen - 1, sent + rows.length].join(' '));
        const labels = occupant === undefined ? undefined : occupants.get(reader)?.get(occupant);
        const row = [...origin, ...cells(), ...labelKeys.map((key) => labels?.get(key) ?? null)];
        for (const cell of row) size += 16 + lengthOf(cell);
        rows.push(row);
      }
    }
  }
  return answer(null);
}

const lengthOf = (cell: Cell): number =>
  typeof cell === 'string' ? cell.length : cell !== null && typeof cell === 'object' ? cell.json.length : 0;

/** Every page has the same columns, so it looks at every piece that any page could need. */
function partsOf(
  readers: readonly StreamReader[],
  choice: ColumnChoice | undefined,
  limit: number,
  range: Range,
): Part[] {
  let certain = 0;
  return readers.flatMap((reader) => {
    const [parts, schemas]: [Part[], Set<Outline['fields']>] = [[], new Set()];
    let isChosen = !choice;
    for (const [piece, outline] of certain < limit ? reader.pieces(range) : []) {
      parts.push({ reader, piece, outline });
      if (!schemas.has(outline.fields) && choice?.choose(outline.fields, reader.encoder).size) isChosen = true;
      schemas.add(outline.fields);
      // One more than the limit needs is taken, in case another turns out to be damaged.
      if (certain >= limit) break;
      if (isChosen && covers(range, piece)) certain += outline.rows;
    }
    return isChosen ? parts : [];
  });
}

/** A page starts at a time, which would repeat the rows of a piece that has them in another order. */
function inTimeOrder<Row extends { at: bigint }>({ reader, piece, outline }: Part, rows: Iterable<Row>): Iterable<Row> {
  const index = timeIndex(reader, outline.columns);
  const times = index < 0 ? [] : reader.values<bigint>(piece, index);
  const isSorted = times.every((time, row) => time >= (times[row - 1] ?? time));
  return isSorted ? rows : [...rows].sort((a, b) => ascending(a.at, b.at));
}

/** Where no encoder says which column is time, every row of the piece counts as at its end. */
function* rowsOf(
  { reader, piece, outline }: Part,
  schema: Schema,
  range: Range,
): Generator<{ at: bigint; occupant: bigint | undefined; cells: () => Cell[] }> {
  const places = schema.placesIn(outline.fields);
  const present = places.flatMap((place) => place ?? []);
  const indexes = present.length > 0 ? present : [0];
  const order = new Map(indexes.map((index, place) => [index, place]));
  for (const { children, numRows } of reader.tables(piece, indexes)) {
    const childAt = (index = -1): (typeof children)[number] | undefined => children[order.get(index) ?? -1];
    const [times, occupants] = [timeIndex, occupantIndex].map((find) => childAt(find(reader, outline.columns)));
    const sources = places.map((place) => ({ values: childAt(place), column: outline.columns[place ?? -1] }));
    for (let row = 0; row < numRows; row++) {
      const at: unknown = times?.at(row);
      if (typeof at === 'bigint' && !includes(range, at)) continue;
      const cells = (): Cell[] => sources.map(({ values, column }) => cellOf(values?.at(row), column));
      yield { at: typeof at === 'bigint' ? at : piece.last, occupant: occupants?.at(row) as bigint | undefined, cells };
    }
  }
}
