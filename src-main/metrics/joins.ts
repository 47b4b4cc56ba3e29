// Aggregation and arithmetic: what brings several series together, time by time.

import { Misplaced } from '../common/promql/errors.ts';
import type { Aggregation, Binary, Operator } from '../common/promql/expression.ts';
import { PER_SECOND } from '../common/quantities.ts';
import { countBefore, unionOf } from './clock.ts';
import { slowestPace } from './pace.ts';
import { commonUnit, type Frame, groupedLabels, groupsOf, inUnit, keyOf, type Series, unitForAll } from './series.ts';
import { shownLabels } from './series-stream.ts';

/** In intervals. */
const LONGEST_HOLD = 2;

/**
 * Visits the series' value at each of `times` that it has one for. Series are sampled at their own moments, so without a
 * step, a point stands for as long as it came after the one before.
 */
function forEachAt(
  series: Series,
  times: Float64Array,
  { step }: Frame,
  visit: (place: number, value: number) => void,
): void {
  const { times: own, values, pace } = series;
  const longest = step ? 0 : LONGEST_HOLD * pace.usual;
  let place = own === times ? 0 : countBefore(times, own[0] ?? 0);
  for (let index = 0; index < own.length; index++) {
    const [time = 0, next = Infinity, value = NaN] = [own[index], own[index + 1], values[index]];
    // In thinned time, each series has kept its own moments, and had values all the way between them.
    const isThinned = !step && pace.at(next) > pace.usual && next - time <= LONGEST_HOLD * pace.at(next);
    const until = isThinned ? next : time + Math.min(longest, time - (own[index - 1] ?? -Infinity));
    for (; (times[place] ?? Infinity) < next && place < times.length; place++) {
      if ((times[place] ?? 0) > until) {
        place = countBefore(times, next);
        break;
      }
      const held = isThinned && Number.isNaN(value) && times[place] !== time ? (values[index + 1] ?? NaN) : value;
      if (!Number.isNaN(held)) visit(place, held);
    }
  }
}

export function aggregate({ name, grouping }: Aggregation, all: readonly Series[], frame: Frame): Series[] {
  return groupsOf(all, grouping).map(([labels, given]) => {
    const unit = unitForAll(given);
    const members = given.map((member) => inUnit(member, unit));
    const times = unionOf(members.map((member) => member.times));
    const [results, counts] = [new Float64Array(times.length), new Float64Array(times.length)];
    const take = (place: number, value: number): void => {
      const [count = 0, result = 0] = [counts[place], results[place]];
      counts[place] = count + 1;
      results[place] =
        count === 0
          ? value
          : name === 'min'
            ? Math.min(result, value)
            : name === 'max'
              ? Math.max(result, value)
              : result + value;
    };
    for (const member of members) forEachAt(member, times, frame, take);
    const values = counts.map((count, place) =>
      count === 0 ? NaN : name === 'count' ? count : (results[place] ?? NaN) / (name === 'avg' ? count : 1),
    );
    return {
      labels,
      unit: name === 'count' ? null : commonUnit(members),
      pace: slowestPace(members),
      times,
      values,
    };
  });
}

/** A comparison gives its series' value where it holds, and nothing elsewhere. So does a division by 0. */
const OPERATIONS: Record<Operator, (left: number, right: number, kept: number) => number> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => (right === 0 ? NaN : left / right),
  '==': (left, right, kept) => (left === right ? kept : NaN),
  '!=': (left, right, kept) => (left < right || left > right ? kept : NaN),
  '<': (left, right, kept) => (left < right ? kept : NaN),
  '<=': (left, right, kept) => (left <= right ? kept : NaN),
  '>': (left, right, kept) => (left > right ? kept : NaN),
  '>=': (left, right, kept) => (left >= right ? kept : NaN),
};

/** What a unit becomes when its values are multiplied by a factor. */
const CONVERSIONS = new Map([
  [`nanoseconds${PER_SECOND} 1e-9`, 'cores'],
  ['nanoseconds 1e-9', 'seconds'],
  ['nanoseconds 1e-6', 'milliseconds'],
  ['nanoseconds 1e-3', 'microseconds'],
  ['bytes 8e+0', 'bits'],
  [`bytes${PER_SECOND} 8e+0`, `bits${PER_SECOND}`],
  ['milliwatts 1e-3', 'W'],
]);

export function withNumber({ operator, left }: Binary, series: Series, number: number): Series {
  const [operate, isFirst] = [OPERATIONS[operator], typeof left === 'number'];
  const values = series.values.map((value) =>
    isFirst ? operate(number, value, value) : operate(value, number, value),
  );
  const factor = operator === '*' ? number : operator !== '/' ? 1 : isFirst ? NaN : 1 / number;
  const unit =
    Math.abs(factor) === 1 ? series.unit : (CONVERSIONS.get(`${series.unit} ${factor.toExponential()}`) ?? null);
  return { ...series, unit, values };
}

export function combine(binary: Binary, lefts: readonly Series[], rights: readonly Series[], frame: Frame): Series[] {
  const { operator } = binary;
  const operate = OPERATIONS[operator];
  return pairsOf(binary, lefts, rights).map((pair) => {
    const smaller = unitForAll(pair);
    const [left, right] = [inUnit(pair[0], smaller), inUnit(pair[1], smaller)];
    const times = unionOf([left.times, right.times]);
    const [others, values] = [new Float64Array(times.length).fill(NaN), new Float64Array(times.length).fill(NaN)];
    forEachAt(right, times, frame, (place, value) => (others[place] = value));
    forEachAt(left, times, frame, (place, value) => (values[place] = operate(value, others[place] ?? NaN, value)));
    const unit = '+-'.includes(operator) ? commonUnit([left, right]) : '*/'.includes(operator) ? null : left.unit;
    return { labels: left.labels, unit, pace: slowestPace([left, right]), times, values };
  });
}

/** Where labels are compared whole, and one series on the right has no match, it goes with each such series on the left. */
function pairsOf(binary: Binary, lefts: readonly Series[], rights: readonly Series[]): [Series, Series][] {
  const { matching } = binary;
  const matchOf = ({ labels }: Series): string =>
    keyOf(groupedLabels(labels, matching ?? { labels: [], isExcept: true }));
  const hasValues = ({ values }: Series): boolean => values.some((value) => !Number.isNaN(value));
  const [ownByMatch, othersByMatch] = [
    Map.groupBy(lefts.filter(hasValues), matchOf),
    Map.groupBy(rights.filter(hasValues), matchOf),
  ];
  const [spare, otherSpare] = matching
    ? []
    : [...othersByMatch].flatMap(([key, own]) => (ownByMatch.has(key) ? [] : own));
  return [...ownByMatch].flatMap(([key, own]) => {
    const others = othersByMatch.get(key) ?? [];
    const [right = otherSpare ? undefined : spare] = others;
    const [, twin] = others.length > 1 ? others : others.length === 1 ? own : [];
    if (twin) {
      const labels = Array.from(shownLabels(twin.labels), ([name, value]) => `${name}=${value}`).join(' ');
      throw new Misplaced(
        `Several series on one side match the same labels, such as ${labels}. Add them up first, or match on more labels.`,
        binary,
      );
    }
    return right ? own.map((left): [Series, Series] => [left, right]) : [];
  });
}
