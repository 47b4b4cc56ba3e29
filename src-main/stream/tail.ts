// Turns a stream's live rows into segments, for a seal, an export or a read alike.

import type { Row, Segment } from '../archive/records.ts';
import { PART, type Snapshot } from '../archive/snapshot.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import { readAhead } from '../compute/pool.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import { streamNamesOf } from '../contract/totals.ts';
import type { Encoders } from '../encoders/choose.ts';
import { consuming, PASSED_OVER } from '../encoders/encoder.ts';
import { anchorsIn, beginPart, type Encoded, encodePart, type Encoding, type TailLosses } from '../encoders/part.ts';

/** A stream's live rows, with all that their encoder needs to know. */
export interface Tail extends Encoding {
  /** The most rows in one segment, where that should differ from the usual. */
  maxRows?: number;
  /** Only the rows in this range. */
  within?: Range;
}

/** Undefined where the source has no encoder. */
export function tailOf(source: SourceInfo, stream: string, encoders: Encoders): Tail | undefined {
  const encoder = encoders.of(source);
  return (
    encoder && { key: { sourceId: source.id, stream }, uuid: source.uuid, encoder, streams: streamNamesOf(source) }
  );
}

interface PartRows {
  rows: Row[];
  earlier: readonly Row[];
}

type Part = PartRows & Encoded;

/** Each split encodes the rest of its part again. */
const MOST_SPLITS = 32;

type BegunPart = PartRows & { finish: () => Encoded };
type BegunTail = Tail & { parts?: Iterable<BegunPart> };

/** Starts on each tail while the one before is dealt with, so that short ones use the pool too. Each is to be encoded once. */
export function beginningAhead<Own extends Tail>(snapshot: Snapshot, tails: readonly Own[]): Iterable<Own> {
  const begin = (tail: Own): Own & BegunTail => {
    const rest = beginParts(snapshot, tail);
    const first = rest.next();
    return { ...tail, parts: [first.done ? [] : [first.value], rest].values().flatMap((parts) => parts) };
  };
  return readAhead(tails.values().map(begin));
}

/** Encodes a stream's live rows as one or more segments, and hands each over with its last row. */
export function encodeTail(
  snapshot: Snapshot,
  tail: BegunTail,
  take: (segment: Segment, lastRow: Row) => void,
): TailLosses {
  const losses: TailLosses = { unreadable: new Map(), droppedValues: [] };
  const parts = encodeParts(snapshot, tail).flatMap((part) => splitAtMisfits(tail, part));
  for (const { rows, segment, start, end, unreadable, droppedValues } of parts) {
    for (const [ts, reason] of unreadable) losses.unreadable.set(ts, reason);
    for (const dropped of droppedValues) losses.droppedValues.push(dropped);
    const readable = rows.slice(start, end).filter(({ ts }) => !unreadable.has(ts));
    const lastRow = readable.at(-1);
    if (!segment || !lastRow) continue;

    // Rows after the segment stay live, but those before it are shadowed.
    for (const { ts } of rows.slice(0, start)) if (!unreadable.has(ts)) losses.unreadable.set(ts, PASSED_OVER);
    // An encoder counts the rows that it skips, but the catalog should not promise rows that are gone.
    take({ ...segment, ...consuming(readable) }, lastRow);
  }
  return losses;
}

/** The live rows before `time` that later ones need, or undefined if any of them may be. */
export function neededBefore(snapshot: Snapshot, tail: Tail, time: bigint): Row[] | undefined {
  const anchors = anchorsBefore(snapshot, tail, time);
  if (anchors) return anchors;
  // An encoder that does not say is tried on the later rows alone.
  const [part] = encodeParts(snapshot, { ...tail, within: { from: time, to: ALL_TIME.to } });
  return !part || (part.segment && part.start === 0 && part.unreadable.size === 0) ? [] : undefined;
}

function anchorsBefore(snapshot: Snapshot, tail: Tail, time: bigint): Row[] | undefined {
  if (!tail.encoder.anchors) return undefined;
  if (tail.encoder.keepsEveryRow) return [];
  const parts = snapshot.liveParts(tail.key, { from: ALL_TIME.from, to: time });
  return parts.reduce<Row[]>((earlier, rows) => anchorsIn(tail, [...earlier, ...rows]), []);
}

function* beginParts(snapshot: Snapshot, tail: Tail): Generator<BegunPart> {
  const { within = ALL_TIME, maxRows } = tail;
  let previous: PartRows | undefined;
  for (const rows of snapshot.liveParts(tail.key, within, maxRows ? { rows: maxRows, bytes: Infinity } : PART)) {
    const earlier = previous
      ? anchorsIn(tail, [...previous.earlier, ...previous.rows])
      : (anchorsBefore(snapshot, tail, within.from) ?? []);
    previous = { rows, earlier };
    yield { rows, earlier, finish: beginPart(tail, earlier, rows) };
  }
}

function* encodeParts(snapshot: Snapshot, tail: BegunTail): Generator<Part> {
  const parts = readAhead(tail.parts ?? beginParts(snapshot, tail));
  let previous: Part | undefined;
  for (const { finish, ...given } of parts) {
    const part = { ...given, ...finish() };
    if (previous && !meetCleanly(previous, part)) {
      // This encoder cannot be cut here without losing rows, so it gets all the rest at once.
      const { earlier }: PartRows = previous;
      const rows: Row[] = [previous, part, ...parts].flatMap((each) => each.rows);
      previous = { earlier, rows, ...encodePart(tail, earlier, rows) };
    } else {
      if (previous) yield previous;
      previous = part;
    }
  }
  if (previous) yield previous;
}

/** A value that has no place in its column, as when a counter turns into a gauge, may have one in a segment of its own. */
function* splitAtMisfits(tail: Tail, whole: Part): Generator<Part> {
  const partOf = (earlier: readonly Row[], rows: Row[]): Part => ({
    earlier,
    rows,
    ...encodePart(tail, earlier, rows),
  });
  let rest = whole;
  for (let splits = 0; splits < MOST_SPLITS; splits++) {
    const misfits = new Set(rest.droppedValues.map(({ ts }) => ts));
    const at = misfits.size > 0 ? rest.rows.findIndex(({ ts }) => misfits.has(ts)) : 0;
    if (at <= 0) break;
    const head = partOf(rest.earlier, rest.rows.slice(0, at));
    const next = partOf(anchorsIn(tail, [...head.earlier, ...head.rows]), rest.rows.slice(at));
    const isGain =
      next.droppedValues.length < rest.droppedValues.length || next.droppedValues[0]?.ts !== next.rows[0]?.ts;
    if (!isGain || !meetCleanly(head, next) || head.unreadable.size + next.unreadable.size > rest.unreadable.size)
      break;
    yield head;
    rest = next;
  }
  yield rest;
}

/** Whether every row near the edge between two parts is in a segment, or reported as unreadable. */
function meetCleanly(before: Part, after: Part): boolean {
  const areReported = ({ unreadable }: Part, rows: Row[]): boolean => rows.every(({ ts }) => unreadable.has(ts));
  return (
    areReported(before, before.rows.slice(before.end)) &&
    areReported(after, after.segment ? after.rows.slice(0, after.start) : after.rows)
  );
}
