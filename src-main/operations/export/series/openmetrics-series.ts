// One series on its way into OpenMetrics: from stored values to the numbers that wait in a spill, and from those to lines.

import type { Batch } from '@uwdata/flechette';
import { MILLISECOND } from '../../../common/duration.ts';
import { floorDivide } from '../../../common/span.ts';
import { numberOf, wordsOf } from '../../../metrics/samples.ts';
import type { Column } from '../../../stream/outline.ts';
import type { Family } from './openmetrics-names.ts';
import { bucketsOf } from './sources.ts';

export interface Moment {
  place: number;
  milliseconds: number;
}

export const millisecondsOf = (time: bigint): number => Number(floorDivide(time, MILLISECOND));

export class OpenMetricsSeries {
  readonly family: Family;
  /** Each as `name="value"`. */
  readonly pairs: string[];
  samples = 0;
  /** Samples in the same millisecond as the one before. */
  dropped = 0;
  readonly #upperBound: Column['upperBound'];
  /** The buckets that are not empty throughout. */
  readonly #used = new Set<number>();
  #latest = -Infinity;

  constructor(family: Family, pairs: string[], { upperBound }: Column) {
    [this.family, this.pairs, this.#upperBound] = [family, pairs, upperBound];
  }

  /** A sample is its time and its value, or its time, how many buckets are not empty, and each one's place and count. */
  numbersOf(batch: Batch<unknown>, moments: readonly Moment[]): number[] {
    const numbers: number[] = [];
    for (const { place, milliseconds } of moments) {
      const stored = batch.at(place);
      const value = stored === null || !this.#upperBound ? numberOf(stored) : 0;
      // A number that is NaN is a sample. Text among a key's numbers is not.
      if (Number.isNaN(value) && typeof stored !== 'number') continue;
      if (milliseconds <= this.#latest) {
        this.dropped++;
        continue;
      }
      this.#latest = milliseconds;
      this.samples++;
      const end = numbers.push(milliseconds, value);
      if (!this.#upperBound) continue;
      this.#addBuckets(wordsOf(bucketsOf(stored)), numbers);
      numbers[end - 1] = (numbers.length - end) / 2;
    }
    return numbers;
  }

  /** The text of each sample. Ask once all of them have been seen. */
  lines(blocks: Iterable<Float64Array>): Iterable<string> {
    return this.#upperBound ? this.#histogramLines(blocks, this.#upperBound) : this.#numberLines(blocks);
  }

  *#numberLines(blocks: Iterable<Float64Array>): Generator<string> {
    const { name, kind } = this.family;
    const start = this.#start(kind === 'counter' ? `${name}_total` : name);
    for (const block of blocks)
      for (let at = 0; at < block.length; at += 2) yield start + numeral(block[at + 1] ?? NaN) + ending(block[at] ?? 0);
  }

  #addBuckets(words: Uint32Array, numbers: number[]): void {
    for (let at = 0; at < words.length; at += 2) {
      if (words[at] === 0 && words[at + 1] === 0) continue;
      numbers.push(at / 2, (words[at + 1] ?? 0) * 2 ** 32 + (words[at] ?? 0));
      this.#used.add(at / 2);
    }
  }

  *#histogramLines(blocks: Iterable<Float64Array>, upperBound: (bucket: number) => bigint): Generator<string> {
    const { name, kind } = this.family;
    const startOf = (bound: string): string => this.#start(`${name}_bucket`, `le="${bound}"`);
    const buckets = Array.from(Int32Array.from(this.#used).sort(), (bucket) => {
      const [least, greatest] = [bucket === 0 ? 0n : upperBound(bucket - 1) + 1n, upperBound(bucket)];
      return { bucket, start: startOf(`${greatest}.0`), middle: Number(least + greatest) / 2 };
    });
    const prefix = `${name}_${kind === 'histogram' ? '' : 'g'}`;
    const [all, count, sum] = [startOf('+Inf'), this.#start(`${prefix}count`), this.#start(`${prefix}sum`)];
    for (const block of blocks) {
      for (let at = 0; at < block.length;) {
        const [time, end] = [ending(block[at] ?? 0), at + 2 + 2 * (block[at + 1] ?? 0)];
        let [text, reached, total, rest] = ['', 0, 0, `0${time}`];
        at += 2;
        for (const { bucket, start, middle } of buckets) {
          if (at < end && block[at] === bucket) {
            const own = block[at + 1] ?? 0;
            reached += own;
            total += own * middle;
            rest = `${reached}${time}`;
            at += 2;
          }
          text += start + rest;
        }
        // OpenMetrics allows a count only with a sum, which is estimated as `histogram_sum` does it.
        yield `${text}${all}${rest}${count}${rest}${sum}${total}${time}`;
      }
    }
  }

  #start(name: string, ...more: string[]): string {
    const pairs = [...this.pairs, ...more];
    return pairs.length > 0 ? `${name}{${pairs.join()}} ` : `${name} `;
  }
}

const numeral = (value: number): string => (Math.abs(value) === Infinity ? `${value > 0 ? '+' : '-'}Inf` : `${value}`);

/** Prometheus multiplies the seconds as a double and cuts off the rest, which would make 1.001 into 1,000 ms. */
function ending(milliseconds: number): string {
  const seconds = (milliseconds / 1000).toFixed(3);
  return ` ${seconds}${Math.trunc(Number(seconds) * 1000) === milliseconds ? '' : '1'}\n`;
}
