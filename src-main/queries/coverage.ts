// Which buckets of time have rows. Buckets are counted from 1970, and one with any row in it counts whole.

import { ascending } from '../common/collections.ts';
import { toNanoseconds, toStep } from '../common/duration.ts';
import { CambiumError } from '../common/errors.ts';
import {
  ALL_TIME,
  clipped,
  earlier,
  floorDivide,
  later,
  type Range,
  type Span,
  spanOf,
  touches,
} from '../common/span.ts';
import { formatCount } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Coverage, CoverageFigures } from '../contract/tables.ts';
import { sourceKeyOf, thinnedOf } from '../contract/totals.ts';
import type { ReadContext, Run, StreamReader } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { resolveRange } from './selection.ts';
import { timesIn } from './times.ts';

/** `stretches` are unbroken runs of covered buckets, by number, in order and apart. */
interface Covered {
  stretches: Span[];
  isExact: boolean;
}

export function coverage(archive: ArchiveReader, request: Request<'coverage'>, context: ReadContext): Coverage {
  const [bucket, window] = [toStep(request.bucket, 'bucket'), toNanoseconds(request.window ?? request.bucket)];
  const streams = archive.selected(request).map((key) => archive.of(key));
  const held = spanOf(streams.map(({ stream }) => stream));
  const range =
    held || (request.from !== undefined && request.to !== undefined)
      ? resolveRange({ from: request.from ?? held?.first, to: request.to ?? (held && held.last + 1n) }, held)
      : null;
  const touched = range && { first: floorDivide(range.from, bucket), last: floorDivide(range.to - 1n, bucket) };
  const figuresOf = (covered: Covered): CoverageFigures =>
    figures(covered, touched, bucket, (window + bucket - 1n) / bucket);

  const measure = (read: Range): Coverage => {
    const each = streams.map((reader, index) => {
      const step = (share: number): void =>
        context.step(`Reading ${reader.stream.name}`, (index + share) / streams.length);
      return { reader, covered: coveredBy(archive, reader, read, bucket, step) };
    });
    const [first, ...others] = each.map(({ covered }) => covered);
    return {
      range,
      bucket,
      streams: each.map(({ reader, covered }) => ({
        ...sourceKeyOf(reader.source),
        name: reader.stream.name,
        ...figuresOf(covered),
        thinned: thinnedOf(reader.source, reader.stream.name).filter((span) => touches(range ?? ALL_TIME, span)),
      })),
      together: figuresOf(others.reduce(common, first ?? { stretches: [], isExact: true })),
      ...archive.lacking(read),
    };
  };
  const near = touched ? { from: touched.first * bucket, to: (touched.last + 1n) * bucket } : ALL_TIME;
  const found = measure(near);
  // A window may lie before the range. If all streams share one within it, each has its own there too.
  const isSettled = !held || held.first >= near.from || (found.together.lastWindow?.from ?? ALL_TIME.from) >= near.from;
  return isSettled ? found : measure({ ...near, from: ALL_TIME.from });
}

function coveredBy(
  archive: ArchiveReader,
  reader: StreamReader,
  read: Range,
  bucket: bigint,
  step: (share: number) => void,
): Covered {
  const covered: Covered = { stretches: [], isExact: true };
  const add = (first: bigint, last: bigint): void => {
    const latest = covered.stretches.at(-1);
    if (latest && first <= latest.last + 1n) latest.last = later(latest.last, last);
    else covered.stretches.push({ first, last });
  };
  const thinned = thinnedOf(reader.source, reader.stream.name);
  const runs = reader.runs.filter((run) => touches(read, run)).sort((a, b) => ascending(a.first, b.first));
  for (const [index, run] of runs.entries()) {
    step(index / runs.length);
    if (covered.stretches.length > LIMITS.coverageGaps) {
      const cause = `${reader.stream.name} has more than ${formatCount(LIMITS.coverageGaps)} gaps at this bucket`;
      throw new CambiumError('limit', `${cause}. Choose a longer one, or a shorter range.`);
    }
    const stretches = thinned.flatMap((span) => clipped(span, run));
    if (stretches.length > 0 && endsOf(reader, run).length > 0) {
      for (const span of stretches) add(floorDivide(span.first, bucket), floorDivide(span.last, bucket));
      continue;
    }
    const [first, last] = [floorDivide(run.first, bucket), floorDivide(run.last, bucket)];
    const times = last - first < 2n || run.rows <= 2 ? endsOf(reader, run) : timesIn(archive, reader, run);
    covered.isExact &&= times !== undefined;
    if (!times) add(first, last);
    let end: bigint | undefined;
    for (const time of times ?? []) {
      if (end !== undefined && time < end) continue;
      const number = floorDivide(time, bucket);
      add(number, number);
      end = (number + 1n) * bucket;
    }
  }
  return covered;
}

/** The catalog has its first and last time, so a segment is opened only to see that it is there. */
function endsOf(reader: StreamReader, run: Run): bigint[] {
  const isParquet = reader.encoder?.timeColumn !== undefined && run.first !== reader.stream.firstLive;
  return isParquet && !run.pieces().every((piece) => reader.outline(piece)) ? [] : [run.first, run.last];
}

function common(a: Covered, b: Covered): Covered {
  const stretches: Span[] = [];
  let next = 0;
  for (const own of a.stretches) {
    for (let other = b.stretches[next]; other && other.first <= own.last; other = b.stretches[++next]) {
      if (other.last >= own.first)
        stretches.push({ first: later(own.first, other.first), last: earlier(own.last, other.last) });
      if (other.last > own.last) break;
    }
  }
  return { stretches, isExact: a.isExact && b.isExact };
}

function figures(
  { stretches, isExact }: Covered,
  touched: Span | null,
  bucket: bigint,
  window: bigint,
): CoverageFigures {
  if (!touched) return { ratio: 0, longestGap: 0, lastWindow: null, isExact };
  const reached = stretches.flatMap(({ first, last }) =>
    first <= touched.last ? { first, last: earlier(last, touched.last) } : [],
  );
  let [count, longestGap, next] = [0n, 0n, touched.first];
  for (const { first, last } of reached.filter((stretch) => stretch.last >= touched.first)) {
    count += last - later(first, next) + 1n;
    longestGap = later(longestGap, first - next);
    next = last + 1n;
  }
  const full = window > 0n ? reached.findLast(({ first, last }) => last - first + 1n >= window) : undefined;
  return {
    ratio: Number(count) / Number(touched.last - touched.first + 1n),
    longestGap: Number(later(longestGap, touched.last + 1n - next)),
    lastWindow: full ? { from: (full.last + 1n - window) * bucket, to: (full.last + 1n) * bucket } : null,
    isExact,
  };
}
