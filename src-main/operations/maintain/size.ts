// Brings a folder under a size, by taking the oldest rows of all its archives first.

import { sum } from '../../common/collections.ts';
import { type Span, spanOf } from '../../common/span.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import { OVERHEAD_BYTES } from '../content/sizes.ts';
import type { Charge, Round } from './charge.ts';

type Weighed = Span & { bytes: number };

/** A segment is not always cut where the estimate supposes, so later passes count only on whole ones. */
const [PASSES_WITH_CUTS, MOST_PASSES] = [2, 12];

export const sizeOf = (charges: readonly Charge[]): number => sum(charges, ({ result }) => result.bytesAfter);

/** Where what cannot be touched is too large by itself, the rest is brought under the size, rather than wiped out in vain. */
export async function fitInto(
  maxBytes: number,
  charges: readonly Charge[],
  round: Round,
  afterPass: () => Promise<void>,
): Promise<void> {
  // Those that gave up nothing at a time that they reach past, such as for a pin.
  const held = new Set<Charge>();
  for (let pass = 0; pass < (round.isPlan ? 1 : MOST_PASSES); pass++) {
    const open = charges.filter((charge) => charge.isOpen && charge.summary.span && !held.has(charge));
    const fixed = sizeOf(charges) - sizeOf(open);
    const excess = sizeOf(open) - (fixed < maxBytes ? maxBytes - fixed : maxBytes);
    if (excess <= 0) return;
    const runs = new Map<Charge, Weighed[]>();
    for (const charge of open) runs.set(charge, await runsOf(charge, round));
    const cutoff = cutoffFreeing(excess, [...runs.values()].flat(), pass < PASSES_WITH_CUTS);
    if (cutoff === undefined) return;
    for (const [charge, own] of runs) {
      if (!own.some(({ first }) => first < cutoff)) continue;
      const { rows } = charge.summary;
      await charge.removeBefore(cutoff);
      if (charge.summary.rows === rows && own.some(({ last }) => last < cutoff)) held.add(charge);
    }
    await afterPass();
  }
}

/** Its segments and tails, each with its share of what the file can shrink by. */
async function runsOf(charge: Charge, { job, rules }: Round): Promise<Weighed[]> {
  const { span, bytes } = charge.summary;
  const runs = await charge.reading((snapshot) =>
    describeQuietly(snapshot, job.encoders).flatMap(({ id, streams, pins }) =>
      streams
        .filter(({ supports }) => supports === null)
        .flatMap((stream) => {
          const live = liveSpanOf(stream);
          return [
            ...snapshot.segments({ sourceId: id, stream: stream.name }),
            ...(live ? [{ ...live, bytes: stream.liveBytes }] : []),
          ];
        })
        .map((run) => ({ ...run, isPinned: pins.some(({ from }) => run.last >= from) })),
    ),
  );
  // In a plan, what would have gone by age is still there.
  const left = (runs ?? []).filter(({ last }) => span && last >= span.first);
  const scale =
    Math.max(0, bytes - (rules.removeEmpty ? 0 : OVERHEAD_BYTES.archive)) / (sum(left, (run) => run.bytes) || 1);
  return left.flatMap(({ first, last, bytes: own, isPinned }) => (isPinned ? [] : { first, last, bytes: own * scale }));
}

/** The earliest that frees as much, or else one that frees all. With `cuts`, part of a segment counts too. */
function cutoffFreeing(bytes: number, runs: readonly Weighed[], cuts: boolean): bigint | undefined {
  const span = spanOf(runs);
  if (!span) return undefined;
  const freedAt = (time: bigint): number =>
    sum(runs, ({ first, last, bytes: own }) =>
      last < time ? own : cuts && first < time ? (own * Number(time - first)) / Number(last + 1n - first) : 0,
    );
  let [low, high] = [span.first, span.last + 1n];
  while (low < high) {
    const middle = low + (high - low) / 2n;
    if (freedAt(middle) >= bytes) high = middle;
    else low = middle + 1n;
  }
  return high;
}
