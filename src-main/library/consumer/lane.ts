// One stream, for as long as a worker has its lease.

import type { Lease, Positions } from '../../follow/positions.ts';

export class Lane {
  readonly lease: Lease;
  /** One past the newest row that was fetched. */
  fetchedTo: bigint;
  /** One that is `leaving` delivers nothing new, and is released once the rest is acknowledged. */
  state: 'held' | 'leaving' | 'lost' = 'held';
  readonly #store: Positions;
  /** What was handed out and is not yet acknowledged, in order: each time, and the position from which it comes again. */
  readonly #open = new Map<bigint, bigint>();
  #openedTo: bigint;

  constructor(store: Positions, lease: Lease, position: bigint) {
    this.#store = store;
    this.lease = lease;
    this.#openedTo = this.fetchedTo = position;
  }

  get isSettled(): boolean {
    return this.#open.size === 0;
  }

  /** The end of the unbroken run of acknowledgements. */
  get #position(): bigint {
    return this.#open.values().next().value ?? this.#openedTo;
  }

  open(ts: bigint): void {
    this.#open.set(ts, this.#openedTo);
    this.pass(ts);
  }

  /** For a time that needs no acknowledgement. */
  pass(ts: bigint): void {
    this.#openedTo = ts + 1n;
  }

  /** Returns whether the position moved. */
  acknowledge(ts: bigint): boolean {
    const before = this.#position;
    this.#open.delete(ts);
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
