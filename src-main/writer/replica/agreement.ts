// Whether what a publisher sends again is what an earlier connection left in the copy.

import type { Editor } from '../../archive/editor.ts';
import type { Row, StreamKey } from '../../archive/records.ts';
import { ascending } from '../../common/collections.ts';
import { CambiumError, isUnreadable } from '../../common/errors.ts';
import { type Span, spanOfTimes } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import type { Frame } from '../../contract/frames.ts';
import { digestRows } from '../../encoders/digest.ts';
import { encodePart } from '../../encoders/part.ts';
import { decode } from '../../parquet/codec.ts';
import { rowDigests } from '../../stream/row-digests.ts';
import type { Tail } from '../../stream/tail.ts';

function disagreement({ stream }: StreamKey, span: Span): CambiumError {
  const cause = `The copy and the publisher disagree about the rows of ${stream} from ${formatSpan(span)} UTC`;
  return new CambiumError('conflict', `${cause}. Subscribe into a new archive, and combine the two.`);
}

const isSame = (ours: Row, theirs = ours): boolean =>
  ours.wallOffset === theirs.wallOffset && Buffer.compare(ours.bytes, theirs.bytes) === 0;

/** `tail` is undefined where there is no encoder. Then rows that the copy has sealed cannot be compared. */
export function requireSameRows(editor: Editor, key: StreamKey, rows: readonly Row[], tail?: Tail): void {
  const { from } = editor.liveRange(key);
  const sealed = rows.filter(({ ts }) => ts < from).sort((a, b) => ascending(a.ts, b.ts));
  const encoded = tail && sealed.length > 0 ? encodePart(tail, [], sealed) : undefined;
  if (encoded?.segment && encoded.droppedValues.length === 0) requireSameValues(editor, key, encoded.segment, tail);

  const byTime = new Map(rows.map((row) => [row.ts, row]));
  const span = spanOfTimes([...byTime.keys()]);
  for (const part of span ? editor.liveParts(key, { from: span.first, to: span.last + 1n }) : []) {
    const differing = part.filter((row) => !isSame(row, byTime.get(row.ts)));
    const where = spanOfTimes(differing.map(({ ts }) => ts));
    if (where) throw disagreement(key, where);
  }
}

/** `tail` is undefined where there is no encoder. Then only a segment of the same span can be compared. */
export function requireSameSegment(editor: Editor, key: StreamKey, frame: Frame<'segment'>, tail?: Tail): void {
  const { first, last, bytes } = frame;
  const [own] = editor.growth.segmentsFrom(key, first);
  const isTwin = own?.first === first && own.last === last;
  if (isTwin && Buffer.compare(editor.segmentBytes(key, own.seq), bytes) === 0) return;
  if (isTwin && tail?.encoder.timeColumn === undefined) throw disagreement(key, frame);
  requireSameValues(editor, key, frame, tail);
}

function requireSameValues(editor: Editor, key: StreamKey, segment: Span & { bytes: Uint8Array }, tail?: Tail): void {
  if (tail?.encoder.timeColumn === undefined) return;
  const { first, last, bytes } = segment;
  try {
    const ours = [...rowDigests(editor, tail, { from: first, to: last + 1n })];
    const theirs = ours.length > 0 ? digestRows(tail.encoder, decode(bytes)) : undefined;
    const where = spanOfTimes(ours.flatMap(([time, digest]) => ((theirs?.get(time) ?? digest) === digest ? [] : time)));
    if (where) throw disagreement(key, where);
  } catch (error) {
    // One of the two is damaged. Combine takes whichever decodes.
    throw isUnreadable(error) ? disagreement(key, segment) : error;
  }
}
