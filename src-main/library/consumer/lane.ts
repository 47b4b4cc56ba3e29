// One stream, for as long as a worker has its lease.

import { earlier, later } from '../../common/span.ts';
import type { Entry } from '../../contract/following.ts';
import type { Lease, Place, Positions } from '../../follow/positions.ts';

export class Lane {
  readonly lease: Lease;
  /** One past the newest row that was fetched. */
  fetchedTo: bigint;
  /** Every row before this was fetched, and none can be appended there. */
  checkedTo: bigint;
  /** One that is `leaving` delivers nothing new, and is released once the rest is acknowledged. */
  state: 'held' | 'leaving' | 'lost' = 'held';
  readonly #store: Positions;
  /** The times of the rows that were fetched from `checkedTo` on. */
  #fetched: bigint[];
  /** What was handed out and is not yet acknowledged, in order: each time, and the position from which it comes again. */
  readonly #open = new Map<bigint, bigint>();
  /** As `#open`, for rows that were written behind the position. */
  readonly #openLate = new Set<bigint>();
  readonly #unsaved: bigint[] = [];
  #openedTo: bigint;

  constructor(store: Positions, lease: Lease & Place) {
    this.#store = store;
    this.lease = lease;
    this.#openedTo = this.fetchedTo = lease.position;
    this.checkedTo = lease.finalTo;
    this.#fetched = [...store.delivered(lease.name, lease, lease)];
  }

  get isAnswered(): boolean {
    return this.#open.size + this.#openLate.size === 0;
  }

  get fetchedTimes(): BigInt64Array {
    return BigInt64Array.from(this.#fetched);
  }

  /** The end of the unbroken run of acknowledgements. */
  get #position(): bigint {
    return this.#open.values().next().value ?? this.#openedTo;
  }

  /** `sealedTo` is given if the page found no row behind the position. */
  addPage(entries: readonly Entry[], sealedTo: bigint | undefined): void {
    for (const { ts, rows, unreadable = [] } of entries) {
      this.fetchedTo = later(this.fetchedTo, ts + 1n);
      for (const time of rows.length > 0 ? [ts] : unreadable) this.#fetched.push(time);
    }
    if (sealedTo === undefined) return;
    this.checkedTo = later(this.checkedTo, earlier(sealedTo, this.fetchedTo));
    this.#fetched = [...new Set(this.#fetched)].filter((ts) => ts >= this.checkedTo);
  }

  open(ts: bigint): void {
    if (ts < this.#openedTo) this.#openLate.add(ts);
    else this.#open.set(ts, this.#openedTo);
    this.pass(ts);
  }

  /** For a time that needs no acknowledgement. */
  pass(ts: bigint): void {
    this.#openedTo = later(this.#openedTo, ts + 1n);
  }

  /** Returns whether there is progress to save. */
  acknowledge(ts: bigint): boolean {
    const before = this.#position;
    this.#open.delete(ts);
    this.#unsaved.push(ts);
    return this.#openLate.delete(ts) || this.#position !== before;
  }

  /** Stores the position, and so learns whether the lease still counts. */
  save(): void {
    const position = this.#position;
    const finalTo = [position, ...this.#openLate].reduce(earlier, this.checkedTo);
    if (this.state !== 'lost' && !this.#store.checkpoint(this.lease, { position, finalTo }, this.#unsaved.splice(0)))
      this.state = 'lost';
  }

  release(): void {
    this.save();
    this.#store.release(this.lease);
    this.state = 'lost';
  }
}
