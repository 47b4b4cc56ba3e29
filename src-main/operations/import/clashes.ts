// Old and new rows of a stream overlap where they share a bucket of time.

import { DAY, HOUR, MINUTE, SECOND } from '../../common/duration.ts';
import { floorDivide, joinSpans, overlap, type Span } from '../../common/span.ts';
import type { ArchiveReader } from '../../queries/archive-reader.ts';

import { timesIn } from '../../queries/times.ts';
import { usualInterval } from '../../stream/interval.ts';
import type { Run, StreamReader } from '../../stream/reader.ts';

interface Side {
  tables: ArchiveReader;
  table: StreamReader;
}

const BELOW_A_SECOND = Array.from({ length: 9 }, (_, power) =>
  [1n, 2n, 5n].map((step) => step * 10n ** BigInt(power)),
).flat();
const ROUND_BUCKETS = [
  ...BELOW_A_SECOND,
  ...[SECOND, MINUTE].flatMap((unit) => [1n, 2n, 5n, 10n, 15n, 30n].map((count) => count * unit)),
  ...[1n, 2n, 6n, 12n].map((count) => count * HOUR),
  DAY,
];

/** A round length about as long as the time between the rows, in whichever has them closer together. */
export function usualBucket(sides: readonly Side[]): bigint {
  const intervals = sides.map(({ table }) => usualInterval(table.runs)).filter((interval) => interval > 0n);
  // Clocks jitter, so rows a second apart may measure a little less.
  const fits = (bucket: bigint): boolean =>
    intervals.length > 0 && intervals.every((interval) => 20n * bucket <= 21n * interval);
  return ROUND_BUCKETS.findLast(fits) ?? 1n;
}

/** How many buckets both have rows in, and the starts of the first and the last. */
export function sharedBuckets(a: Side, b: Side, bucket: bigint): (Span & { buckets: number }) | undefined {
  const theirs = bucketsOf(b, a, bucket);
  let [other, buckets] = [theirs.next().value, 0];
  let span: Span | undefined;
  for (const own of bucketsOf(a, b, bucket)) {
    while (other !== undefined && other < own) other = theirs.next().value;
    if (other === undefined) break;
    if (other !== own) continue;
    span = joinSpans(span, { first: own * bucket, last: own * bucket });
    buckets++;
  }
  return span && { ...span, buckets };
}

/** In order, and only from the runs that reach into the other's stream. */
function* bucketsOf({ tables, table }: Side, other: Side, bucket: bigint): Generator<bigint, undefined> {
  const reach = ({ first, last }: Span): Span => ({
    first: floorDivide(first, bucket),
    last: floorDivide(last, bucket),
  });
  const isNear = (run: Run): boolean => overlap(reach(run), reach(other.table.stream));
  let latest: bigint | undefined;
  for (const run of table.runs.filter(isNear)) {
    for (const time of timesIn(tables, table, run) ?? [run.first, run.last]) {
      const number = floorDivide(time, bucket);
      if (latest === undefined || number > latest) yield (latest = number);
    }
  }
  return undefined;
}
