// The frames of dendro's replication protocol 1.

import { CambiumError } from '../common/errors.ts';
import type { DocumentRevision } from './catalog.ts';
import { LIMITS, overLimit } from './limits.ts';
import { badFrames, bool, bytes, type Codec, Cursor, i64, list, map, optional, record } from './wire.ts';
import { text, u32, u64, u8 } from './wire.ts';

/** Stands for the caller store entries sent so far. A subscriber only compares it. Both are 0 before the first. */
export interface IndexState {
  a: bigint;
  b: bigint;
}

interface Identity {
  labels: ReadonlyMap<string, string>;
  metadata: ReadonlyMap<string, string>;
}

interface Bodies {
  handshake: Identity & { uuid: string | null; clockAnchor: bigint; complete: boolean };
  /** One entry of the caller store. */
  index: { name: string; ts: bigint; isDelta: boolean; state: IndexState; bytes: Uint8Array };
  rows: {
    seq: bigint;
    state: IndexState;
    rows: readonly { stream: string; ts: bigint; wallOffset: bigint; bytes: Uint8Array }[];
  };
  segment: { stream: string; rows: bigint; first: bigint; last: bigint; bytes: Uint8Array; index: Uint8Array | null };
  clockOffset: { ts: bigint; offset: bigint };
  sourceUpdate: Identity & { seen: bigint };
  /** Cambium's own: whether the source is finished, once the next rows have been stored. */
  completion: { complete: boolean };
  /** Cambium's own: retention removed this range before it was sent. */
  missed: { stream: string; from: bigint; to: bigint };
  /** Cambium's own, and about no source: the schema that a copy needs, and one revision of a document. */
  schema: { version: number };
  document: { revision: DocumentRevision };
}

export type FrameKind = keyof Bodies;

/** `ordinal` is the number that a handshake gave the source on this connection. */
export type Frame<Kind extends FrameKind = FrameKind> = {
  [Each in Kind]: { kind: Each; ordinal: number } & Bodies[Each];
}[Kind];

const state = record({ a: u64, b: u64 });

/** Cambium's own codes lie far from those that upstream has taken, and below 0x80, from which a reader may not skip. */
const KINDS: { [Kind in FrameKind]: [code: number, body: Codec<Bodies[Kind]>] } = {
  handshake: [1, record({ uuid: optional(text), labels: map, metadata: map, clockAnchor: i64, complete: bool })],
  index: [2, record({ name: text, ts: i64, isDelta: bool, state, bytes })],
  rows: [3, record({ seq: u64, state, rows: list(record({ stream: text, ts: i64, wallOffset: i64, bytes })) })],
  segment: [4, record({ stream: text, rows: u64, first: i64, last: i64, bytes, index: optional(bytes) })],
  clockOffset: [5, record({ ts: i64, offset: i64 })],
  sourceUpdate: [6, record({ seen: i64, labels: map, metadata: map })],
  completion: [0x60, record({ complete: bool })],
  missed: [0x61, record({ stream: text, from: i64, to: i64 })],
  schema: [0x62, record({ version: u8 })],
  document: [
    0x63,
    record({
      revision: record<DocumentRevision>({
        ...{ uuid: text, kind: text, name: text, created: i64 },
        ...{ schema: optional(text), body: optional(text), supersedes: optional(text) },
      }),
    }),
  ],
};

const KIND_OF_CODE = new Map(Object.entries(KINDS).map(([kind, [code]]) => [code, kind as FrameKind]));

const MAGIC = 'dendro-repl\0';
const VERSION = 1;

/** What a stream of frames starts with. */
export const preamble = (): Uint8Array => Uint8Array.of(...new TextEncoder().encode(MAGIC), VERSION, 0);

/**
 * A frame that is too long goes in parts, each headed like a segment of a source that cannot exist. Upstream then stops
 * with an error, where it would pass over a kind that it does not know, and so lose the rows in silence.
 */
const PART_HEADING = Uint8Array.of(KINDS.segment[0], 0xff, 0xff, 0xff, 0xff);
const PART_BYTES = 16 * 2 ** 20;
/** A segment and its index, each at its limit. */
const MOST_BYTES_IN_PARTS = 2 * LIMITS.segmentBytes + 2 ** 20;

const lengthOf = <Kind extends FrameKind>(frame: Frame<Kind>): number =>
  u8.size(0) + u32.size(frame.ordinal) + KINDS[frame.kind][1].size(frame);

export const fitsOneFrame = (frame: Frame): boolean => lengthOf(frame) <= LIMITS.frameBytes;

/** With its length in front, as it goes into a stream. */
export function encodeFrame(frame: Frame): Uint8Array {
  if (fitsOneFrame(frame)) return encodeWhole(frame);
  throw overLimit('stream' in frame ? `A segment of ${frame.stream}` : 'A frame', lengthOf(frame), LIMITS.frameBytes);
}

/** As `encodeFrame`, in parts if need be, which only Cambium reads. */
export function encodeInParts(frame: Frame): Uint8Array[] {
  if (fitsOneFrame(frame)) return [encodeWhole(frame)];
  const payload = encodeWhole(frame).subarray(u32.size(0));
  return Array.from({ length: Math.ceil(payload.length / PART_BYTES) }, (_, index) => {
    const part = payload.subarray(index * PART_BYTES, (index + 1) * PART_BYTES);
    const heading = new Cursor(new Uint8Array(u32.size(0) + PART_HEADING.length + bool.size(true)));
    u32.write(heading, heading.bytes.length - u32.size(0) + part.length);
    heading.bytes.set(PART_HEADING, heading.pass(PART_HEADING.length));
    bool.write(heading, (index + 1) * PART_BYTES >= payload.length);
    return [heading.bytes, part];
  }).flat();
}

function encodeWhole<Kind extends FrameKind>(frame: Frame<Kind>): Uint8Array {
  const [[code, body], length] = [KINDS[frame.kind], lengthOf(frame)];
  const at = new Cursor(new Uint8Array(u32.size(length) + length));
  u32.write(at, length);
  u8.write(at, code);
  u32.write(at, frame.ordinal);
  body.write(at, frame);
  return at.bytes;
}

/** `payload` is what follows a frame's length. Undefined for a kind that a later release has added. */
export function decodeFrame(payload: Uint8Array): Frame | undefined {
  const at = new Cursor(payload);
  const kind = KIND_OF_CODE.get(u8.read(at));
  if (kind === undefined) return undefined;
  const frame = { kind, ordinal: u32.read(at), ...KINDS[kind][1].read(at) } as Frame;
  if (at.offset < payload.length) throw badFrames('a frame is longer than its fields');
  return frame;
}

/** The payload of each frame in a stream, with those that come in parts made whole. */
export async function* payloadsIn(input: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  let [parts, length]: [Uint8Array[], number] = [[], 0];
  for await (const payload of cutIntoFrames(input)) {
    const isPart = PART_HEADING.every((byte, index) => payload[index] === byte);
    if (!isPart && parts.length > 0) throw badFrames('a frame lacks its last part');
    if (!isPart) {
      yield payload;
      continue;
    }
    const part = payload.subarray(PART_HEADING.length + 1);
    parts.push(part);
    if ((length += part.length) > MOST_BYTES_IN_PARTS) throw overLimit('A frame in parts', length, MOST_BYTES_IN_PARTS);
    if (payload[PART_HEADING.length] !== 1) continue;
    const whole = new Cursor(new Uint8Array(length));
    for (const each of parts) whole.bytes.set(each, whole.pass(each.length));
    [parts, length] = [[], 0];
    yield whole.bytes;
  }
  if (parts.length > 0) throw badFrames('it ends inside a frame');
}

async function* cutIntoFrames(input: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  let part: 'preamble' | 'length' | 'payload' = 'preamble';
  let at = new Cursor(new Uint8Array(preamble().length));
  for await (let chunk of input) {
    while (chunk.length > 0) {
      const taken = chunk.subarray(0, at.bytes.length - at.offset);
      chunk = chunk.subarray(taken.length);
      at.bytes.set(taken, at.pass(taken.length));
      if (part === 'preamble') checkPreamble(at);
      if (at.offset < at.bytes.length) break;
      if (part === 'payload') yield at.bytes;
      at = new Cursor(new Uint8Array(part === 'length' ? checkedLength(at) : u32.size(0)));
      part = part === 'length' ? 'payload' : 'length';
    }
  }
  if (part === 'preamble') throw badFrames(at.offset === 0 ? 'it is empty' : 'it ends inside its preamble');
  if (part === 'payload' || at.offset > 0) throw badFrames('it ends inside a frame');
}

/** Every frame of a known kind in a stream. */
export async function* decodeFrames(input: AsyncIterable<Uint8Array>): AsyncGenerator<Frame, void> {
  for await (const payload of payloadsIn(input)) {
    const frame = decodeFrame(payload);
    if (frame) yield frame;
  }
}

function checkPreamble({ bytes: start, view, offset }: Cursor): void {
  if (!MAGIC.startsWith(String.fromCharCode(...start.subarray(0, Math.min(offset, MAGIC.length)))))
    throw badFrames('it does not start with "dendro-repl". A login script that prints something can cause this');
  const version = offset === start.length ? view.getUint16(MAGIC.length, true) : VERSION;
  if (version === VERSION) return;
  throw new CambiumError('unsupported', `The publisher speaks protocol ${version}, and Cambium only ${VERSION}.`);
}

function checkedLength({ view }: Cursor): number {
  const length = view.getUint32(0, true);
  if (length === 0) throw badFrames('a frame has the length 0');
  if (length > LIMITS.frameBytes) throw overLimit('A frame', length, LIMITS.frameBytes);
  return length;
}
