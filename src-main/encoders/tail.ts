// Turns a stream's live rows into segments, for a seal, an export or a read alike.

import type { Row, Segment, StreamKey } from '../archive/records.ts';
import { PART, type Snapshot } from '../archive/snapshot.ts';
import { ascending } from '../common/collections.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import { checkSegment } from './check.ts';
import { consuming, type Encoder, PASSED_OVER } from './encoder.ts';
import type { EncodeContext, StreamContext } from './module.ts';

export interface Tail {
  key: StreamKey;
  uuid: string | null;
  encoder: Encoder;
  /** Every stream of the source. */
  streams: ReadonlySet<string>;
  /** The most rows in one segment, where that should differ from the usual. */
  maxRows?: number;
  /** Only the rows in this range. */
  within?: Range;
}

export interface TailLosses {
  /** Rows that no segment holds and that a seal would lose, by time, with the reason. */
  unreadable: Map<bigint, string>;
  droppedValues: { ts: bigint; column: string }[];
}

interface Part extends TailLosses {
  rows: Row[];
  earlier: readonly Row[];
  segment: Segment | undefined;
  /** The run of `rows` that the segment accounts for. */
  start: number;
  end: number;
}

/** Encodes a stream's live rows as one or more segments, and hands each over with its last row. */
export function encodeTail(snapshot: Snapshot, tail: Tail, take: (segment: Segment, lastRow: Row) => void): TailLosses {
  const losses: TailLosses = { unreadable: new Map(), droppedValues: [] };
  for (const { rows, segment, start, end, unreadable, droppedValues } of encodeParts(snapshot, tail)) {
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
  const parts = snapshot.liveParts(tail.key, { from: ALL_TIME.from, to: time });
  return parts.reduce<Row[]>((earlier, rows) => anchorsIn(tail, [...earlier, ...rows]), []);
}

function* encodeParts(snapshot: Snapshot, tail: Tail): Generator<Part> {
  const { within = ALL_TIME, maxRows } = tail;
  const parts = snapshot.liveParts(tail.key, within, maxRows ? { rows: maxRows, bytes: Infinity } : PART);
  let previous: Part | undefined;
  for (const rows of parts) {
    const earlier = previous
      ? anchorsIn(tail, [...previous.earlier, ...previous.rows])
      : (anchorsBefore(snapshot, tail, within.from) ?? []);
    const part = encodePart(tail, earlier, rows);
    if (previous && !meetCleanly(previous, part)) {
      // This encoder cannot be cut here without losing rows, so it gets all the rest at once.
      previous = encodePart(tail, previous.earlier, [previous.rows, rows, ...parts].flat());
    } else {
      if (previous) yield previous;
      previous = part;
    }
  }
  if (previous) yield previous;
}

/** Whether every row near the edge between two parts is in a segment, or reported as unreadable. */
function meetCleanly(before: Part, after: Part): boolean {
  const areReported = ({ unreadable }: Part, rows: Row[]): boolean => rows.every(({ ts }) => unreadable.has(ts));
  return (
    areReported(before, before.rows.slice(before.end)) &&
    areReported(after, after.segment ? after.rows.slice(0, after.start) : after.rows)
  );
}

function encodePart(tail: Tail, earlier: readonly Row[], rows: Row[]): Part {
  const losses: TailLosses = { unreadable: new Map(), droppedValues: [] };
  const context: EncodeContext = {
    ...contextOf(tail),
    sourceId: tail.key.sourceId,
    uuid: tail.uuid,
    earlier,
    skipRow: ({ ts }, reason) => losses.unreadable.set(ts, reason),
    dropValue: ({ ts }, column) => losses.droppedValues.push({ ts, column }),
  };
  // A user's encoder may sort or empty the array that it is given.
  const segment = asking(tail, () => tail.encoder.encode(context, [...rows])) ?? undefined;
  const [start, end] = segment ? checkSegment(segment, rows, tail.key.stream) : [0, 0];
  return { ...losses, rows, earlier, segment, start, end };
}

const contextOf = ({ key, streams }: Tail): StreamContext => ({ stream: key.stream, streams });

const anchorsIn = (tail: Tail, rows: readonly Row[]): Row[] =>
  asking(tail, () => (tail.encoder.anchors?.(contextOf(tail), rows) ?? []).toSorted((a, b) => ascending(a.ts, b.ts)));

function asking<Answer>({ encoder, key }: Tail, ask: () => Answer): Answer {
  try {
    return ask();
  } catch (error) {
    const message = `The ${encoder.name} encoder failed on ${key.stream}: ${messageOf(error)}.`;
    throw new CambiumError('encoder', message, { cause: error });
  }
}
