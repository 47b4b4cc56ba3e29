// Fetches the next entries of the streams that a worker has.

import { call } from '../../api/engine.ts';
import { earlier } from '../../common/span.ts';
import type { Entry, Missed, Tracks } from '../../contract/following.ts';
import { unlessInUse, Watch } from '../watch.ts';
import type { Lane } from './lane.ts';
import type { Following } from './options.ts';
import { keyOf, type Share } from './share.ts';

export interface Fetched {
  entry: Entry;
  lane: Lane;
}

export function findTracks(
  { file, start, to, sources, streams, columns, sealedOnly, encoders }: Following,
  isFirst: boolean,
): Promise<Tracks> {
  const from = start === 'earliest' || start === 'latest' ? undefined : start;
  return call(
    'tracks',
    { file, sources, streams, sealedOnly, ...(isFirst && { from, to, columns, mustMatch: true }) },
    { encoders },
  );
}

export class Feed {
  readonly #following: Following;
  readonly #share: Share;
  readonly #watch: Watch;
  /** Where each stream stops, unless the consumer waits for more. */
  readonly #ends: Map<string, bigint> | undefined;
  /** Those that had nothing to give when last asked, and are left alone until the archive changes. */
  readonly #stalled = new Set<Lane>();

  constructor(following: Following, share: Share, { tracks, range }: Tracks) {
    this.#following = following;
    this.#share = share;
    this.#watch = new Watch(following.file);
    if (following.untilEnd || following.to !== undefined)
      this.#ends = new Map(tracks.map((track) => [keyOf(track), earlier(track.held.to, range.to)]));
  }

  /** It waits for the other workers' streams too, since any of them may stop and leave its streams to this one. */
  get isAtEnd(): boolean {
    if (!this.#ends) return false;
    return this.#ends.entries().every(([key, end]) => {
      const [lane, track] = [this.#share.lanes.get(key), this.#share.tracks.get(key)];
      if (lane?.state === 'held') return lane.fetchedTo >= end;
      return !track || this.#share.hasPassed(track, end);
    });
  }

  /** Oldest first. `undecoded` has the live rows that a consumer which stops has no encoder for. */
  async next(): Promise<{ fetched: Fetched[]; undecoded: Missed[] }> {
    const { file, columns, encoders } = this.#following;
    if (!this.#ends && this.#watch.isWorthALook()) await this.#look();
    const lanes = new Map([...this.#share.lanes].filter(([key, lane]) => this.#isBehind(key, lane)));
    const wanted = [...lanes].map(([key, { lease, fetchedTo, checkedTo, fetchedTimes }]) => {
      const { identity, stream } = lease;
      return { identity, stream, from: fetchedTo, to: this.#endOf(key) ?? fetchedTo, checkedTo, fetchedTimes };
    });
    const page =
      wanted.length > 0 ? await call('entries', { file, columns, wanted }, { encoders }).catch(unlessInUse) : undefined;
    if (!page) return { fetched: [], undecoded: [] };

    const entries = Map.groupBy(page.entries, keyOf);
    const sealedTo = new Map(page.checked.map((track) => [keyOf(track), track.sealedTo]));
    for (const [key, lane] of lanes) lane.addPage(entries.get(key) ?? [], sealedTo.get(key));
    const fetched = page.entries.flatMap((entry) => {
      const lane = lanes.get(keyOf(entry));
      return lane ? { entry, lane } : [];
    });
    if (fetched.length > 0) return { fetched, undecoded: [] };
    for (const [key, lane] of lanes) {
      if (this.#ends) this.#share.giveUp(key);
      else this.#stalled.add(lane);
    }
    return { fetched, undecoded: this.#ends ? page.undecoded : [] };
  }

  #endOf(key: string): bigint | undefined {
    return this.#ends ? this.#ends.get(key) : this.#share.tracks.get(key)?.held.to;
  }

  #isBehind(key: string, lane: Lane): boolean {
    const end = this.#endOf(key);
    const mayLack = end !== undefined && (lane.fetchedTo < end || lane.checkedTo < lane.fetchedTo);
    return lane.state === 'held' && !this.#stalled.has(lane) && mayLack;
  }

  async #look(): Promise<void> {
    const found = await findTracks(this.#following, false).catch(unlessInUse);
    if (found) this.#share.update(found);
    this.#stalled.clear();
  }
}
