// One stream, for as long as a worker has its lease.

import type { Lease, Positions } from '../../follow/positions.ts';

export class Lane {
  readonly lease: Lease;
  /** One past the newest row that was fetched. */
  fetchedTo: bigint;
  /** One that is `leaving` delivers nothing new, and is released once the rest is acknowledged. */
  state: 'held' | 'leaving' | 'lost' = 'held';
  readonly #store: Positions;
  /** What was handed out and lies past the position, in order: each time, and whether it is acknowledged. */
  readonly #open = new Map<bigint, boolean>();
  #position: bigint;

  constructor(store: Positions, lease: Lease, position: bigint) {
    this.#store = store;
    this.lease = lease;
    this.#position = this.fetchedTo = position;
  }

  get isSettled(): boolean {
    return this.#open.size === 0;
  }

  open(ts: bigint): void {
    this.#open.set(ts, false);
  }

  /** The position is the end of the unbroken run of acknowledgements. Returns whether it moved. */
  acknowledge(ts: bigint): boolean {
    const before = this.#position;
    this.#open.set(ts, true);
    for (const [oldest, isAcknowledged] of this.#open) {
      if (!isAcknowledged) break;
      this.#open.delete(oldest);
      this.#position = oldest + 1n;
    }
    return this.#position !== before;
  }

  /** Stores the position, and so learns whether the lease still counts. */
  save(): void {
    if (this.state !== 'lost' && !this.#store.checkpoint(this.lease, this.#position)) this.state = 'lost';
  }

  release(): void {
    this.save();
    this.#store.release(this.lease);
    this.state = 'lost';
  }
}
