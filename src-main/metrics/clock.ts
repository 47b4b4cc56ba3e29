// While an expression is evaluated, a time is a double that counts nanoseconds from an origin, since bigints are slow.

const WORD = 2 ** 32;

export class Clock {
  readonly origin: bigint;
  /** Times that a double cannot hold, which are over 104 days from the origin. */
  readonly #inexact = new Map<number, bigint>();

  /** The origin is just before `near`, and exact as a double. */
  constructor(near: bigint) {
    this.origin = (near >> 32n) << 32n;
  }

  offsetOf(time: bigint): number {
    const offset = Number(time - this.origin);
    if (!Number.isSafeInteger(offset) && BigInt(offset) !== time - this.origin) this.#inexact.set(offset, time);
    return offset;
  }

  offsetsOf(times: BigInt64Array | BigUint64Array, count: number): Float64Array {
    const [words, high] = [new Int32Array(times.buffer, times.byteOffset, 2 * count), Number(this.origin >> 32n)];
    const offsets = new Float64Array(count);
    for (let row = 0; row < count; row++) {
      const offset = ((words[2 * row + 1] ?? 0) - high) * WORD + ((words[2 * row] ?? 0) >>> 0);
      offsets[row] = Number.isSafeInteger(offset) ? offset : this.offsetOf(times[row] ?? 0n);
    }
    return offsets;
  }

  timeOf(offset: number): bigint {
    return this.#inexact.get(offset) ?? this.origin + BigInt(offset);
  }
}

/** How many of the sorted times are before `time`. */
export function countBefore(times: Float64Array, time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] ?? 0) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Every time that any of them has. Series of one stream mostly share one array. */
export function unionOf(all: Iterable<Float64Array>): Float64Array {
  const [first = new Float64Array(), ...others] = new Set(all);
  if (others.length === 0) return first;
  const sorted = joined([first, ...others], Float64Array).sort();
  const union = sorted.filter((time, place) => time !== sorted[place - 1]);
  return union.length === first.length ? first : union;
}

export function joined<Typed extends Float64Array | Int32Array>(
  parts: readonly Typed[],
  Kind: new (length: number) => Typed,
): Typed {
  const whole = new Kind(parts.reduce((length, part) => length + part.length, 0));
  let filled = 0;
  for (const part of parts) {
    whole.set(part, filled);
    filled += part.length;
  }
  return whole;
}
