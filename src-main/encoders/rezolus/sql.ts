// What a query needs to read Rezolus's histograms, whose buckets count up from the recorder's start.

import type { Field } from '@uwdata/flechette';
import { powersOf } from './reading.ts';

/** A macro is given only a histogram's buckets, so it tells the grouping power by how many there are. */
function powerByLength(fields: readonly Field[]): string {
  const known = fields.flatMap((field) => powersOf(field) ?? []);
  const byLength = Map.groupBy(known, ({ power, greatest }) => (greatest - power + 1) * 2 ** power);
  const cases = [...byLength].map(([length, alike]) => {
    const powers = [...new Set(alike.map(({ power }) => power))];
    const ambiguous = `error('Histograms of ${length} buckets have different powers here. Query them one at a time')`;
    return `WHEN buckets = ${length} THEN ${powers.length === 1 ? powers.join() : ambiguous}`;
  });
  return `CASE ${cases.join(' ')} WHEN true THEN list_filter(range(17), lambda power: (65 - power) << power = buckets)[1] END`;
}

/** A list of one value gives that value a name, so that it is worked out once. The buckets are as in `reading.ts`. */
export const sqlMacros = (fields: readonly Field[]): string[] => [
  `CREATE OR REPLACE MACRO cambium.bucket_end(bucket, buckets) AS list_transform(
     [(${powerByLength(fields)})::BIGINT],
     lambda power: CASE
       WHEN power IS NULL THEN error('percentile_between needs the buckets of a histogram')
       WHEN bucket >> power = 0 THEN bucket::HUGEINT
       ELSE (((1 << power) + bucket % (1 << power) + 1)::HUGEINT << ((bucket >> power) - 1)) - 1
     END)[1]`,
  `CREATE OR REPLACE MACRO cambium.percentile_between(earlier, later, fraction) AS bucket_end(list_transform(
     [list_transform(later, lambda total, place: total::HUGEINT - earlier[place])],
     lambda counts: CASE
       WHEN list_min(counts) < 0 OR len(earlier) <> len(later) THEN error('The histogram was reset between the two samples')
       WHEN list_sum(counts) > 0 THEN list_transform(
         [greatest(1, ceil(fraction * list_sum(counts)))],
         lambda wanted: list_reduce(
           list_transform(counts, lambda count, place: {'bucket': place - 1, 'reached': count}),
           lambda so_far, next: if(so_far.reached >= wanted, so_far, {'bucket': next.bucket, 'reached': so_far.reached + next.reached})
         ).bucket)[1]
     END)[1], len(later))`,
];
