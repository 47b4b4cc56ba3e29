// When a recorder should seal a stream. The figures and the stagger are dendro's, so both cut a recording alike.

import { z } from 'zod';
import { sortedEntries } from '../common/collections.ts';
import { SECOND } from '../common/duration.ts';
import { floorDivide } from '../common/span.ts';
import { type StringMap, stringMap } from '../contract/fields.ts';
import { validate } from '../contract/validate.ts';
import { type Duration, positiveDuration } from './options.ts';

/** A stream is due once any limit is reached. */
export interface SealPolicy {
  /** 8 MiB by default. */
  maxBytes?: number;
  /** 900 by default. */
  maxRows?: number;
  /** 5 minutes by default, since the last seal. */
  maxAge?: Duration;
  /** Keeps each segment within one multiple of this, by its rows' times. */
  align?: Duration;
}

export const sealPolicy = z.strictObject({
  maxBytes: z
    .int()
    .positive()
    .default(8 * 2 ** 20),
  maxRows: z.int().positive().default(900),
  maxAge: positiveDuration.default(300n * SECOND),
  align: positiveDuration.optional(),
});

const account = z.strictObject({ stream: z.string(), labels: stringMap, policy: sealPolicy });

const FNV = { basis: 0xcbf29ce484222325n, prime: 0x100000001b3n };
const STAGGER_STEPS = 64n;
const CASE_BIT = 0x20;

/** What one stream has gathered since it was last sealed. */
export class SealAccount {
  readonly #policy: z.output<typeof sealPolicy>;
  /** Streams that start together would otherwise all seal at once, so each cuts its first segment short by up to half. */
  #stagger: bigint;
  #since = process.hrtime.bigint();
  #rows = 0;
  #bytes = 0;
  #firstBucket: bigint | undefined;
  #latestBucket: bigint | undefined;

  /** `labels` are the source's. */
  constructor(stream: string, labels: StringMap = {}, policy: SealPolicy = {}) {
    const valid = validate('SealAccount', account, { stream, labels, policy });
    this.#policy = valid.policy;
    const key = [...Buffer.from(stream), 0xff, ...keyOf(valid.labels)].map(BigInt);
    const mix = (hash: bigint, value: bigint): bigint => BigInt.asUintN(64, (hash ^ value) * FNV.prime);
    this.#stagger = key.reduce((hash, byte) => mix(mix(hash, byte), byte >> 6n), FNV.basis) % STAGGER_STEPS;
  }

  /** The limits for the segment now being gathered. */
  get limits(): { maxBytes: number; maxRows: number; maxAge: bigint } {
    const { maxBytes, maxRows, maxAge } = this.#policy;
    const steps = 2n * STAGGER_STEPS;
    const lessened = (limit: number): number => limit - Math.floor(limit / Number(steps)) * Number(this.#stagger);
    return {
      maxBytes: lessened(maxBytes),
      maxRows: lessened(maxRows),
      maxAge: maxAge - (maxAge / steps) * this.#stagger,
    };
  }

  get isDue(): boolean {
    if (this.#rows === 0) return false;
    const { maxBytes, maxRows, maxAge } = this.limits;
    const isFull = this.#rows >= maxRows || this.#bytes >= maxBytes;
    return isFull || this.#firstBucket !== this.#latestBucket || process.hrtime.bigint() - this.#since >= maxAge;
  }

  /** Ask before appending a row, and seal first if so, to cut exactly on the edge. */
  startsNewBucket(ts: bigint): boolean {
    return this.#rows > 0 && this.#bucketOf(ts) !== this.#firstBucket;
  }

  add(ts: bigint, bytes: number): void {
    this.#latestBucket = this.#bucketOf(ts);
    if (this.#rows++ === 0) this.#firstBucket = this.#latestBucket;
    this.#bytes += bytes;
  }

  /** Call it with each seal. */
  rotate(): void {
    this.#stagger = 0n;
    this.#since = process.hrtime.bigint();
    this.#rows = this.#bytes = 0;
  }

  /** Whether two sources would seal every stream at the same moments, as those do whose labels differ only in case. */
  static staggerAlike(a: StringMap, b: StringMap): boolean {
    const first = keyOf(validate('staggerAlike', stringMap, a));
    const second = keyOf(validate('staggerAlike', stringMap, b));
    const differences = [...first].map((byte, index) => byte ^ (second[index] ?? 0)).filter(Boolean);
    return (
      first.length === second.length && differences.length % 2 === 0 && differences.every((bits) => bits === CASE_BIT)
    );
  }

  #bucketOf(ts: bigint): bigint | undefined {
    return this.#policy.align && floorDivide(ts, this.#policy.align);
  }
}

const keyOf = (labels: ReadonlyMap<string, string>): Buffer =>
  Buffer.from(
    sortedEntries(labels)
      .map(([key, value]) => `${key}=${value}`)
      .join('\u0001'),
  );
