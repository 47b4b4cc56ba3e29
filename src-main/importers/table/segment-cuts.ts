// Cuts sorted rows into segments: where a stream ends, by size, and by time, so that retention and ranges can skip some.

import { lowerBound } from '../../common/collections.ts';
import { DAY, HOUR, MINUTE } from '../../common/duration.ts';
import { floorDivide } from '../../common/span.ts';
import type { IncomingStream } from '../importing.ts';

const PERIODS = [5n * MINUTE, 15n * MINUTE, HOUR, 6n * HOUR, DAY, 7n * DAY, 30n * DAY, 365n * DAY];
const MOST_PERIODS = 64;
/** A segment's footer would outweigh fewer rows. */
const LEAST_ROWS = 16;

export interface Cut {
  stream: string;
  rows: number;
  /** Strictly rising. */
  times: BigInt64Array;
}

export class SegmentCuts {
  readonly #streams: readonly IncomingStream[];
  readonly #leastRows: number;
  #place = 0;
  #done = 0;
  #latest: bigint | undefined;

  /** Rows come by stream, in this order, and then by time. */
  constructor(streams: readonly IncomingStream[], columns: number) {
    this.#streams = streams;
    this.#leastRows = Math.max(LEAST_ROWS, streams.length, columns);
  }

  /** Takes the times of the next rows. Those that are equal are moved a nanosecond apart. */
  *of(times: BigInt64Array, mostRows: number): Generator<Cut> {
    for (let start = 0; start < times.length;) {
      const stream = this.#streams[this.#place];
      if (!stream) throw new Error('There are more rows than were counted');
      const own = times.subarray(start, start + Math.min(mostRows, stream.rows - this.#done));
      this.#separate(own);
      for (const part of byPeriod(own, this.#periodOf(stream)))
        yield { stream: stream.name, rows: part.length, times: part };
      start += own.length;
      this.#done += own.length;
      if (this.#done === stream.rows) [this.#place, this.#done, this.#latest] = [this.#place + 1, 0, undefined];
    }
  }

  #separate(times: BigInt64Array): void {
    if (this.#latest !== undefined && (times[0] ?? 0n) <= this.#latest) times[0] = this.#latest + 1n;
    for (let row = 1; row < times.length; row++)
      if ((times[row] ?? 0n) <= (times[row - 1] ?? 0n)) times[row] = (times[row - 1] ?? 0n) + 1n;
    this.#latest = times.at(-1);
  }

  #periodOf({ first, last, rows }: IncomingStream): bigint | undefined {
    const most = BigInt(Math.floor(Math.min(MOST_PERIODS, rows / this.#leastRows)));
    return most < 2n ? undefined : PERIODS.find((period) => last - first <= most * period);
  }
}

/** Rows that span less than a period are short enough as they are. */
function* byPeriod(times: BigInt64Array, period: bigint | undefined): Generator<BigInt64Array> {
  let rest = times;
  if (period !== undefined && (times.at(-1) ?? 0n) - (times[0] ?? 0n) > period) {
    for (;;) {
      const count = lowerBound(rest, (floorDivide(rest[0] ?? 0n, period) + 1n) * period);
      if (count === rest.length) break;
      yield rest.subarray(0, count);
      rest = rest.subarray(count);
    }
  }
  yield rest;
}
