// Matches two sides' measures, and tells change from noise.

import { pick, sum } from '../../common/collections.ts';
import { measureOtherThings } from '../../common/units.ts';
import type { Change, Comparison, Measure, OneSided } from '../../contract/comparison.ts';
import { keyOf } from '../series.ts';
import type { Measured } from './measure.ts';

/** A change is at least this many standard errors (Welch's t), and this share of the greater value. */
const [LEAST_T, LEAST_SHARE] = [4, 0.05];
/** In ranking, noise counts as at least this share, so that a series which is flat does not come first for that alone. */
const NOISE_FLOOR = 0.01;
/** A cgroup's or a task's part of a metric that has changed as a whole only says where, and ranks this much lower. */
const PART_WEIGHT = 0.5;
const LEAST_BLOCKS = 3;

export type Verdict = Pick<Comparison, 'compared' | 'changes' | 'withinNoise' | 'onlyA' | 'onlyB'>;

const identityOf = ({ metric, measure, labels }: Measure): string => JSON.stringify([metric, measure, keyOf(labels)]);

function twinOf(own: Measured, others: ReadonlyMap<string, Measured>): Measured | undefined {
  const twin = others.get(identityOf(own));
  return twin && !measureOtherThings(own.unit, twin.unit) ? twin : undefined;
}

const byIdentity = (side: readonly Measured[]): Map<string, Measured> =>
  new Map(side.map((each) => [identityOf(each), each]));

const meanOf = (blocks: readonly number[]): number => sum(blocks, Number) / blocks.length;

function squaredError(blocks: readonly number[]): number {
  const mean = meanOf(blocks);
  return sum(blocks, (value) => (value - mean) ** 2) / (blocks.length - 1) / blocks.length;
}

export function judge(first: readonly Measured[], second: readonly Measured[], canJudge: boolean): Verdict {
  const [ofA, ofB] = [byIdentity(first), byIdentity(second)];
  const judged = first.flatMap((a) => {
    const b = twinOf(a, ofB);
    if (!b) return [];
    const hasBlocks = canJudge && Math.min(a.blocks.length, b.blocks.length) >= LEAST_BLOCKS;
    // A percentile that moves to the next bucket may hardly have moved at all.
    const error = Math.max(
      Math.sqrt(squaredError(a.blocks) + squaredError(b.blocks)),
      a.resolution / LEAST_T,
      b.resolution / LEAST_T,
    );
    const [distance, size] = [Math.abs(b.value - a.value), Math.max(Math.abs(a.value), Math.abs(b.value))];
    const change: Change = {
      ...pick(a, 'metric', 'labels', 'measure', 'unit'),
      a: a.value,
      b: b.value,
      noise: hasBlocks ? LEAST_T * error : null,
      trends: [a.trend, b.trend],
    };
    // One block can set the percentile of a whole side.
    const lasting = Math.min(distance, Math.abs(meanOf(b.blocks) - meanOf(a.blocks)));
    const isChanged = hasBlocks && lasting > LEAST_T * error && distance > LEAST_SHARE * size;
    return { change, isChanged, breakdowns: a.breakdowns, score: distance / (error + NOISE_FLOOR * size) || 0 };
  });
  const parts = new Set(judged.flatMap(({ isChanged, breakdowns }) => (isChanged ? breakdowns : [])));
  for (const each of judged) if (parts.has(each.change.metric)) each.score *= PART_WEIGHT;
  judged.sort((a, b) => b.score - a.score);
  const only = (own: readonly Measured[], others: typeof ofA): OneSided[] =>
    own
      .filter((each) => !twinOf(each, others))
      .map((each) => pick(each, 'metric', 'labels', 'measure', 'unit', 'value'))
      .sort(
        (a, b) =>
          Number(a.value === 0) - Number(b.value === 0) || a.metric.localeCompare(b.metric) || b.value - a.value,
      );
  return {
    compared: judged.length,
    changes: judged.flatMap(({ change, isChanged }) => (isChanged ? change : [])),
    withinNoise: judged.flatMap(({ change, isChanged }) => (isChanged ? [] : change)),
    onlyA: only(first, ofB),
    onlyB: only(second, ofA),
  };
}
