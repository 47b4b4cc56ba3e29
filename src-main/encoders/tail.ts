import type { Row, Segment, StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import { checkSegment } from './check.ts';
import { consuming, type EncodeContext, type Encoder } from './encoder.ts';

export interface Tail {
  key: StreamKey;
  encoder: Encoder;
  /** Every stream of the source. */
  streams: ReadonlySet<string>;
}

export interface TailLosses {
  /** Rows that no segment holds and that a seal would lose, by time, with the reason. */
  unreadable: Map<bigint, string>;
  droppedValues: { ts: bigint; column: string }[];
}

/** Encodes a stream's live rows as one or more segments, and hands each over with its last row. */
export function encodeTail(
  snapshot: Snapshot,
  { key, encoder, streams }: Tail,
  take: (segment: Segment, lastRow: Row) => void,
): TailLosses {
  const losses: TailLosses = { unreadable: new Map(), droppedValues: [] };
  const context: EncodeContext = {
    stream: key.stream,
    streams,
    earlier: [],
    skipRow: ({ ts }, reason) => losses.unreadable.set(ts, reason),
    dropValue: ({ ts }, column) => losses.droppedValues.push({ ts, column }),
  };
  let previous: Row[] = [];
  // Rows that the encoder passed over stay live, unless a later segment comes to shadow them.
  let passedOver: bigint[] = [];

  for (const rows of snapshot.liveParts(key)) {
    if (previous.length > 0) context.earlier = encoder.anchors?.(context, [...context.earlier, ...previous]) ?? [];
    previous = rows;
    const segment = encodePart(encoder, context, rows);
    const [start, end] = segment ? checkSegment(segment, rows, key.stream) : [rows.length, rows.length];
    for (const { ts } of rows.slice(0, start)) passedOver.push(ts);
    const readable = rows.slice(start, end).filter(({ ts }) => !losses.unreadable.has(ts));
    const lastRow = readable.at(-1);
    if (!segment || !lastRow) continue;

    for (const ts of passedOver) if (!losses.unreadable.has(ts)) losses.unreadable.set(ts, 'the encoder skipped it');
    passedOver = rows.slice(end).map(({ ts }) => ts);
    // An encoder counts the rows that it skips, but the catalog should not promise rows that are gone.
    take({ ...segment, ...consuming(readable) }, lastRow);
  }
  return losses;
}

function encodePart(encoder: Encoder, context: EncodeContext, rows: readonly Row[]): Segment | undefined {
  try {
    return encoder.encode(context, rows);
  } catch (error) {
    const message = `The ${encoder.version} encoder failed on ${context.stream}: ${messageOf(error)}.`;
    throw new CambiumError('encoder', message, { cause: error });
  }
}
