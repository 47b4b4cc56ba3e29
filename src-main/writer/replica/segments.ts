// Takes one of the origin's segments into the copy, in place of the rows that it covers.

import type { Editor } from '../../archive/editor.ts';
import type { Segment, StreamKey } from '../../archive/records.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME, type Span, spanOfTimes } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted } from '../../common/words.ts';
import { type Loss, lossOf } from '../../contract/following.ts';
import type { Frame } from '../../contract/frames.ts';
import { badFrames } from '../../contract/wire.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { isForLackOfAnchor } from '../../encoders/encoder.ts';
import { describeSource } from '../../queries/catalog.ts';
import { sealRows } from '../../stream/seal.ts';
import { tailOf } from '../../stream/tail.ts';
import { removedFromCopy } from './removed.ts';

interface Taken {
  fate: 'stored' | 'held' | 'left-out';
  lost?: Loss;
}

/** It writes nothing if it refuses. */
export function takeSegment(editor: Editor, encoders: Encoders, sourceId: number, frame: Frame<'segment'>): Taken {
  const { stream, first, last, bytes, index } = frame;
  const [key, rows] = [{ sourceId, stream }, Number(frame.rows)];
  if (first > last || rows < 1 || !Number.isSafeInteger(rows))
    throw badFrames(`a segment of ${stream} claims ${frame.rows} rows from ${first} to ${last}`);
  if (last < editor.liveRange(key).from) return behindTheCopy(editor, key, { first, last, rows });

  // The origin may have merged segments that the copy has, or the copy may have been sealed between two connections.
  const covered = [...editor.growth.segmentsFrom(key, first)];
  if (covered.some((held) => held.first < first) || sum(covered, (held) => held.rows) > rows)
    throw clash(frame, 'the copy has sealed some of that time in another way');
  if (covered.length > 0) refuse(editor.obstacleToDeleting());
  const { segments, lost } = sealOlderRows(editor, encoders, key, frame);

  editor.deleteSegments(key, covered);
  for (const segment of [...segments, { rows, first, last, bytes, index: index ?? undefined }])
    editor.addSegment(key, segment);
  editor.deleteShadowedRows(key);
  return { fate: 'stored', lost };
}

function behindTheCopy(editor: Editor, key: StreamKey, segment: Span & { rows: number }): Taken {
  const overlapping = [...editor.growth.segmentsTouching(key, { from: segment.first, to: segment.last + 1n })];
  if (sum(overlapping, ({ rows }) => rows) >= segment.rows) return { fate: 'held' };
  const removedTo = removedFromCopy(editor.source(key.sourceId).metadata, key.stream);
  if (removedTo !== undefined && segment.first <= removedTo) return { fate: 'held' };
  return {
    fate: 'left-out',
    lost: lossOf(segment, 'too-old', 'the copy lacks some, and has already sealed later ones'),
  };
}

/** Live rows from before the segment would vanish behind it. The origin has lost them, so none that follows needs them. */
function sealOlderRows(
  editor: Editor,
  encoders: Encoders,
  key: StreamKey,
  frame: Frame<'segment'>,
): { segments: Segment[]; lost?: Loss } {
  const within = { from: ALL_TIME.from, to: frame.first };
  const older = editor.liveTotals(key, within);
  if (!older) return { segments: [] };
  const hiding = `it would hide ${counted(older.rows, 'older row')} of the copy`;
  const tail = tailOf(describeSource(editor, encoders, editor.source(key.sourceId)), key.stream, encoders);
  if (!tail) throw clash(frame, `${hiding}, which only the recorder's encoder${hint({ field: 'encoders' })} can seal`);

  const segments: Segment[] = [];
  const { unreadable, droppedValues } = sealRows(editor, { ...tail, within }, (segment) => segments.push(segment));
  const reason = unreadable.values().find((each) => !isForLackOfAnchor(each));
  if (reason !== undefined) throw clash(frame, `${hiding}, which cannot be sealed: ${reason}`);
  if (droppedValues.length > 0) throw clash(frame, `${hiding}, and sealing those would lose values`);
  const span = spanOfTimes([...unreadable.keys()]);
  return { segments, lost: span && lossOf(span, 'unreadable', 'the rows that they depend on never came') };
}

function clash(segment: Frame<'segment'>, cause: string): CambiumError {
  const what = `The segment of ${segment.stream} from ${formatSpan(segment)} UTC cannot be stored`;
  return new CambiumError('conflict', `${what}: ${cause}. Subscribe into a new archive, and combine the two.`);
}
