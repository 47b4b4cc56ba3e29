// Places a series of local times. In the hour that repeats, their order or their zone's abbreviation says which is meant.

import { HOUR, MINUTE } from './duration.ts';
import { hint } from './hints.ts';
import type { TimeZone } from './time-zone.ts';

/** Hours east of UTC. Those with several meanings need the zone. */
export const ABBREVIATIONS = new Map(
  Object.entries({
    ...{ WET: [0], WEST: [1], BST: [1], CET: [1], CEST: [2], MEZ: [1], MESZ: [2], EET: [2], EEST: [3], MSK: [3] },
    ...{ EST: [-5], EDT: [-4], CST: [-6, 8], CDT: [-5], MST: [-7], MDT: [-6], PST: [-8, 8], PDT: [-7] },
    ...{ AKST: [-9], AKDT: [-8], HST: [-10], AST: [-4, 3], ADT: [-3], NST: [-3.5], NDT: [-2.5], BRT: [-3] },
    ...{ IST: [5.5, 2, 1], IDT: [3], SAST: [2], SGT: [8], HKT: [8], JST: [9], KST: [9], AWST: [8] },
    ...{ ACST: [9.5], ACDT: [10.5], AEST: [10], AEDT: [11], NZST: [12], NZDT: [13] },
  }),
);

/** Lines from several threads may be out of order by this much. */
const JITTER = 5n * MINUTE;

export class LocalTimes {
  /** Its first time, once it has shown that it began in the second pass of the hour. It must then be read again from that. */
  lateStart: bigint | undefined;
  /** The second moments of its first and its latest time, while all have been placed in the first pass. */
  #opening: [bigint, bigint] | undefined;
  readonly #zone: TimeZone | undefined;
  readonly #before: bigint | undefined;
  #previous: bigint | undefined;
  /** The last change of time, how many lines had the time before it, and how many have had this one. */
  #step = 0n;
  #linesBefore = 0;
  #lines = 0;
  #direction = 1n;
  #steps = 0;
  #turns = 0;

  /** Without a zone, times are UTC. `before` is the last time of a series that this one may carry on. */
  constructor(zone: TimeZone | undefined, before?: bigint) {
    [this.#zone, this.#before] = [zone, before];
  }

  /** Throws the reason if the time cannot be placed. */
  place(local: bigint, abbreviation?: string): bigint {
    if (!this.#zone && abbreviation === undefined) return local;
    const moments = this.#zone?.momentsOf(local) ?? [];
    const possible = abbreviation === undefined ? moments : namedBy(abbreviation, local, moments);
    const time = this.#choose(possible);
    this.#watchOpening(time, possible[1]);
    this.#follow(time);
    return time;
  }

  #choose(moments: readonly bigint[]): bigint {
    const [first, second] = this.#direction > 0n ? moments : moments.toReversed();
    if (first === undefined) throw new Error(`never was on a clock in ${this.#zone?.name}, which skipped that hour`);
    const previous = this.#previous ?? this.#before;
    if (second === undefined || previous === undefined) return first;
    if (this.#turns > 2 && 3 * this.#turns > this.#steps)
      throw new Error(`came twice in ${this.#zone?.name}, and the lines are in no order that says which is meant`);
    const isPast = (time: bigint): boolean => (previous - time) * this.#direction > JITTER;
    // Hourly lines never go back: the hour simply comes once more than the others do.
    const isOnceMore = first === this.#previous && this.#step === second - first && this.#lines >= this.#linesBefore;
    return isOnceMore || (isPast(first) && !isPast(second)) ? second : first;
  }

  /** Lines that run from 02:50 straight on to 03:00 did not stop for an hour in between. */
  #watchOpening(time: bigint, second: bigint | undefined): void {
    const [start, latest] = this.#opening ?? [];
    if (start !== undefined && latest !== undefined && second === undefined && time > latest && time - latest <= HOUR)
      this.lateStart = start;
    const isOpening = second !== undefined && time < second && (start !== undefined || this.#previous === undefined);
    this.#opening = isOpening ? [start ?? second, second] : undefined;
  }

  #follow(time: bigint): void {
    const step = time - (this.#previous ?? time);
    this.#previous = time;
    if (step === 0n) {
      this.#lines++;
      return;
    }
    const direction = step > 0n ? 1n : -1n;
    // A jump back to the start of the next host's lines is no change of direction, unless more follow it.
    if (direction !== this.#direction && step * this.#step > 0n) this.#direction = direction;
    if (step * this.#step < 0n && step * direction > JITTER) this.#turns++;
    if (this.#steps++ === 0 && step < 0n) this.#direction = direction;
    [this.#step, this.#linesBefore, this.#lines] = [step, this.#lines, 1];
  }
}

function namedBy(abbreviation: string, local: bigint, moments: readonly bigint[]): readonly bigint[] {
  const meant = ABBREVIATIONS.get(abbreviation)?.map((hours) => local - (BigInt(hours * 60) * HOUR) / 60n);
  const agreeing = moments.filter((moment) => meant?.includes(moment) ?? true);
  if (agreeing.length > 0) return agreeing;
  if (meant?.length === 1) return meant;
  throw new Error(`is in ${abbreviation}, which is not one zone's alone. Name the zone${hint({ field: 'tz' })}`);
}
