// Works out one source from its copies, with each row once. It only reads.

import type { Row } from '../../archive/records.ts';
import { ascending, byUtf8, getOrAdd, sum } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME, covers, earlier, joinSpans, later, type Span, touches } from '../../common/span.ts';
import type { Conflict, Overlap } from '../../contract/facts.ts';
import type { Omission } from '../../contract/reports.ts';
import { type Encoder, PASSED_OVER } from '../../encoders/encoder.ts';
import { type DroppedValue, droppedValues, omission, placeOf, unreadableRows } from '../../stream/losses.ts';
import { timesOf } from '../../stream/piece.ts';
import { sealedPieces } from '../../stream/seal.ts';
import { neededBefore, type Tail } from '../../stream/tail.ts';
import type { Job } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';
import { type Excerpt, liveRowsOf, liveWithin, type Run, type StreamExcerpt } from './excerpt.ts';
import { type Joining, overlay, type OwnedPiece } from './join-segments.ts';
import { withoutSuperseded } from './thinned.ts';

export interface JoinedStream {
  pieces: OwnedPiece[];
  live: Run | undefined;
  /** Oldest first, each with the copy that it comes from. */
  liveRows: () => Iterable<[Row, Excerpt]>;
}

export interface Joined {
  /** Where they differ, the earlier counts. */
  copies: readonly Excerpt[];
  encoder: Encoder | undefined;
  streams: Map<string, JoinedStream>;
  /** Rows that an earlier copy also has, by copy and stream. */
  overlaps: Overlap[];
  conflicts: Conflict[];
  /** Damaged segments whose rows all come from another copy. */
  replaced: Omission[];
  /** Rows of those that no copy has whole, live rows that had to be sealed and could not be, and single values that sealing has no place for. */
  leftOut: Omission[];
  dropped: DroppedValue[];
}

type Losses = Pick<Joined, 'leftOut' | 'dropped'>;

interface Part extends StreamExcerpt {
  copy: Excerpt;
  tail: Tail | undefined;
}

export function joinCopies(
  copies: readonly Excerpt[],
  job: Job,
  advance: (step: string, bytes: number) => void,
): Joined {
  refuseMixedEncoders(copies);
  const names = new Set(copies.flatMap(({ streams }) => [...streams.keys()]));
  // One copy may lack the stream by which the encoder tells how to read another.
  const everyStream = new Set(copies.flatMap(({ source }) => source.streams.map(({ name }) => name)));
  const encoder = copies.map(({ source }) => job.encoders.of(source)).find(Boolean);
  const findings = { overlaps: [], conflicts: [], replaced: [], leftOut: [], dropped: [] };
  const joined: Joined = { copies, encoder, streams: new Map(), ...findings };

  for (const stream of [...names].sort(byUtf8)) {
    const parts = copies.flatMap((copy): Part[] => {
      const { id, uuid } = copy.source;
      const excerpt = copy.streams.get(stream);
      const tail = encoder && { key: { sourceId: id, stream }, uuid, encoder, streams: everyStream };
      return excerpt ? [{ ...excerpt, pieces: withoutSuperseded(copy, stream, copies, tail), copy, tail }] : [];
    });
    const tally = new Tally(stream);
    const damaged = new Map<OwnedPiece, string>();
    const content = joinStream(stream, parts, joined, {
      tail: parts[0]?.tail,
      onHeld: (rows, copy, other) => tally.add(rows, copy, other),
      onDamaged: (piece, reason) => damaged.set(piece, reason),
      needsEncoder: () => refuseWithoutEncoder(stream, parts),
      advance: (bytes) => advance(`Comparing the copies of ${stream}`, bytes),
    });
    joined.streams.set(stream, content);
    for (const [piece, detail] of damaged) {
      const lost = omission(
        placeOf(piece.owner.snapshot, piece.owner.source, stream),
        piece,
        'damaged-segment',
        detail,
      );
      const missing = lost.rows - rowsWithin(content.pieces, lost, encoder);
      if (missing > 0) joined.leftOut.push({ ...lost, rows: missing });
      else joined.replaced.push(lost);
    }
    joined.overlaps.push(...tally.overlaps.values());
    joined.conflicts.push(...tally.conflicts.values());
  }
  return joined;
}

function rowsWithin(pieces: readonly OwnedPiece[], { first, last }: Span, encoder: Encoder | undefined): number {
  const range = { from: first, to: last + 1n };
  return sum(
    pieces.filter((piece) => touches(range, piece)),
    (piece) => (covers(range, piece) ? piece.rows : ((encoder && timesOf(piece, encoder, range)?.size) ?? 0)),
  );
}

function joinStream(stream: string, parts: readonly Part[], losses: Losses, joining: Joining): JoinedStream {
  const [only, second] = parts;
  if (only && !second) {
    const { copy, live } = only;
    const pieces = only.pieces.map((piece) => ({ ...piece, owner: copy }));
    return { pieces, live, liveRows: () => mergeLiveRows(stream, [only], ALL_TIME.from) };
  }

  const liveFrom = startOfLiveRows(stream, parts, joining);
  const pieces = parts.reduce<OwnedPiece[]>((held, part) => {
    const own = [...part.pieces, ...sealedBefore(stream, part, liveFrom, losses, joining)];
    const inOrder = own.map((piece) => ({ ...piece, owner: part.copy })).sort((a, b) => ascending(a.first, b.first));
    return overlay(held, inOrder, joining);
  }, []);

  let live: Run | undefined;
  for (const [{ ts, bytes }] of mergeLiveRows(stream, parts, liveFrom, joining.onHeld)) {
    const rows = (live?.rows ?? 0) + 1;
    live = { first: live?.first ?? ts, last: ts, rows, bytes: (live?.bytes ?? 0) + bytes.length };
    if (rows % 1000 === 0) joining.advance(0);
  }
  return { pieces, live, liveRows: () => mergeLiveRows(stream, parts, liveFrom) };
}

/** A live row before the end of any segment would be invisible, so all that are must be sealed. */
function startOfLiveRows(stream: string, parts: readonly Part[], { needsEncoder }: Joining): bigint {
  let start = parts.flatMap(({ pieces }) => pieces).reduce((time, { last }) => later(time, last + 1n), ALL_TIME.from);
  // The rest of a tail that is cut there may be unreadable without its beginning. Then it is sealed too.
  const isStranded = ({ live, tail, copy }: Part): boolean => {
    if (!live || live.first >= start || live.last < start) return false;
    const rest = liveWithin(copy.snapshot, { sourceId: copy.source.id, stream }, { from: start, to: live.within.to });
    const standsIn = (other: Part): boolean =>
      other.live !== undefined && other.live.first === rest?.first && other.live.last >= live.last;
    return !parts.some(standsIn) && neededBefore(copy.snapshot, tail ?? needsEncoder(), start)?.length !== 0;
  };
  for (let part = parts.find(isStranded); part?.live; part = parts.find(isStranded)) start = part.live.last + 1n;
  return start;
}

function sealedBefore(
  stream: string,
  { copy, live, tail }: Part,
  time: bigint,
  losses: Losses,
  joining: Joining,
): Part['pieces'] {
  const key = { sourceId: copy.source.id, stream };
  const early = live && liveWithin(copy.snapshot, key, { from: live.first, to: earlier(time, live.within.to) });
  if (!early) return [];
  const within = { ...(tail ?? joining.needsEncoder()), within: early.within };
  const { pieces, losses: lost } = sealedPieces(copy.snapshot, within, () => joining.advance(0));
  const place = placeOf(copy.snapshot, copy.source, stream);
  const rows = early.rows - totalRows(pieces);
  const whole = omission(place, early, 'unreadable-rows', PASSED_OVER);
  if (rows > 0) losses.leftOut.push({ ...(unreadableRows(place, lost)[0] ?? whole), rows });
  for (const value of droppedValues(place, lost)) losses.dropped.push(value);
  return pieces;
}

function* mergeLiveRows(
  stream: string,
  parts: readonly Part[],
  from: bigint,
  onHeld?: Joining['onHeld'],
): Generator<[Row, Excerpt]> {
  const cursors = parts.flatMap(({ copy, live }) => {
    if (!live) return [];
    const rows = liveRowsOf(copy, stream, { from: later(from, live.first), to: live.within.to });
    return { copy, rows, row: rows.next().value as Row | undefined };
  });
  for (;;) {
    let oldest: [Row, Excerpt] | undefined;
    for (const { row, copy } of cursors) if (row && (!oldest || row.ts < oldest[0].ts)) oldest = [row, copy];
    if (!oldest) return;
    const [kept, owner] = oldest;
    for (const cursor of cursors) {
      const { row, copy } = cursor;
      if (row?.ts !== kept.ts) continue;
      const isSame =
        row === kept || (row.wallOffset === kept.wallOffset && Buffer.compare(row.bytes, kept.bytes) === 0);
      if (row !== kept) onHeld?.({ first: row.ts, last: row.ts, rows: 1 }, copy, isSame ? undefined : owner);
      cursor.row = cursor.rows.next().value as Row | undefined;
    }
    yield oldest;
  }
}

/** One stream's overlaps and conflicts. */
class Tally {
  readonly overlaps = new Map<Excerpt, Overlap>();
  readonly conflicts = new Map<string, Conflict>();
  readonly #stream: string;

  constructor(stream: string) {
    this.#stream = stream;
  }

  add(held: Span & { rows: number }, copy: Excerpt, other: Excerpt | undefined): void {
    const start = (): Overlap => ({
      ...placeOf(copy.snapshot, copy.source, this.#stream),
      ...joinSpans(undefined, held),
      rows: 0,
    });
    const keptFrom = other?.snapshot.file;
    const entry =
      keptFrom === undefined
        ? getOrAdd(this.overlaps, copy, start)
        : getOrAdd(this.conflicts, `${copy.snapshot.file}\0${keptFrom}`, () => ({ ...start(), keptFrom }));
    Object.assign(entry, joinSpans(entry, held), { rows: entry.rows + held.rows });
  }
}

function refuseMixedEncoders(copies: readonly Excerpt[]): void {
  const [first, ...others] = copies.filter(({ record }) => record.metadata.has('encoder'));
  const other = others.find(({ record }) => record.metadata.get('encoder') !== first?.record.metadata.get('encoder'));
  if (!first || !other) return;
  const cause = `The copies of ${first.source.name} in ${first.snapshot.file} and ${other.snapshot.file} name different encoders`;
  throw new CambiumError('encoder-mismatch', `${cause}, so their rows cannot share a stream.`);
}

function refuseWithoutEncoder(stream: string, parts: readonly Part[]): never {
  const [{ source } = { source: undefined }] = parts.map(({ copy }) => copy);
  const named = source?.metadata.get('encoder');
  throw new CambiumError(
    'encoder',
    `The copies of ${stream} of ${source?.name ?? ''} are sealed or cut at different times. Joining them needs ` +
      `${named === undefined ? 'their' : `the "${named}"`} encoder${hint({ field: 'encoders' })}, and one that names its time column.`,
  );
}
