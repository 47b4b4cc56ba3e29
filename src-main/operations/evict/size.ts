// Retention by size: how large archives will be after a pass, and the cutoff that makes them small enough.

import { ascending, sum } from '../../common/collections.ts';
import { type Span, spanOf } from '../../common/span.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import { OVERHEAD_BYTES, storedBytes } from '../content/sizes.ts';
import { totalBytes } from '../support/reporting.ts';
import type { ArchiveCut, StreamCut, Survey } from './pass.ts';

/** At how many places a run of live rows, or of caller store entries, may be cut. */
const CUTS_PER_RUN = 1024n;
/** More than this many are cut as one. */
const MOST_RUNS = 1000;
const FEW_SEGMENTS = 3;

const entryBytes = (names: readonly { entries: number; bytes: number }[]): number =>
  totalBytes(names) + sum(names, ({ entries }) => entries) * OVERHEAD_BYTES.row;

/** An estimate. What pages waste differs from file to file, so it is taken to shrink along with what they hold. */
export function bytesAfter({ bytes, freeBytes, fixedBytes, cuts, callerNames }: ArchiveCut): number {
  const streams = cuts.flatMap((cut) => cut.streams);
  const before =
    entryBytes(callerNames) +
    sum(streams, ({ stream }) => stream.bytes + stream.liveBytes) +
    sum(streams, ({ stream }) => stream.segments * OVERHEAD_BYTES.segment + stream.liveRows * OVERHEAD_BYTES.row);
  const after =
    entryBytes(callerNames) -
    entryBytes(cuts.flatMap(({ callerFloors }) => callerFloors)) +
    sum(streams, ({ kept, live }) => storedBytes({ pieces: kept, live }));
  const used = bytes - freeBytes;
  const fixed = Math.min(used, fixedBytes + OVERHEAD_BYTES.archive);
  return before === 0 ? used : Math.round(fixed + ((used - fixed) * after) / before);
}

/** The pass with the earliest cutoff that brings the archives down to `maxBytes`, or else the one that removes most. */
export function fitting(maxBytes: number, untouched: Survey, surveyAt: (cutoff: bigint) => Survey): Survey {
  const fits = ({ archives }: Survey): boolean =>
    sum(archives, bytesAfter) <= maxBytes && sum(archives.map(withCutsMeasured), bytesAfter) <= maxBytes;
  const cutoffs = cutoffsIn(untouched);
  if (fits(untouched)) return untouched;

  let best = surveyAt(cutoffs.pop() ?? untouched.cutoff);
  for (let open = fits(best) ? cutoffs : []; open.length > 0;) {
    const middle = open.length >> 1;
    const tried = surveyAt(open[middle] ?? best.cutoff);
    const isEnough = fits(tried);
    if (isEnough) best = tried;
    open = isEnough ? open.slice(0, middle) : open.slice(middle + 1);
  }
  return best;
}

/** A wide segment is mostly footer and page headers, which a cut does not shrink. Only making the cut tells its size. */
function withCutsMeasured(archive: ArchiveCut): ArchiveCut {
  const measured = (cut: StreamCut): StreamCut => ({
    ...cut,
    kept: cut.kept.map((piece) =>
      cut.split?.halves.includes(piece) ? { ...piece, bytes: piece.read().bytes.length } : piece,
    ),
  });
  return { ...archive, cuts: archive.cuts.map((cut) => ({ ...cut, streams: cut.streams.map(measured) })) };
}

/** Those at which the size changes, earliest first. */
function cutoffsIn({ archives }: Survey): bigint[] {
  const streams = archives.flatMap(({ cuts }) => cuts.flatMap((cut) => cut.streams));
  const runs: Span[] = [
    ...streams.flatMap(({ stream }) => liveSpanOf(stream) ?? []),
    // A stream of few segments, such as an import, can come down to a size only by being cut.
    ...streams.flatMap(({ kept }) => (kept.length <= FEW_SEGMENTS ? kept : [])),
    ...archives.flatMap(({ callerNames }) => callerNames),
  ];
  const ends = new Set(streams.flatMap(({ kept }) => kept.map(({ last }) => last)));
  for (const { first, last } of runs.length > MOST_RUNS ? [spanOf(runs) ?? []].flat() : runs)
    for (let step = 0n; step <= CUTS_PER_RUN; step++) ends.add(first + ((last - first) * step) / CUTS_PER_RUN);
  return [...ends].sort(ascending).map((last) => last + 1n);
}
