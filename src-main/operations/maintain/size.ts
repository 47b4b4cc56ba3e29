// Brings a folder under a size, by taking the oldest rows of all its archives first.

import { readArchive } from '../../archive/read.ts';
import { sum } from '../../common/collections.ts';
import { type Span, spanOf } from '../../common/span.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import { OVERHEAD_BYTES } from '../content/sizes.ts';
import { sizeLeftBy } from '../support/passing-over.ts';
import type { Maintenance, ManagedArchive } from './managed-archive.ts';
import { evictBefore, removeIfEmpty } from './steps.ts';

type SizedSpan = Span & { bytes: number };

/** A segment is not always cut where the estimate supposes, so later passes count only on whole ones. */
const PASSES_WITH_CUTS = 2;
const MOST_PASSES = 12;

/** Rows were put in a cold archive to be kept, so it does not count. */
export const sizeOf = (archives: readonly ManagedArchive[]): number =>
  sum(archives, ({ summary, bytes }) => (summary.isCold ? 0 : bytes));

export async function fitInto(
  maxBytes: number,
  archives: readonly ManagedArchive[],
  { isDryRun, rules }: Maintenance,
): Promise<void> {
  // Those that gave up nothing at a time that they reach past, such as for a pin.
  const heldBack = new Set<ManagedArchive>();
  for (let pass = 0; pass < (isDryRun ? 1 : MOST_PASSES); pass++) {
    const shrinkable = archives.filter((each) => each.isEligible && each.summary.span && !heldBack.has(each));
    const excess = sizeOf(shrinkable) - sizeLeftBy(sizeOf(archives) - sizeOf(shrinkable), maxBytes);
    if (excess <= 0) return;
    const runs = new Map<ManagedArchive, SizedSpan[]>();
    for (const archive of shrinkable) runs.set(archive, (await archive.attempt(() => runsOf(archive))) ?? []);
    const cutoff = cutoffFreeing(excess, [...runs.values()].flat(), pass < PASSES_WITH_CUTS);
    if (cutoff === undefined) return;
    for (const [archive, own] of runs) {
      if (!own.some(({ first }) => first < cutoff)) continue;
      const { rows } = archive.summary;
      await archive.attempt(() => evictBefore(archive, cutoff));
      if (archive.summary.rows === rows && own.some(({ last }) => last < cutoff)) heldBack.add(archive);
      if (rules.removeEmpty) await removeIfEmpty(archive);
    }
  }
}

/** Its segments and tails, each with its share of what the file can shrink by. */
async function runsOf({ location, summary, maintenance }: ManagedArchive): Promise<SizedSpan[]> {
  const { job, rules } = maintenance;
  const { span, bytes } = summary;
  const runs = await readArchive(location.file, (snapshot) =>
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
  // In a dry run, what would have gone by age is still there.
  const left = runs.filter(({ last }) => span && last >= span.first);
  const scale = Math.max(0, bytes - OVERHEAD_BYTES.archive) / (sum(left, (run) => run.bytes) || 1);
  const free = left.flatMap(({ first, last, bytes: own, isPinned }) =>
    isPinned ? [] : { first, last, bytes: own * scale },
  );
  // The rest of the file goes only with its last row.
  const isRemovable = rules.removeEmpty && span && free.length === left.length;
  return isRemovable
    ? [...free, { first: span.last, last: span.last, bytes: Math.min(bytes, OVERHEAD_BYTES.archive) }]
    : free;
}

/** The earliest that frees as much, or else one that frees all. With `cuts`, part of a segment counts too. */
function cutoffFreeing(bytes: number, runs: readonly SizedSpan[], cuts: boolean): bigint | undefined {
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
