// Whether what a publisher sends again is what an earlier connection left in the copy.

import type { Editor } from '../../archive/editor.ts';
import type { Row, StreamKey } from '../../archive/records.ts';
import { CambiumError, isUnreadable } from '../../common/errors.ts';
import { type Span, spanOfTimes } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import type { Frame } from '../../contract/frames.ts';
import { digestRows } from '../../encoders/digest.ts';
import type { Tail } from '../../encoders/tail.ts';
import { decode } from '../../parquet/codec.ts';
import { rowDigests } from '../../stream/row-digests.ts';

function disagreement({ stream }: StreamKey, span: Span): CambiumError {
  const cause = `The copy and the publisher disagree about the rows of ${stream} from ${formatSpan(span)} UTC`;
  return new CambiumError('conflict', `${cause}. Subscribe into a new archive, and combine the two.`);
}

export function requireSameRows(editor: Editor, key: StreamKey, rows: readonly Row[]): void {
  const byTime = new Map(rows.map((row) => [row.ts, row]));
  const span = spanOfTimes([...byTime.keys()]);
  for (const part of span ? editor.liveParts(key, { from: span.first, to: span.last + 1n }) : []) {
    const differing = part.filter(({ ts, bytes }) => Buffer.compare(bytes, byTime.get(ts)?.bytes ?? bytes) !== 0);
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
  if (tail?.encoder.timeColumn === undefined) {
    if (isTwin) throw disagreement(key, frame);
    return;
  }
  try {
    const ours = [...rowDigests(editor, tail, { from: first, to: last + 1n })];
    const theirs = ours.length > 0 ? digestRows(tail.encoder, decode(bytes)) : undefined;
    const where = spanOfTimes(ours.flatMap(([time, digest]) => ((theirs?.get(time) ?? digest) === digest ? [] : time)));
    if (where) throw disagreement(key, where);
  } catch (error) {
    // One of the two is damaged. Combine takes whichever decodes.
    throw isUnreadable(error) ? disagreement(key, frame) : error;
  }
}
