// Seals live rows. No row is deleted, here or by any caller, until the segment that takes its place has been read back.

import type { Editor } from '../archive/editor.ts';
import type { Row, Segment, StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { CambiumError, clauseOf, isUnreadable } from '../common/errors.ts';
import { lookahead, readAhead, submit } from '../compute/pool.ts';
import type { TailLosses } from '../encoders/part.ts';
import { isParquet, readFooter } from '../parquet/footer.ts';
import { CHECK_DECODE } from '../parquet/tasks.ts';
import { livePieces, type Piece } from './piece.ts';
import { encodeTail, type Tail } from './tail.ts';

/** As `encodeTail`, and it throws unless every segment reads back. */
export function sealRows(snapshot: Snapshot, tail: Tail, take: (segment: Segment, lastRow: Row) => void): TailLosses {
  const checks: (() => void)[] = [];
  const finish = (leaving: number): void => checks.splice(0, checks.length - leaving).forEach((check) => check());
  const losses = encodeTail(snapshot, tail, (segment, lastRow) => {
    checks.push(beginReadingBack(tail.key, segment, tail.encoder.keepsEveryRow));
    take(segment, lastRow);
    finish(lookahead());
  });
  finish(0);
  return losses;
}

/** For a job that stores the segments later, or elsewhere. */
export const sealedPieces = (
  snapshot: Snapshot,
  tail: Tail,
  onPiece: () => void,
): { pieces: Piece[]; losses: TailLosses } => livePieces(snapshot, tail, onPiece, sealRows);

/** Stores the segments, and deletes the rows that they hold, unless `accepts` refuses the losses. Then it changes nothing. */
export function seal(
  editor: Editor,
  tail: Tail,
  { store, accepts }: { store: (segment: Segment, lastRow: Row) => void; accepts: (losses: TailLosses) => boolean },
): TailLosses {
  editor.savepoint();
  const losses = sealRows(editor, tail, store);
  const isAccepted = accepts(losses);
  editor.releaseSavepoint({ keep: isAccepted });
  // Within a savepoint, SQLite would keep a copy of every page that this frees.
  if (isAccepted) editor.deleteShadowedRows(tail.key);
  return losses;
}

/** For an import's segments. Each is read back while the next is made. */
export function addAllChecked(
  editor: Editor,
  sourceId: number,
  segments: Iterable<Segment & { stream: string }>,
): void {
  const added = Iterator.from(segments).map(({ stream, ...segment }) => {
    const finish = beginReadingBack({ sourceId, stream }, segment, true);
    editor.addSegment({ sourceId, stream }, segment);
    return finish;
  });
  for (const finish of readAhead(added)) finish();
}

/** For a segment that was made some other way, such as by a cut. */
export function addChecked(editor: Editor, key: StreamKey, segment: Segment, seq?: number): void {
  const finish = beginReadingBack(key, segment);
  editor.addSegment(key, segment, seq);
  finish();
}

function beginReadingBack({ stream }: StreamKey, { bytes, rows }: Segment, hasEveryRow = false): () => void {
  // A user's encoder may have a format of its own.
  if (!isParquet(bytes)) return () => undefined;
  const failure = (cause: string): CambiumError =>
    new CambiumError('encoder', `A new segment of ${stream} does not read back: ${cause}.`);
  const checking = <Value>(work: () => Value): Value => {
    try {
      return work();
    } catch (error) {
      throw isUnreadable(error) && error.kind === 'damaged' ? failure(clauseOf(error)) : error;
    }
  };
  const held = checking(() => readFooter(bytes).rows);
  if (held === 0 || (hasEveryRow && held !== rows)) throw failure(`it has ${held} of ${rows} rows`);
  const finish = checking(() => submit(CHECK_DECODE, bytes.length, () => [bytes]));
  return () => checking(finish);
}
