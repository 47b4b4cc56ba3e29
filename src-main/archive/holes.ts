import type { Span } from '../common/span.ts';
import { counted } from '../common/words.ts';
import type { Hole } from '../contract/catalog.ts';
import type { StreamKey } from './records.ts';

/** Segments of which only the `seq` is known lie between their neighbours. `known` is in `seq` order. */
export function holesAmong(
  { sourceId, stream }: StreamKey,
  known: readonly (Span & { seq: number })[],
  missing: readonly number[],
  firstLive: bigint | null,
): Hole[] {
  let next = 0;
  const byNeighbour = Map.groupBy(
    missing.toSorted((a, b) => a - b),
    (seq) => {
      while ((known[next]?.seq ?? seq) < seq) next++;
      return next;
    },
  );
  return [...byNeighbour].map(([index, seqs]) => ({
    sourceId,
    stream,
    after: known[index - 1]?.last ?? null,
    before: known[index]?.first ?? firstLive,
    segments: seqs.length,
    detail: `${counted(seqs.length, 'segment')} cannot be read`,
  }));
}
