// Writes a joined source: into a new archive, or over one of its own copies.

import type { Editor } from '../../archive/editor.ts';
import type { SourceRecord, StreamKey, StreamRow } from '../../archive/records.ts';
import type { SegmentCopier } from '../../archive/segment-copier.ts';
import { getOrAdd } from '../../common/collections.ts';
import { includes } from '../../common/span.ts';
import type { Omission } from '../../contract/reports.ts';
import { rowsIn } from '../../contract/totals.ts';
import type { Encoder } from '../../encoders/encoder.ts';
import { FrameCheck } from '../../stream/frame-check.ts';
import { damagedSegments, placeOf } from '../../stream/losses.ts';
import { segmentOf } from '../../stream/piece.ts';
import { check } from '../support/job.ts';
import { totalBytes, totalRows } from '../support/reporting.ts';
import { type Excerpt, totalsOf } from './excerpt.ts';
import type { OwnedPiece } from './join-segments.ts';
import type { Joined, JoinedStream } from './join.ts';

const ROWS_PER_STEP = 2000;
const BYTES_PER_STEP = 8 * 2 ** 20;

type Advance = (step: string, bytes: number) => void;

export const rowsOfJoined = ({ streams }: Joined): number =>
  totalRows([...streams.values()].flatMap((stream) => totalsOf(stream) ?? []));

/**
 * If one of the copies was read from `editor`, it must be whole, and it is brought up to the rest. Returns the damaged
 * segments that it has copied.
 */
export function storeJoined(
  editor: Editor,
  joined: Joined,
  record: SourceRecord,
  advance: Advance,
  copier?: SegmentCopier,
): Omission[] {
  const damaged: Omission[][] = [];
  const target = joined.copies.find(({ snapshot }) => snapshot === editor);
  const sourceId = target?.source.id ?? editor.addSource(record);
  if (target) editor.changeSource(sourceId, record);

  for (const [stream, content] of joined.streams) {
    const key = { sourceId, stream };
    const step = (bytes: number): void => advance(`Copying ${stream}`, bytes);
    damaged.push(storeSegments(editor, key, content, { target, encoder: joined.encoder, copier }, step));
    storeLiveRows(editor, key, content, target, step);
  }
  for (const copy of joined.copies.filter((each) => each !== target)) {
    for (const name of copy.callerRanges.keys()) {
      storeCallerRows(editor, { sourceId, stream: name }, copy);
      advance('Copying the caller store', 0);
    }
    for (const offset of copy.snapshot.clockOffsets(copy.source.id))
      if (includes(copy.clockOffsets, offset.ts)) editor.addClockOffset(sourceId, offset);
  }
  const [stored, planned] = [rowsIn(editor.streams(sourceId)), rowsOfJoined(joined)];
  check(stored === planned, `a source would have ${stored} rows instead of ${planned}`);
  return damaged.flat();
}

/** `seq` must follow time. A segment keeps the one that it has wherever that allows. */
function storeSegments(
  editor: Editor,
  key: StreamKey,
  { pieces }: JoinedStream,
  {
    target,
    encoder,
    copier,
  }: { target: Excerpt | undefined; encoder: Encoder | undefined; copier: SegmentCopier | undefined },
  step: (bytes: number) => void,
): Omission[] {
  const isOneCopy = new Set(pieces.map(({ owner }) => owner)).size === 1;
  let next = 0;
  const places = pieces.map((piece) => {
    const stays = piece.owner === target && piece.seq !== null;
    const seq = stays || isOneCopy ? Math.max(next, piece.seq ?? 0) : next;
    next = seq + 1;
    // What is cut from the target's own segments has to be made before those are deleted.
    return {
      piece,
      seq,
      from: stays ? piece.seq : null,
      made: piece.owner === target && !stays ? segmentOf(piece) : undefined,
    };
  });

  const staying = new Set(places.map(({ from }) => from));
  const replaced = editor.segments(key).filter(({ seq }) => !staying.has(seq));
  if (replaced.length > 0) editor.deleteSegments(key, replaced);
  // They only move up, so going backwards each finds its place free.
  for (const { from, seq } of places.toReversed())
    if (from !== null && from !== seq) editor.moveSegment(key, from, seq);
  const checks = new Map<Excerpt, FrameCheck>();
  const checkOf = ({ owner }: OwnedPiece): FrameCheck => getOrAdd(checks, owner, () => new FrameCheck(encoder));
  const unmoved = isOneCopy ? places.flatMap(({ piece, seq }) => (piece.seq === seq ? piece : [])) : [];
  const copied = copier ? copyAsStored(copier, key, unmoved, step) : new Set();
  for (const { piece, seq, from, made } of places) {
    if (copied.has(seq)) checkOf(piece).addSound();
    if (from !== null || copied.has(seq)) continue;
    const segment = made ?? segmentOf(piece);
    checkOf(piece).add(piece, segment.bytes);
    editor.addSegment(key, segment, seq);
    if (piece.clockOffset) editor.addClockOffset(key.sourceId, piece.clockOffset);
    step(piece.bytes);
  }
  editor.deleteShadowedRows(key);
  return [...checks].flatMap(([{ snapshot, source }, frames]) =>
    damagedSegments(placeOf(snapshot, source, key.stream), frames.damaged),
  );
}

/** For pieces of one copy. Returns the `seq` of each that the copier could take. */
function copyAsStored(
  copier: SegmentCopier,
  key: StreamKey,
  pieces: readonly OwnedPiece[],
  step: (bytes: number) => void,
): Set<number> {
  const copied = new Set<number>();
  let before = 0;
  const batches = Map.groupBy(pieces, ({ bytes }) => Math.floor((before += bytes) / BYTES_PER_STEP));
  for (const batch of batches.values()) {
    const [{ owner }] = batch as [OwnedPiece];
    const seqs = copier.copy(
      owner.snapshot,
      owner.source.id,
      key,
      batch.flatMap(({ seq }) => seq ?? []),
    );
    for (const seq of seqs) copied.add(seq);
    step(totalBytes(batch.filter(({ seq }) => seq !== null && seqs.has(seq))));
  }
  return copied;
}

function storeLiveRows(
  editor: Editor,
  key: StreamKey,
  { liveRows }: JoinedStream,
  target: Excerpt | undefined,
  step: (bytes: number) => void,
): void {
  const batch: StreamRow[] = [];
  const flush = (): void => {
    editor.addRows(key.sourceId, batch);
    step(batch.splice(0).reduce((bytes, row) => bytes + row.bytes.length, 0));
  };
  for (const [row, owner] of liveRows()) {
    if (owner === target) continue;
    if (target) editor.deleteRows(key, { from: row.ts, to: row.ts + 1n });
    if (batch.push({ ...row, stream: key.stream }) >= ROWS_PER_STEP || row.bytes.length > 2 ** 16) flush();
  }
  flush();
}

/** Equal entries at one time are legal, so each is stored as often as the copy that has it most often. */
function storeCallerRows(editor: Editor, key: StreamKey, { snapshot, source, callerRanges }: Excerpt): void {
  const range = callerRanges.get(key.stream);
  const mayBeHeld = range !== undefined && editor.callerStore.count(key, range).entries > 0;
  let unmatched: { ts: bigint; entries: Uint8Array[] } | undefined;
  for (const row of snapshot.callerStore.rows({ sourceId: source.id, stream: key.stream }, range)) {
    if (mayBeHeld && unmatched?.ts !== row.ts) {
      const held = editor.callerStore.rows(key, { from: row.ts, to: row.ts + 1n });
      unmatched = { ts: row.ts, entries: Array.from(held, ({ bytes }) => bytes) };
    }
    const match = unmatched?.entries.findIndex((bytes) => Buffer.compare(bytes, row.bytes) === 0) ?? -1;
    if (match >= 0) unmatched?.entries.splice(match, 1);
    else editor.callerStore.add(key, row);
  }
}
