// Has an encoder make one segment from a part of a tail, and checks its answer.

import type { Row, Segment, StreamKey } from '../archive/records.ts';
import { ascending, sum } from '../common/collections.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import { submit, type Task } from '../compute/pool.ts';
import { type PackedAppends, RowPacker, unpackAppends } from '../contract/packed-rows.ts';
import { checkSegment } from './check.ts';
import { builtIn } from './choose.ts';
import type { Encoder } from './encoder.ts';
import { asBuffer } from './json/members.ts';
import type { EncodeContext, StreamContext } from './module.ts';

/** A stream, with all that its encoder needs to know. */
export interface Encoding {
  key: StreamKey;
  uuid: string | null;
  encoder: Encoder;
  /** Every stream of the source. */
  streams: ReadonlySet<string>;
}

export interface TailLosses {
  /** Rows that no segment holds and that a seal would lose, by time, with the reason. */
  unreadable: Map<bigint, string>;
  droppedValues: { ts: bigint; column: string }[];
}

export const isLossless = ({ unreadable, droppedValues }: TailLosses): boolean =>
  unreadable.size + droppedValues.length === 0;

export interface Encoded extends TailLosses {
  segment: Segment | undefined;
  /** The run of the rows that the segment accounts for. */
  start: number;
  end: number;
}

type PackedPart = Omit<Encoding, 'encoder'> & { encoderName: string; packed: PackedAppends };

export const ENCODE_PART: Task<PackedPart, Encoded> = {
  name: 'encode part',
  run({ encoderName, packed, ...encoding }) {
    const encoder = builtIn(encoderName);
    if (!encoder) throw new Error(`${encoderName} is not built in`);
    const [earlier = [], rows = []] = unpackAppends(packed, asBuffer(packed.bytes)).map((append) => append.rows);
    return encodePart({ ...encoding, encoder }, earlier, rows);
  },
};

/** Returns a function that gives the result. A user's encoder is not asked until then, and only on this thread. */
export function beginPart(encoding: Encoding, earlier: readonly Row[], rows: readonly Row[]): () => Encoded {
  const { encoder, key, uuid, streams } = encoding;
  const runHere = (): Encoded => encodePart(encoding, earlier, rows);
  if (builtIn(encoder.name) !== encoder) return runHere;
  const packedPart = (): PackedPart => {
    const packer = new RowPacker();
    for (const some of [earlier, rows]) {
      const named = some.map(({ ts, wallOffset, bytes }) => ({ stream: 'part', ts, wallOffset, data: bytes }));
      packer.add(key.sourceId, named, Infinity);
    }
    const { sourceId, stream } = key;
    return { key: { sourceId, stream }, uuid, streams, encoderName: encoder.name, packed: packer.pack() };
  };
  return submit(
    ENCODE_PART,
    sum(rows, ({ bytes }) => bytes.length),
    packedPart,
    runHere,
  );
}

export function encodePart(encoding: Encoding, earlier: readonly Row[], rows: readonly Row[]): Encoded {
  const losses: TailLosses = { unreadable: new Map(), droppedValues: [] };
  const context: EncodeContext = {
    ...contextOf(encoding),
    sourceId: encoding.key.sourceId,
    uuid: encoding.uuid,
    earlier,
    skipRow: ({ ts }, reason) => losses.unreadable.set(ts, reason),
    dropValue: ({ ts }, column) => losses.droppedValues.push({ ts, column }),
  };
  // A user's encoder may sort or empty the array that it is given.
  const segment = asking(encoding, () => encoding.encoder.encode(context, [...rows])) ?? undefined;
  const [start, end] = segment ? checkSegment(segment, rows, encoding.key.stream) : [0, 0];
  return { ...losses, segment, start, end };
}

const contextOf = ({ key, streams }: Encoding): StreamContext => ({ stream: key.stream, streams });

export const anchorsIn = (encoding: Encoding, rows: readonly Row[]): Row[] =>
  asking(encoding, () =>
    (encoding.encoder.anchors?.(contextOf(encoding), rows) ?? []).toSorted((a, b) => ascending(a.ts, b.ts)),
  );

function asking<Answer>({ encoder, key }: Encoding, ask: () => Answer): Answer {
  try {
    return ask();
  } catch (error) {
    const message = `The ${encoder.name} encoder failed on ${key.stream}: ${messageOf(error)}.`;
    throw new CambiumError('encoder', message, { cause: error });
  }
}
