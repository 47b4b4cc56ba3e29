// Merges several runs at a time, on the compute pool.

import type { Segment } from '../../archive/records.ts';
import { readAhead, submit, type Task } from '../../compute/pool.ts';
import { builtIn } from '../../encoders/choose.ts';
import type { Piece } from '../../stream/piece.ts';
import { totalBytes } from '../support/reporting.ts';
import type { Merging } from './fit.ts';
import { mergeRun } from './merge.ts';

type ReadPiece = Omit<Piece, 'read'> & { file: Uint8Array };
type Order = Omit<Merging, 'encoder'> & { encoderName: string | null; pieces: ReadPiece[] };

/** Two larger merges at once would take too much memory. Those share their encoding and checking instead. */
const MOST_BYTES = 4 * 2 ** 20;

export const MERGE: Task<Order, Segment> = {
  name: 'merge',
  run({ pieces, encoderName, ...merging }) {
    const run = pieces.map(({ file, ...piece }) => ({ ...piece, read: () => ({ bytes: file }) }));
    return mergeRun(run, { ...merging, encoder: builtIn(encoderName) }, () => undefined);
  },
};

/** Each run with its merged segment. A run's pieces have all been read by the time that it is yielded. */
export function* mergeRuns<Run extends { pieces: Piece[]; merging: Merging }>(
  runs: IteratorObject<Run>,
  advance: (step: string, bytes: number) => void,
): Generator<[Run, Segment]> {
  const begun = runs.map((run) => ({
    run,
    finish: beginMerge(run.pieces, run.merging, (bytes) => advance(`Merging ${run.merging.stream}`, bytes)),
  }));
  for (const { run, finish } of readAhead(begun)) yield [run, finish()];
}

function beginMerge(run: readonly Piece[], merging: Merging, advance: (bytes: number) => void): () => Segment {
  const { stream, policy, encoder } = merging;
  const [encoderName, bytes] = [encoder?.name ?? null, totalBytes(run)];
  if (builtIn(encoderName) !== encoder || bytes > MOST_BYTES) return () => mergeRun(run, merging, advance);
  advance(bytes);
  const pieces = run.map(({ read, ...piece }) => ({ ...piece, file: read().bytes }));
  return submit(MERGE, bytes, () => ({ stream, policy, encoderName, pieces }));
}
