// Works out a source as it is once thinned. The new segments wait in a scratch folder, so that memory follows the segment.

import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explaining } from '../../archive/failures.ts';
import type { Segment } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { withThinned } from '../../archive/thinned-record.ts';
import { ascending } from '../../common/collections.ts';
import { ALL_TIME, type Span, without } from '../../common/span.ts';
import { thinnedOf } from '../../contract/totals.ts';
import { Clock } from '../../metrics/clock.ts';
import { Pace } from '../../metrics/pace.ts';
import { decode } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import { GAP_INTERVALS } from '../../stream/interval.ts';
import { outlineOf, timeIndex } from '../../stream/outline.ts';
import { inspect, type Piece } from '../../stream/piece.ts';
import { liveWithin, wholeSource } from '../content/excerpt.ts';
import { joinCopies } from '../content/join.ts';
import type { NewSource } from '../content/publish.ts';
import type { SourceCut, StreamCut } from '../evict/pass.ts';
import { check, type Job } from '../support/job.ts';
import { intervalOf } from './survey.ts';
import { type Thinning, ThinnedSegment } from './thinned-segment.ts';

export interface Work {
  every: bigint;
  scratch: string;
  job: Job;
  advance: (step: string, bytes: number) => void;
  /** Counted as it goes. */
  samples: { before: number; after: number };
}

export function thinSource(snapshot: Snapshot, { source, streams }: SourceCut, work: Work): NewSource {
  const { job, every } = work;
  const whole = wholeSource(snapshot, source, job.encoders);
  const encoder = job.encoders.of(source);
  const made = new Set<Piece['read']>();
  let { thinned } = source;
  for (const cut of streams.filter(({ removed }) => removed.length > 0)) {
    if (!encoder) break;
    const { place, removed, kept, live } = cut;
    const clock = new Clock(removed[0]?.first ?? 0n);
    const interval = intervalOf(source, cut);
    const isLong = source.streams.some(({ supports }) => supports === place.stream);
    const pace = new Pace(Number(interval), thinnedOf(source, place.stream), clock);
    const thinning = {
      stream: place.stream,
      encoder,
      every,
      clock,
      pace,
      occupantColumn: isLong ? encoder.support?.keyColumn : undefined,
    };
    const { pieces, stretches } = thinStream(cut, thinning, work);
    for (const { read } of pieces) made.add(read);
    whole.streams.set(place.stream, {
      pieces: [...pieces, ...kept].sort((a, b) => ascending(a.first, b.first)),
      live: live && liveWithin(snapshot, place, { ...ALL_TIME, from: live.first }),
    });
    thinned = [
      ...thinned.flatMap((span) => (span.stream === place.stream ? without(span, pieces) : span)),
      ...stretches.map((span) => ({ ...span, stream: place.stream, every, interval })),
    ];
  }
  const joined = joinCopies([whole], job, work.advance);
  // They are not cut from the archive's own segments, and so need not all be read before those are deleted.
  const owner = { ...whole };
  for (const piece of joined.streams.values().flatMap(({ pieces }) => pieces))
    if (made.has(piece.read)) piece.owner = owner;
  return { ...joined, record: { ...whole.record, metadata: withThinned(whole.record.metadata, thinned) } };
}

function thinStream(
  { removed, kept }: StreamCut,
  thinning: Thinning,
  work: Work,
): { pieces: Piece[]; stretches: Span[] } {
  const { stream, encoder, every, clock, pace } = thinning;
  const pieces: Piece[] = [];
  const stretches: { first: number; last: number }[] = [];
  let segment = new ThinnedSegment(thinning);
  let latest: Piece | undefined;
  const finish = (): void => {
    const finished = segment.finish();
    if (finished && latest)
      pieces.push({ ...spilled(finished, work.scratch), origin: latest.origin, clockOffset: latest.clockOffset });
    work.samples.before += segment.samplesSeen;
    work.samples.after += segment.samplesKept;
    segment = new ThinnedSegment(thinning);
  };

  for (const piece of removed) {
    const before = latest;
    const isApart = before && kept.some(({ first }) => first > before.last && first < piece.first);
    let stretch = isApart ? undefined : stretches.at(-1);
    inspect(piece, (file) => {
      const outline = outlineOf(file, readFooter(file), encoder);
      check(timeIndex({ encoder }, outline.columns) >= 0, `a segment of ${stream} has no column of times`);
      if (isApart || !segment.admit(outline)) {
        finish();
        segment.admit(outline);
      }
      for (const table of decode(file)) {
        for (const time of segment.add(table, outline.columns)) {
          // A gap that is shorter than the new step no longer shows.
          const longest = Math.max(Number(every), Number(GAP_INTERVALS) * pace.at(time));
          if (stretch && time - stretch.last <= longest) stretch.last = Math.max(stretch.last, time);
          else {
            stretch = { first: time, last: time };
            stretches.push(stretch);
          }
        }
        work.advance(`Thinning ${stream}`, (piece.bytes * table.numRows) / outline.rows);
      }
    });
    latest = piece;
  }
  finish();
  return {
    pieces,
    stretches: stretches.map(({ first, last }) => ({ first: clock.timeOf(first), last: clock.timeOf(last) })),
  };
}

function spilled({ bytes, index, ...listed }: Segment, folder: string): Omit<Piece, 'origin'> {
  const path = join(folder, randomUUID());
  explaining(folder, () => writeFileSync(path, bytes));
  return { ...listed, bytes: bytes.length, seq: null, read: () => ({ bytes: readFileSync(path), index }) };
}
