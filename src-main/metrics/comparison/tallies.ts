// Adds series up in equal slots of time, batch after batch, so that memory follows the slots and not the samples.

import { getOrAdd, sum } from '../../common/collections.ts';
import type { MeasureName } from '../../contract/comparison.ts';
import { GAP_INTERVALS } from '../../stream/interval.ts';
import type { Slots } from '../drawing.ts';
import { Pool } from '../histograms.ts';
import type { Pace } from '../pace.ts';
import type { Samples } from '../samples.ts';

/** A measure's value over the slots from `start` up to `end`. NaN where it has none. */
export type Measuring = (start: number, end: number) => number;

export interface Tally {
  /** Takes the next samples of some of its series, all from the stream that `recorded` is of. */
  add(members: readonly Samples[], recorded: RecordedTime): void;
  measures(): [MeasureName, Measuring][];
  /** How finely it can tell values near this one apart, where that is not exactly. */
  resolutionAt?(value: number): number;
}

/** The share of its rises that a running total may have in restarts. */
const MOST_RESETS = 0.02;

const totalOf = (values: Float64Array, start: number, end: number): number =>
  values.subarray(start, end).reduce((a, b) => a + b, 0);

/** The time that a stream has rows for. A rate is over that time, so that a gap does not lower it. */
export class RecordedTime {
  readonly bySlot: Float64Array;
  readonly #slots: Slots;
  readonly #pace: Pace;
  readonly #gaps: [from: number, to: number][] = [];
  #latest = NaN;

  constructor(slots: Slots, pace: Pace) {
    [this.#slots, this.#pace] = [slots, pace];
    this.bySlot = new Float64Array(slots.count);
  }

  addRows(times: Float64Array): void {
    for (const time of times) {
      if (time - this.#latest > Number(GAP_INTERVALS) * this.#pace.at(time)) this.#gaps.push([this.#latest, time]);
      else if (time > this.#latest) this.spread(this.bySlot, this.#latest, time, 1);
      this.#latest = time;
    }
  }

  /** Adds `rate` times the recorded time between two times to the slots that it lies in. */
  spread(target: Float64Array, from: number, to: number, rate: number): void {
    let end = to;
    for (let place = this.#gaps.length - 1; place >= 0; place--) {
      const [opens = 0, closes = 0] = this.#gaps[place] ?? [];
      if (closes <= from) break;
      if (opens >= end) continue;
      this.#addSpan(target, closes, end, rate);
      end = opens;
    }
    this.#addSpan(target, from, end, rate);
  }

  #addSpan(target: Float64Array, from: number, to: number, rate: number): void {
    const { from: origin, width, count } = this.#slots;
    for (let slot = Math.max(0, Math.floor((from - origin) / width)); slot < count; slot++) {
      const length = Math.min(to, origin + (slot + 1) * width) - Math.max(from, origin + slot * width);
      if (origin + slot * width >= to) return;
      if (length > 0) target[slot] = (target[slot] ?? 0) + rate * length;
    }
  }
}

export class RateTally implements Tally {
  readonly #increases = new Map<RecordedTime, Float64Array>();
  /** The time of each series' latest sample, by its labels. */
  readonly #latest = new Map<object, number>();
  readonly #slots: Slots;
  /** A series with samples only before or after the slots has no rate there, not one of 0. */
  #isInSlots = false;

  constructor(slots: Slots) {
    this.#slots = slots;
  }

  add(members: readonly Samples[], recorded: RecordedTime): void {
    const own = getOrAdd(this.#increases, recorded, () => new Float64Array(recorded.bySlot.length));
    const { from, width, count } = this.#slots;
    for (const { labels, times, increases } of members) {
      let before = this.#latest.get(labels) ?? NaN;
      for (let place = 0; place < times.length; place++) {
        const [time = 0, increase = 0] = [times[place], increases[place]];
        if (increase > 0) recorded.spread(own, before, time, increase / (time - before));
        this.#isInSlots ||= time > from && before < from + count * width - 1;
        before = time;
      }
      this.#latest.set(labels, before);
    }
  }

  measures(): [MeasureName, Measuring][] {
    const streams = [...this.#increases];
    if (!this.#isInSlots) return [];
    const lengths = new Float64Array(this.#slots.count).map((_, slot) =>
      Math.max(...streams.map(([{ bySlot }]) => bySlot[slot] ?? 0)),
    );
    const increases = lengths.map((length, slot) =>
      sum(streams, ([{ bySlot }, own]) => (bySlot[slot] ? ((own[slot] ?? 0) * length) / bySlot[slot] : 0)),
    );
    return [['rate', (start, end) => (1e9 * totalOf(increases, start, end)) / totalOf(lengths, start, end)]];
  }
}

/** For a series of no stated kind, such as an imported column. It has a rate too if it rises as a running total does. */
export class UntypedTally implements Tally {
  readonly #mean: MeanTally;
  readonly #rate: RateTally;
  readonly #steps = { all: 0, rises: 0, falls: 0 };

  constructor(slots: Slots) {
    [this.#mean, this.#rate] = [new MeanTally(slots), new RateTally(slots)];
  }

  add(members: readonly Samples[], recorded: RecordedTime): void {
    this.#mean.add(members);
    this.#rate.add(members, recorded);
    for (const { values } of members)
      for (let place = 1; place < values.length; place++) {
        const change = (values[place] ?? 0) - (values[place - 1] ?? 0);
        this.#steps.all++;
        if (change !== 0) this.#steps[change > 0 ? 'rises' : 'falls']++;
      }
  }

  measures(): [MeasureName, Measuring][] {
    const { all, rises, falls } = this.#steps;
    const isTotal = rises > all / 2 && falls <= rises * MOST_RESETS;
    return [...this.#mean.measures(), ...(isTotal ? this.#rate.measures() : [])];
  }
}

export class MeanTally implements Tally {
  readonly #slots: Slots;
  readonly #totals: Float64Array;
  readonly #counts: Float64Array;

  constructor(slots: Slots) {
    [this.#slots, this.#totals, this.#counts] = [slots, new Float64Array(slots.count), new Float64Array(slots.count)];
  }

  add(members: readonly Samples[]): void {
    const { from, width, count } = this.#slots;
    for (const { times, values } of members) {
      for (let place = 0; place < times.length; place++) {
        const slot = Math.floor(((times[place] ?? 0) - from) / width);
        if (slot < 0 || slot >= count) continue;
        this.#totals[slot] = (this.#totals[slot] ?? 0) + (values[place] ?? 0);
        this.#counts[slot] = (this.#counts[slot] ?? 0) + 1;
      }
    }
  }

  measures(): [MeasureName, Measuring][] {
    return [['mean', (start, end) => totalOf(this.#totals, start, end) / totalOf(this.#counts, start, end)]];
  }
}

export class PercentileTally implements Tally {
  readonly #slots: Slots;
  /** Of each slot, the observations by their bucket's greatest value. */
  readonly #counts: Map<number, number>[];
  readonly #widths = new Map<number, number>();

  constructor(slots: Slots) {
    [this.#slots, this.#counts] = [slots, Array.from({ length: slots.count }, () => new Map<number, number>())];
  }

  add(members: readonly Samples[]): void {
    const { from, width } = this.#slots;
    // A sample's observations were made before it, so one at the very start belongs to the time before.
    const pool = new Pool(members, from + 1);
    for (const [slot, own] of this.#counts.entries()) {
      pool.advanceTo(from + (slot + 1) * width);
      for (const [bound, count, width] of pool.observed()) {
        own.set(bound, (own.get(bound) ?? 0) + count);
        this.#widths.set(bound, width);
      }
    }
  }

  resolutionAt(value: number): number {
    // A bucket of one whole number is exact.
    const width = this.#widths.get(value) ?? 0;
    return width > 1 ? width : 0;
  }

  measures(): [MeasureName, Measuring][] {
    const bounds = Float64Array.from(this.#widths.keys()).sort();
    const places = new Map(Array.from(bounds, (bound, place) => [bound, place]));
    // Of each bucket, the observations before each slot.
    let running = new Float64Array(bounds.length);
    const before = [running];
    for (const own of this.#counts) {
      before.push((running = running.slice()));
      for (const [bound, count] of own)
        running[places.get(bound) ?? 0] = (running[places.get(bound) ?? 0] ?? 0) + count;
    }
    const percentile = (share: number, start: number, end: number): number => {
      const counts = bounds.map((_, place) => (before[end]?.[place] ?? 0) - (before[start]?.[place] ?? 0));
      let left = Math.max(1, Math.ceil(share * totalOf(counts, 0, counts.length)));
      return bounds[counts.findIndex((count) => (left -= count) <= 0)] ?? NaN;
    };
    return [
      ['p50', percentile.bind(undefined, 0.5)],
      ['p99', percentile.bind(undefined, 0.99)],
    ];
  }
}
