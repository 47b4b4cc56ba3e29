// One series' samples, gathered from batch after batch. No value becomes a bigint on the way.

import { type Batch, Type } from '@uwdata/flechette';
import type { MetricKind } from '../contract/metrics.ts';
import type { Column } from '../stream/outline.ts';
import { joined } from './clock.ts';
import type { Pace } from './pace.ts';
import type { Labels } from './series-stream.ts';

const WORD = 2 ** 32;

export interface Identity {
  metric: string;
  labels: Labels;
  kind: MetricKind;
  unit: string | null;
  /** Whether its encoder said what kind it is. If not, it may be read as a counter too. */
  isTyped: boolean;
  /** That of its stream's rows. */
  pace: Pace;
}

export interface Samples extends Identity {
  times: Float64Array;
  /** Each of these three is empty unless it was wanted. */
  values: Float64Array;
  /** Since the sample before. After a reset, it is the whole value. */
  increases: Float64Array;
  observations: Observations;
}

/** A histogram's counts that are not 0: those of sample `n` lie from `ends[n - 1]` to `ends[n]`. */
export interface Observations {
  ends: Int32Array;
  buckets: Int32Array;
  /** Since the sample before, or for a gauge histogram, as they are. */
  counts: Float64Array;
  /** Each bucket's greatest value. */
  bounds: readonly number[];
}

export type Reading = 'values' | 'increases' | 'observations';

/** Some rows of a batch, with their times. */
export interface Rows {
  places: Int32Array;
  times: Float64Array;
}

type Words = Uint32Array;
export const wordsOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Words =>
  new Uint32Array(buffer, byteOffset, byteLength / 4);

export class SampleCollector {
  readonly identity: Identity;
  readonly wanted = new Set<Reading>();
  /** Series that have every row of the same batches have the same arrays here. */
  readonly times: Float64Array[] = [];
  readonly #values: Float64Array[] = [];
  readonly #increases: Float64Array[] = [];
  readonly #observed = { ends: [] as Int32Array[], buckets: [] as Int32Array[], counts: [] as Float64Array[] };
  #observations = 0;
  #bounds: readonly number[] = [];
  #latest = -Infinity;
  /** The sample before, as a multiple of 2^32 and the rest, so that 64-bit values subtract exactly. */
  #high = NaN;
  #low = 0;
  #buckets: Words | undefined;

  constructor(identity: Identity) {
    this.identity = identity;
  }

  /** Returns how many numbers it has kept. */
  add(column: Column, batch: Batch<unknown>, given: Rows): number {
    const isPlain = batch.type.typeId === Type.Int || column.upperBound !== undefined;
    const numbers = isPlain ? undefined : numbersIn(batch, given.places);
    const rows = this.#present(
      given,
      (index, place) => (numbers ? Number.isFinite(numbers[index]) : batch.nullCount === 0 || batch.isValid(place)),
      isPlain && batch.nullCount === 0,
    );
    if (rows.places.length === 0) return 0;
    this.times.push(rows.times);
    if (column.upperBound) return this.#addHistograms(batch, rows.places, column.upperBound);
    this.#addNumbers(batch, rows.places);
    return rows.places.length * this.wanted.size;
  }

  /** Hands over what it has kept, and carries on from there. */
  take(times: Float64Array): Samples {
    const { ends, buckets, counts } = this.#observed;
    this.times.length = this.#observations = 0;
    return {
      ...this.identity,
      times,
      values: joined(this.#values.splice(0), Float64Array),
      increases: joined(this.#increases.splice(0), Float64Array),
      observations: {
        ends: joined(ends.splice(0), Int32Array),
        buckets: joined(buckets.splice(0), Int32Array),
        counts: joined(counts.splice(0), Float64Array),
        bounds: this.#bounds,
      },
    };
  }

  /** Those that have a value, and are later than the sample before. */
  #present(rows: Rows, hasValue: (index: number, place: number) => boolean, isFull: boolean): Rows {
    const { places, times } = rows;
    let [kept, latest] = [0, this.#latest];
    const indexes = new Int32Array(places.length);
    for (let index = 0; index < places.length; index++) {
      const time = times[index] ?? 0;
      if (time <= latest || !(isFull || hasValue(index, places[index] ?? 0))) continue;
      indexes[kept++] = index;
      latest = time;
    }
    this.#latest = latest;
    if (kept === places.length) return rows;
    const own = indexes.subarray(0, kept);
    return {
      places: own.map((index) => places[index] ?? 0),
      times: Float64Array.from(own, (index) => times[index] ?? 0),
    };
  }

  #addNumbers(batch: Batch<unknown>, places: Int32Array): void {
    const { type } = batch;
    const words = type.typeId === Type.Int && type.bitWidth === 64 ? wordsOf(batch.values) : undefined;
    const isSigned = type.typeId === Type.Int && type.signed;
    const numbers = words ? undefined : numbersIn(batch, places);
    const [values, increases] = [new Float64Array(places.length), new Float64Array(places.length)];
    let [high, low] = [this.#high, this.#low];
    for (let index = 0; index < places.length; index++) {
      const at = 2 * (places[index] ?? 0);
      const upper = words?.[at + 1] ?? 0;
      const [ownHigh, ownLow] = [(isSigned ? upper | 0 : upper) * WORD, (words ? words[at] : numbers?.[index]) ?? 0];
      const change = ownHigh - high + (ownLow - low);
      values[index] = ownHigh + ownLow;
      increases[index] = change < 0 ? ownHigh + ownLow : change;
      high = ownHigh;
      low = ownLow;
    }
    [this.#high, this.#low] = [high, low];
    if (this.wanted.has('values')) this.#values.push(values);
    if (this.wanted.has('increases')) this.#increases.push(increases);
  }

  #addHistograms(batch: Batch<unknown>, places: Int32Array, upperBound: (bucket: number) => bigint): number {
    const [words, offsets] = [wordsOf(batch.children[0]?.values ?? new Uint32Array()), batch.offsets as Int32Array];
    const [ends, buckets, counts] = [new Int32Array(places.length), [] as number[], [] as number[]];
    const isCumulative = this.identity.kind === 'histogram';
    let before = this.#buckets;
    for (const [index, place] of places.entries()) {
      const now = words.subarray(2 * (offsets[place] ?? 0), 2 * (offsets[place + 1] ?? 0));
      if (now.length > 2 * this.#bounds.length) this.#bounds = boundsOf(upperBound, now.length / 2);
      const base = isCumulative ? before : new Uint32Array(now.length);
      if (base?.length === now.length) subtract(now, base, buckets, counts);
      ends[index] = this.#observations + counts.length;
      before = now;
    }
    // A view would keep the whole batch in memory.
    this.#buckets = before?.slice();
    this.#observations += counts.length;
    this.#observed.ends.push(ends);
    this.#observed.buckets.push(Int32Array.from(buckets));
    this.#observed.counts.push(Float64Array.from(counts));
    return places.length + 2 * counts.length;
  }
}

/** Lists the buckets that have grown, and by how much. */
function subtract(now: Words, before: Words, buckets: number[], counts: number[]): void {
  for (let at = 0; at < now.length; at += 2) {
    if (now[at] === before[at] && now[at + 1] === before[at + 1]) continue;
    const change = ((now[at + 1] ?? 0) - (before[at + 1] ?? 0)) * WORD + ((now[at] ?? 0) - (before[at] ?? 0));
    if (change < 0) continue;
    buckets.push(at / 2);
    counts.push(change);
  }
}

const boundsOf = (upperBound: (bucket: number) => bigint, count: number): number[] =>
  Array.from({ length: count }, (_, bucket) => Number(upperBound(bucket)));

/** NaN where there is none. A JSON key may have numbers among values of other types. */
function numbersIn(batch: Batch<unknown>, places: Int32Array): Float64Array {
  const numbers = new Float64Array(places.length);
  for (let index = 0; index < places.length; index++) {
    numbers[index] = numberOf(batch.at(places[index] ?? 0));
  }
  return numbers;
}

export const numberOf = (value: unknown): number =>
  value === null ? NaN : Number(value === 'true' || (value !== 'false' && value));
