// A selector by itself, and the functions that read a window of one series. They answer as Rezolus's engine does.

import type { OverTime } from '../common/promql/expression.ts';
import { PER_SECOND } from '../common/quantities.ts';
import type { Samples } from './samples.ts';
import type { Frame, Series } from './series.ts';

const SECOND = 1e9;
/** In intervals: how far before a window a sample may lie for a rate to start from it, and how far apart a pair may be. */
const [RATE_REACH, PAIR_REACH] = [2, 4];

/** Its value at a time. It is asked for later and later ones. */
type Reader = (time: number) => number;

/** Follows a time that only moves on, and gives the place of the last sample at or before it, or -1. */
function cursorIn(times: Float64Array, isBefore = false): (time: number) => number {
  let place = -1;
  return (time) => {
    for (
      let next = times[place + 1] ?? Infinity;
      isBefore ? next < time : next <= time;
      next = times[place + 1] ?? Infinity
    )
      place++;
    return place;
  };
}

function evaluated(samples: Samples, frame: Frame, reach: number, unit: string | null, read: Reader): Series {
  const { labels, pace, times: own } = samples;
  const times = frame.step?.within(own[0] ?? 0, Math.min(frame.end, (own.at(-1) ?? 0) + reach)) ?? own;
  const values = new Float64Array(times.length);
  for (let place = 0; place < times.length; place++) values[place] = read(times[place] ?? 0);
  return { labels, unit, pace, times, values };
}

/** With a step, a sample stands until the next step, or for its interval if that is longer. */
export function storedValues(samples: Samples, frame: Frame): Series {
  const { labels, unit, pace, times, values } = samples;
  if (!frame.step) return { labels, unit, pace, times, values };
  const [latest, { length }] = [cursorIn(times), frame.step];
  return evaluated(samples, frame, Math.max(length, pace.usual), unit, (time) => {
    const place = latest(time);
    return time - (times[place] ?? -Infinity) > Math.max(length, pace.at(time)) ? NaN : (values[place] ?? NaN);
  });
}

export function overTime({ name, range: given }: OverTime, samples: Samples, frame: Frame): Series {
  const range = Number(given);
  const perSecond = `${samples.unit ?? ''}${PER_SECOND}`;
  if (name === 'irate' && !frame.step) return pairRates(samples, perSecond);
  if (name === 'irate' || name === 'rate' || name === 'increase') {
    const window = name === 'irate' ? (frame.step?.length ?? 0) : range;
    const read = counterReader(samples, frame, window, name);
    return evaluated(samples, frame, samples.pace.usual, name === 'increase' ? samples.unit : perSecond, read);
  }
  const [first, last] = [cursorIn(samples.times, true), cursorIn(samples.times)];
  const reduce = WINDOWS[name](samples);
  return evaluated(samples, frame, range, name === 'deriv' ? perSecond : samples.unit, (time) => {
    const [start, end] = [first(time - range) + 1, last(time) + 1];
    return start < end ? reduce(start, end) : NaN;
  });
}

function pairRates({ labels, pace, times, increases, isTyped }: Samples, unit: string): Series {
  const values = new Float64Array(times.length).fill(NaN);
  for (let place = 1; place < times.length; place++) {
    const elapsed = (times[place] ?? 0) - (times[place - 1] ?? 0);
    if (!isTyped || elapsed <= PAIR_REACH * pace.at(times[place] ?? 0))
      values[place] = (increases[place] ?? NaN) / (elapsed / SECOND);
  }
  return { labels, unit, pace, times, values };
}

/** The counter is taken to rise evenly between samples. Nothing is assumed of the time before the first. */
function counterReader(
  samples: Samples,
  { end, clock, step }: Frame,
  window: number,
  name: 'rate' | 'irate' | 'increase',
): Reader {
  const { times, increases, pace, isTyped } = samples;
  const totals = new Float64Array(times.length);
  for (let place = 1; place < times.length; place++) totals[place] = (totals[place - 1] ?? 0) + (increases[place] ?? 0);
  const totalAt = (time: number, place: number): number => {
    const [before = NaN, after = NaN, total = NaN] = [times[place], times[place + 1], totals[place]];
    return time === before
      ? total
      : total + ((time - before) / (after - before)) * ((totals[place + 1] ?? NaN) - total);
  };
  const [left, right, newest] = [cursorIn(times), cursorIn(times), times.at(-1) ?? 0];
  // Without a step, Rezolus measures a window between doubles that count from 1970, and so to 256 ns. Its answers need the same.
  const origin = isTyped && !step && window >= 1e6 ? Number(clock.origin) : 0;

  return (time) => {
    // A series whose last sample falls just short of the end keeps its last rate.
    if (time > newest && end - newest > pace.usual) return NaN;
    const to = Math.min(time, newest);
    let from = to - window;
    let place = left(from);
    const isFar = from - (times[place] ?? -Infinity) > (isTyped || place < 0 ? RATE_REACH * pace.at(from) : Infinity);
    if (name !== 'irate' && isFar) from = times[++place] ?? to;
    if (from >= to) return NaN;
    const increase = totalAt(to, right(to)) - totalAt(from, place);
    return name === 'increase' ? increase : increase / ((origin + to - (origin + from)) / SECOND);
  };
}

/** Of the samples from `start` up to `end`. Both only move on, so none goes over a window's samples again. */
type Reducer = (start: number, end: number) => number;

const WINDOWS: Record<Exclude<OverTime['name'], 'rate' | 'irate' | 'increase'>, (samples: Samples) => Reducer> = {
  idelta:
    ({ values }) =>
    (start, end) =>
      end - start < 2 ? NaN : (values[end - 1] ?? NaN) - (values[end - 2] ?? NaN),
  min_over_time: ({ values }) => sliding((place) => values[place] ?? NaN, Math.min),
  max_over_time: ({ values }) => sliding((place) => values[place] ?? NaN, Math.max),
  avg_over_time({ values }) {
    const total = sliding(
      (place) => values[place] ?? NaN,
      (a, b) => a + b,
    );
    return (start, end) => total(start, end) / (end - start);
  },
  deriv({ times, values }) {
    const fit = sliding(
      (place): Fit => ({ count: 1, x: times[place] ?? 0, y: values[place] ?? 0, dx: 0, dy: 0, xx: 0, xy: 0 }),
      joinFits,
    );
    return (start, end) => {
      const { xx, xy } = fit(start, end);
      return (xy / xx) * SECOND;
    };
  },
};

/** A queue of two stacks. Unlike a running total, it never subtracts, and so one huge sample spoils no later window. */
function sliding<Part>(
  partAt: (place: number) => Part,
  join: (earlier: Part, later: Part) => Part,
): (start: number, end: number) => Part {
  /** Each of the older samples, joined with those after it, the oldest last. */
  let older: Part[] = [];
  let newer: Part | undefined;
  let [middle, reached] = [0, 0];
  return (start, end) => {
    if (start >= middle) {
      [older, newer, middle, reached] = [[partAt(end - 1)], undefined, end, end];
      for (let place = end - 2; place >= start; place--) older.push(join(partAt(place), older.at(-1) as Part));
    }
    for (; reached < end; reached++) newer = newer === undefined ? partAt(reached) : join(newer, partAt(reached));
    const first = older[middle - 1 - start] as Part;
    return newer === undefined ? first : join(first, newer);
  };
}

/** A least-squares line. The means are `dx` and `dy` from the first sample, so that large values keep their digits. */
type Fit = Record<'count' | 'x' | 'y' | 'dx' | 'dy' | 'xx' | 'xy', number>;

function joinFits(a: Fit, b: Fit): Fit {
  const count = a.count + b.count;
  const [apartX, apartY, weight] = [b.x - a.x + (b.dx - a.dx), b.y - a.y + (b.dy - a.dy), (a.count * b.count) / count];
  const [dx, dy] = [a.dx + (apartX * b.count) / count, a.dy + (apartY * b.count) / count];
  return {
    count,
    x: a.x,
    y: a.y,
    dx,
    dy,
    xx: a.xx + b.xx + apartX * apartX * weight,
    xy: a.xy + b.xy + apartX * apartY * weight,
  };
}
