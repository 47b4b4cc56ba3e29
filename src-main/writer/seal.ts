// The two ways in which a writer's stream gains a segment: by sealing its live rows, or by adopting one ready made.

import type { Editor } from '../archive/editor.ts';
import type { ClockOffset, Row, Segment } from '../archive/records.ts';
import { CambiumError, refuse } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { ALL_TIME, spanOfTimes } from '../common/span.ts';
import { counted } from '../common/words.ts';
import type { Sealed } from '../contract/writing.ts';
import { PASSED_OVER } from '../encoders/encoder.ts';
import type { TailLosses } from '../encoders/part.ts';
import { seal } from '../stream/seal.ts';
import { beginningAhead } from '../stream/tail.ts';
import type { OpenSource, OpenStream } from './open-source.ts';

/** Where streams stand after a transaction. They move there only once it is committed. */
export type Advances = Map<OpenStream, Pick<OpenStream, 'watermark' | 'nextSeq'>>;

export const nothingSealed = (): Sealed => ({ segments: 0, rows: 0, skipped: [], deferred: null });

export function sealStreams(
  editor: Editor,
  source: OpenSource,
  streams: readonly string[],
  maxRows: number | undefined,
): [Sealed, Advances] {
  const sealed = nothingSealed();
  const advances: Advances = new Map();
  const context = source.tailContext;
  let newest: ClockOffset | undefined;

  const tails = streams.map((stream) => ({ ...context, key: source.stream(stream), maxRows }));
  for (const tail of beginningAhead(editor, tails)) {
    const { key } = tail;
    let { nextSeq } = key;
    const store = (segment: Segment, { ts, wallOffset }: Row): void => {
      editor.addSegment(key, segment, nextSeq++);
      advances.set(key, { watermark: segment.last, nextSeq });
      sealed.segments++;
      sealed.rows += segment.rows;
      if (!newest || ts >= newest.ts) newest = { ts, offset: wallOffset };
    };
    const accepts = (losses: TailLosses): boolean => !obstacleToSealing(key.stream, losses);
    const losses = seal(editor, tail, { store, accepts });
    refuse(obstacleToSealing(key.stream, losses));
    const skipped = spanOfTimes([...losses.unreadable.keys()]);
    if (skipped) sealed.skipped.push({ stream: key.stream, rows: losses.unreadable.size, ...skipped });
  }
  if (newest) editor.addClockOffset(source.id, newest);
  return [sealed, advances];
}

/** The contract lets an encoder pass over a leading run. What it says it cannot keep is not ours to delete. */
function obstacleToSealing(stream: string, { unreadable, droppedValues }: TailLosses): CambiumError | undefined {
  const notSealed = (cause: string): CambiumError =>
    new CambiumError(
      'encoder',
      `${stream} is not sealed, because ${cause}. A seal can be told to delete them${hint({ operation: 'seal', field: 'dropUnreadable' })}.`,
    );
  const reason = unreadable.values().find((each) => each !== PASSED_OVER);
  if (reason !== undefined) return notSealed(`${counted(unreadable.size, 'row')} cannot be read: ${reason}`);
  if (droppedValues.length > 0) return notSealed(`Parquet has no place for ${counted(droppedValues.length, 'value')}`);
  return undefined;
}

/** False if the stream is already sealed that far. */
export function adoptSegment(editor: Editor, key: OpenStream, segment: Segment): [boolean, Advances] {
  const { watermark, nextSeq, stream } = key;
  const { first, last } = segment;
  const overlap = (what: string): CambiumError =>
    new CambiumError('conflict', `The segment from ${first} to ${last} cannot join ${stream}: ${what}.`);

  const advances: Advances = new Map();
  if (watermark !== undefined && last <= watermark) return [false, advances];
  if (watermark !== undefined && first <= watermark) throw overlap(`that is sealed up to ${watermark}`);
  const hidden = editor.liveTotals(key, { from: ALL_TIME.from, to: last + 1n });
  if (hidden) throw overlap(`it would hide ${counted(hidden.rows, 'row')} not yet sealed`);
  editor.addSegment(key, segment, nextSeq);
  return [true, advances.set(key, { watermark: last, nextSeq: nextSeq + 1 })];
}
