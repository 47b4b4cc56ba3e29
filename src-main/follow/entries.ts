// A consumer's next rows, decoded, with whatever it misses in their place among them.

import { readMissed } from '../archive/missed-record.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { ascending, getOrAdd, sum } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { ALL_TIME, earlier, includes, later, type Range, spanOfTimes } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import {
  type EntriesPage,
  type Entry,
  type FollowedRow,
  type Loss,
  lossOf,
  type Missed,
  overtaken,
} from '../contract/following.ts';
import { describeHole } from '../contract/holes.ts';
import type { Omission } from '../contract/reports.ts';
import type { Cell } from '../contract/tables.ts';
import { ArchiveReader } from '../queries/archive-reader.ts';
import { cellOf } from '../stream/cells.ts';
import { ColumnChoice } from '../stream/column-choice.ts';
import { type Occupants, occupantsOf } from '../stream/occupants.ts';
import { type Outline, timeIndex } from '../stream/outline.ts';
import type { Piece } from '../stream/piece.ts';
import type { ReadContext, StreamReader } from '../stream/reader.ts';
import { byIdentity } from './identities.ts';
import { lateTimes } from './late-rows.ts';
import { type Layout, layoutOf, rowOf } from './row-layout.ts';

/** A page ends once it has about this many values. */
const PAGE_VALUES = 250_000;

const UNREPLICATED = { reason: 'removed', detail: 'they never reached this copy' } as const;

type Content = Pick<Entry, 'ts' | 'rows' | 'missed' | 'unreadable'>;

export function entriesPage(
  snapshot: Snapshot,
  { wanted, columns }: Request<'entries'>,
  context: ReadContext,
): EntriesPage {
  const archive = new ArchiveReader(snapshot, context);
  const records = byIdentity(snapshot.sources());
  const reader = new EntryReader(archive, ColumnChoice.of(columns));
  const checked: EntriesPage['checked'] = [];
  const entries = wanted
    .toSorted((a, b) => ascending(a.from, b.from))
    .flatMap(({ identity, stream, checkedTo, fetchedTimes, ...range }) => {
      const source = archive.sources.find(({ id }) => id === records.get(identity)?.id);
      if (!source || !reader.hasRoom()) return [];
      const [key, behind] = [
        { sourceId: source.id, stream },
        { from: checkedTo, to: range.from },
      ];
      const times = lateTimes(snapshot, key, context.encoders.of(source), behind, fetchedTimes);
      const late = reader.readAt(source, stream, times);
      if (late.length === 0 && reader.hasRoom())
        checked.push({ identity, stream, sealedTo: snapshot.liveRange(key).from });
      const contents = range.from < range.to && reader.hasRoom() ? reader.read(source, stream, range) : [];
      const place = { identity, stream, source: source.uuid, sourceName: source.name };
      return [...late, ...contents].map((content) => ({ ...place, ...content }));
    });
  const hole = archive.placedHoles(ALL_TIME).at(0);
  if (hole) throw new CambiumError('damaged', `${describeHole(hole, archive.sources)}.`);
  return { entries: entries.sort((a, b) => ascending(a.ts, b.ts)), checked, undecoded: reader.undecoded };
}

class EntryReader {
  readonly undecoded: EntriesPage['undecoded'] = [];
  readonly #archive: ArchiveReader;
  readonly #choice: ColumnChoice | undefined;
  readonly #layouts = new Map<Outline['columns'], Layout>();
  #room = PAGE_VALUES;

  constructor(archive: ArchiveReader, choice: ColumnChoice | undefined) {
    this.#archive = archive;
    this.#choice = choice;
  }

  hasRoom(): boolean {
    return this.#room > 0;
  }

  /** The rows at these times, or the first of them. */
  readAt(source: SourceInfo, stream: string, times: readonly bigint[]): Content[] {
    const [span, wanted] = [spanOfTimes(times), new Set(times)];
    if (!span) return [];
    const contents = this.read(source, stream, { from: span.first, to: span.last + 1n });
    const late = contents.filter(({ ts, rows, unreadable = [] }) =>
      rows.length > 0 ? wanted.has(ts) : unreadable.some((time) => wanted.has(time)),
    );
    if (late.length > 0 || this.hasRoom()) return late;
    this.#room = PAGE_VALUES;
    const reached = contents.at(-1)?.ts ?? span.last;
    return this.readAt(
      source,
      stream,
      times.filter((time) => time > reached),
    );
  }

  read(source: SourceInfo, stream: string, range: Range): Content[] {
    const place = { source: source.uuid, sourceName: source.name, stream };
    const info = source.streams.find(({ name }) => name === stream);
    const frontier = source.frontiers.find((each) => each.stream === stream);
    const lost = overtaken(range.from, info?.first, frontier);
    const contents: Content[] = lost
      ? [{ ts: earlier(lost.to, range.to) - 1n, rows: [], missed: { ...place, ...lost } }]
      : [];
    if (!info) return contents;

    const reader = this.#archive.of({ sourceId: source.id, stream });
    const occupants = occupantsOf(this.#archive.supportOf(reader));
    const read: Content[] = [];
    for (const [piece, outline] of reader.piecesFrom(range.from)) {
      if (piece.first >= range.to) break;
      for (const content of this.#rowsOf(reader, piece, outline, range, occupants)) read.push(content);
      if (!this.hasRoom()) break;
    }
    const reached = { from: range.from, to: this.hasRoom() ? range.to : (read.at(-1)?.ts ?? range.from) + 1n };
    const unreplicated = readMissed(source.metadata).flatMap((each) =>
      each.stream === stream ? { ...each, ...UNREPLICATED } : [],
    );
    const { undecoded = [], unreadable = [] } = Object.groupBy(reader.losses(), ({ reason }) =>
      reason === 'no-encoder' ? 'undecoded' : 'unreadable',
    );
    const clipped = (losses: readonly Loss[]): Missed[] =>
      losses
        .filter(({ from, to }) => from < reached.to && to > reached.from)
        .map((loss) => ({ ...loss, ...place, from: later(loss.from, range.from), to: earlier(loss.to, range.to) }));
    const unreadableTimes = (): bigint[] => [
      ...new Set(reader.snapshot.liveTimes(reader.place)).difference(
        new Set(read.flatMap(({ ts, rows }) => (rows.length > 0 ? ts : []))),
      ),
    ];
    this.undecoded.push(...clipped(undecoded.map(omitted)));
    for (const missed of clipped([
      ...unreplicated.filter(({ to }) => !lost || to > lost.to),
      ...unreadable.map(omitted),
    ])) {
      // Sound rows may lie among the missed ones, and must not count as acknowledged with them.
      const nextRow = read.find(({ ts }) => ts >= missed.from)?.ts ?? missed.to;
      const end = earlier(missed.to, nextRow);
      const within = { from: missed.from, to: earlier(missed.to, reached.to) };
      const times = unreadableTimes().filter((ts) => includes(within, ts));
      contents.push({ ts: end - 1n, rows: [], missed, unreadable: times.filter((ts) => ts < end) });
      for (const ts of times) if (ts >= end) contents.push({ ts, rows: [], unreadable: [ts] });
    }
    return contents.concat(read);
  }

  /** A piece that is read to its end gets an entry there, with rows or without, so that the position passes it. */
  #rowsOf(
    reader: StreamReader,
    piece: Piece,
    outline: Outline,
    range: Range,
    occupants: Occupants | undefined,
  ): Content[] {
    const layout = getOrAdd(this.#layouts, outline.columns, () => layoutOf(reader, outline.columns, this.#choice));
    const { indexes, named, time, occupant } = layout;

    const to = time < 0 ? range.to : this.#endOfRoom(reader, piece, outline, layout, range);
    const byTime = new Map<bigint, FollowedRow[]>();
    for (const { children, numRows } of indexes.length > 0 ? reader.tables(piece, indexes) : []) {
      for (let row = 0; row < numRows; row++) {
        // Where no encoder says which column is time, every row of the piece counts as at its end.
        const ts = (children[time]?.at(row) as bigint | null | undefined) ?? piece.last;
        if (!includes({ from: range.from, to }, ts)) continue;
        const cells = named.map(({ name, place, column }): [string, Cell] => [
          name,
          cellOf(children[place]?.at(row), column),
        ]);
        const labels = occupants?.get(children[occupant]?.at(row) as bigint) ?? [];
        getOrAdd(byTime, ts, () => []).push(rowOf([...cells, ...labels]));
      }
    }
    if (reader.isLeftOut(piece)) return [];
    getOrAdd(byTime, earlier(piece.last, to - 1n), () => []);
    this.#room = to < range.to ? 0 : this.#room - sum([...byTime.values()], (rows) => 1 + rows.length * layout.weight);
    return [...byTime].map(([ts, rows]) => ({ ts, rows })).sort((a, b) => ascending(a.ts, b.ts));
  }

  /** The time before which the piece's rows fit in the page. Those of one time stay together. */
  #endOfRoom(reader: StreamReader, piece: Piece, outline: Outline, layout: Layout, range: Range): bigint {
    const most = Math.ceil(this.#room / layout.weight);
    if (outline.rows <= most) return range.to;
    const times = reader.values<bigint>(piece, timeIndex(reader, outline.columns));
    const wanted = times.filter((ts) => includes(range, ts)).sort(ascending);
    return wanted.length > most ? (wanted[most - 1] ?? range.to) + 1n : range.to;
  }
}

const omitted = (omission: Omission): Loss => lossOf(omission, 'unreadable', omission.detail);
