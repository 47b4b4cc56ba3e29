// One worker's share of a consumer's streams.

import { hash, randomUUID } from 'node:crypto';
import { MILLISECOND } from '../../common/duration.ts';
import { ALL_TIME, later } from '../../common/span.ts';
import type { Missed, Track, TrackEnds, Tracks } from '../../contract/following.ts';
import { type Followed, type Place, Positions, type Worker } from '../../follow/positions.ts';
import { Lane } from './lane.ts';
import type { Following } from './options.ts';

export const keyOf = ({ identity, stream }: Track): string => `${identity}\0${stream}`;

export class Share {
  readonly lanes = new Map<string, Lane>();
  readonly #store: Positions;
  #worker: Omit<Worker, 'team'>;
  readonly #following: Following;
  readonly #floor: bigint;
  #tracks = new Map<string, TrackEnds>();

  /** Stores a new name's start at once, so that a restart misses nothing even if no row was acknowledged. */
  constructor(following: Following, found: Tracks) {
    this.#following = following;
    this.#store = new Positions(following.name === undefined ? 'in memory' : 'stored');
    this.#worker = { name: following.name ?? '', owner: randomUUID(), identities: [] };
    try {
      this.#floor = this.#store.transact(() => this.#start(found));
    } catch (error) {
      this.#store[Symbol.dispose]();
      throw error;
    }
  }

  get tracks(): ReadonlyMap<string, TrackEnds> {
    return this.#tracks;
  }

  update(found: Tracks): void {
    const hasNew = found.tracks.some((track) => !this.#tracks.has(keyOf(track)));
    if (!hasNew) this.#tracks = byKey(found);
    else this.#store.transact(() => this.#enrol(found, this.#floor, startOfLateStream));
  }

  /** Renews its leases, and then takes or gives up streams until it has its part. */
  rebalance(): void {
    this.#store.transact(() => this.#balance());
  }

  /** Leaves a stream to the others, for good. */
  giveUp(key: string): void {
    const lane = this.lanes.get(key);
    if (lane?.state === 'held') lane.state = 'leaving';
    this.#tracks.delete(key);
  }

  /** Whether the consumer as a whole has acknowledged every row before `end`. */
  hasPassed(track: Track, end: bigint): boolean {
    return (this.#recordOf(track.identity)?.positions.get(track.stream)?.position ?? end) >= end;
  }

  reportNotices(report: (missed: Missed) => void): void {
    for (const { lease } of this.lanes.values()) this.#store.reportNotices(lease, report);
  }

  leave(): void {
    using store = this.#store;
    store.transact(() => {
      for (const lane of this.lanes.values()) lane.release();
      store.leave(this.#worker);
    });
  }

  #recordOf(identity: string): Followed | undefined {
    return this.#store.followersOf(identity).find(({ name }) => name === this.#worker.name);
  }

  /** Returns the time before which it never reads. */
  #start(found: Tracks): bigint {
    const [known] = found.identities.flatMap((identity) => this.#recordOf(identity) ?? []);
    const floor = known?.floor ?? found.range.from;
    const startOf = ({ held }: TrackEnds): Place =>
      this.#following.start === 'latest'
        ? { position: held.to, finalTo: held.to }
        : { position: held.from, finalTo: ALL_TIME.from };
    this.#enrol(found, floor, known ? startOfLateStream : startOf);
    return floor;
  }

  #enrol(found: Tracks, floor: bigint, startOf: (track: TrackEnds) => Place): void {
    const [{ name }, { streams = [] }] = [this.#worker, this.#following];
    for (const identity of found.identities) {
      this.#store.follow(name, identity, floor, streams);
      const known = this.#recordOf(identity)?.positions;
      for (const track of found.tracks.filter((each) => each.identity === identity && !known?.has(each.stream))) {
        const { position, finalTo } = startOf(track);
        this.#store.place(name, track, { position: later(floor, position), finalTo: later(floor, finalTo) });
      }
    }
    this.#worker = { ...this.#worker, identities: found.identities };
    this.#tracks = byKey(found);
    this.#balance();
  }

  #balance(): void {
    const keys = [...this.#tracks.keys()];
    const team = hash('sha1', JSON.stringify(keys.toSorted()));
    const workers = this.#store.renew({ ...this.#worker, team }, Number(this.#following.lease / MILLISECOND));
    const part = Math.ceil(this.#tracks.size / workers);
    const held = (): Lane[] => keys.flatMap((key) => this.lanes.get(key) ?? []).filter(({ state }) => state === 'held');
    for (const lane of held().slice(part)) lane.state = 'leaving';
    for (const [key, lane] of this.lanes) {
      if (lane.state === 'leaving' && lane.isAnswered) lane.release();
      else lane.save();
      if (lane.state === 'lost') this.lanes.delete(key);
    }
    let wanted = part - held().length;
    for (const [key, track] of this.#tracks) {
      const lease = wanted > 0 && !this.lanes.has(key) ? this.#store.claim(this.#worker, track) : undefined;
      if (!lease) continue;
      this.lanes.set(key, new Lane(this.#store, lease));
      wanted--;
    }
  }
}

const byKey = ({ tracks }: Tracks): Map<string, TrackEnds> => new Map(tracks.map((track) => [keyOf(track), track]));

/** All of a stream that began after the consumer is its to read, so what retention took from it was missed. */
const startOfLateStream = ({ held, removedFrom }: TrackEnds): Place => ({
  position: removedFrom ?? held.from,
  finalTo: ALL_TIME.from,
});
