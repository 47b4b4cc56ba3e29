// What a query needs to read Rezolus's histograms, whose buckets count up from the recorder's start.

/** A list of one value gives that value a name, so that it is worked out once. The buckets are as in `reading.ts`. */
export const SQL_MACROS = [
  `CREATE MACRO cambium.bucket_end(bucket, buckets) AS list_transform(
     [list_filter(range(17), lambda power: (65 - power) << power = buckets)[1]],
     lambda power: CASE
       WHEN power IS NULL THEN error('percentile_between needs a histogram whose buckets reach to 2^64')
       WHEN bucket >> power = 0 THEN bucket::HUGEINT
       ELSE (((1 << power) + bucket % (1 << power) + 1)::HUGEINT << ((bucket >> power) - 1)) - 1
     END)[1]`,
  `CREATE MACRO cambium.percentile_between(earlier, later, fraction) AS bucket_end(list_transform(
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
