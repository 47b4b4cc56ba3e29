// Local times, as a clock in some zone showed them.

import { Temporal } from 'temporal-polyfill';
import { getOrAdd } from './collections.ts';
import { MINUTE } from './duration.ts';
import { attempt, CambiumError } from './errors.ts';
import { floorDivide } from './span.ts';
import { fieldTime } from './time-format.ts';

/** Clocks change only at a multiple of this. */
const STEP = 15n * MINUTE;
const MOST_CACHED = 100_000;

export class TimeZone {
  readonly name: string;
  readonly #offsets = new Map<bigint, bigint[]>();
  readonly #offsetsByTime = new Map<bigint, bigint>();

  /** Takes a name such as `Europe/Berlin`, in any letter case, or an offset. */
  constructor(name: string) {
    const known = attempt(() => new Temporal.ZonedDateTime(0n, name.trim()).timeZoneId);
    if (known === undefined)
      throw new CambiumError('usage', `"${name}" is not a time zone. Name one such as Europe/Berlin, UTC or +05:30.`);
    this.name = known;
  }

  /**
   * The moments at which the clock showed `local`, which is counted as if it were UTC. There are none in the hour that is
   * skipped, and two, the earlier first, in the hour that repeats.
   */
  momentsOf(local: bigint): bigint[] {
    if (this.#offsets.size > MOST_CACHED) this.#offsets.clear();
    const start = floorDivide(local, STEP) * STEP;
    return getOrAdd(this.#offsets, start, () => this.#offsetsAt(start)).map((offset) => local - offset);
  }

  /** The one moment that a typed time means. */
  momentOf(local: bigint): bigint {
    const [only, other] = this.momentsOf(local);
    if (only !== undefined && other === undefined) return only;
    const cause = `The clocks in ${this.name} ${only === undefined ? 'skipped' : 'twice showed'} ${fieldTime(local)}`;
    throw new CambiumError('usage', `${cause}. Add its offset, such as +01:00.`);
  }

  /** As it is typed, with its offset where the clocks showed the same twice. */
  fieldTime(time: bigint): string {
    const local = this.localOf(time);
    return (
      fieldTime(local) + (this.momentsOf(local).length > 1 ? new Temporal.ZonedDateTime(time, this.name).offset : '')
    );
  }

  /** What its clocks show at a time, counted as if it were UTC. */
  localOf(time: bigint): bigint {
    if (this.#offsetsByTime.size > MOST_CACHED) this.#offsetsByTime.clear();
    const start = floorDivide(time, STEP) * STEP;
    return (
      time +
      getOrAdd(this.#offsetsByTime, start, () => BigInt(new Temporal.ZonedDateTime(start, this.name).offsetNanoseconds))
    );
  }

  #offsetsAt(local: bigint): bigint[] {
    const shown = new Temporal.ZonedDateTime(local, 'UTC').toPlainDateTime();
    const moments = (['earlier', 'later'] as const)
      .map((disambiguation) => shown.toZonedDateTime(this.name, { disambiguation }))
      .filter((moment) => moment.toPlainDateTime().equals(shown));
    return [...new Set(moments.map(({ offsetNanoseconds }) => BigInt(offsetNanoseconds)))];
  }
}
