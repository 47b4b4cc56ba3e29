import { setImmediate } from 'node:timers/promises';
import { MILLISECOND } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { describeMissed, type FollowedRow, type Missed, type Tracks } from '../../contract/following.ts';
import { validate } from '../../contract/validate.ts';
import { Alarm } from '../alarm.ts';
import { TICK_MILLISECONDS } from '../watch.ts';
import { Feed, type Fetched, findTracks } from './feed.ts';
import { type Following, type FollowOptions, followOptions } from './options.ts';
import { Share } from './share.ts';

/** The rows of one time in one stream. There is one, except in a long table, or a segment that no encoder explains. */
export interface Delivery {
  /** Its uuid. */
  source: string | null;
  sourceName: string;
  stream: string;
  ts: bigint;
  rows: FollowedRow[];
  /** Says that it is dealt with. False if the stream has passed to another worker, which gets these rows again. */
  ack: () => boolean;
  /** Has it delivered again, before anything new. */
  nack: () => void;
}

const REBALANCE_MILLISECONDS = 1000;

/** Follows an archive under a name, from where that name stopped. Every row comes at least once. */
export async function follow(file: string, options: FollowOptions = {}): Promise<Consumer> {
  const following = validate('follow', followOptions, { ...options, file });
  const found = await findTracks(following, true);
  for (const missed of found.missed) report(following, missed);
  return new Consumer(following, found);
}

function report({ onMissed }: Following, missed: Missed): void {
  if (!onMissed)
    throw new CambiumError('unfinished', `${describeMissed(missed)} To carry on, give follow an onMissed.`);
  onMissed(missed);
}

export class Consumer implements AsyncIterable<Delivery>, AsyncDisposable {
  readonly #following: Following;
  readonly #share: Share;
  readonly #feed: Feed;
  readonly #timer: NodeJS.Timeout;
  readonly #alarm = new Alarm();
  readonly #deliveries = this.#deliver();
  /** Newest first. */
  #fetched: Fetched[] = [];
  readonly #refused: Fetched[] = [];
  #inFlight = 0;
  #restedAt = 0;
  /** One that has `ended` closes once its last delivery is answered. */
  #state: 'open' | 'ended' | 'closed' = 'open';
  #failure: { error: unknown } | undefined;
  readonly #abort = (): void => this.#close();

  /** @internal */
  constructor(following: Following, found: Tracks) {
    this.#following = following;
    this.#share = new Share(following, found);
    this.#feed = new Feed(following, this.#share, found);
    const interval = Math.min(REBALANCE_MILLISECONDS, Number(following.lease / MILLISECOND) / 4);
    this.#timer = setInterval(() => this.#rebalance(), interval).unref();
    following.signal?.addEventListener('abort', this.#abort);
    if (following.signal?.aborted) this.#close();
  }

  [Symbol.asyncIterator](): AsyncIterator<Delivery> {
    return this.#deliveries;
  }

  /** Gives up its streams. What is not acknowledged by now comes again. Leaving a loop early does this too. */
  close(): Promise<void> {
    this.#close();
    return Promise.resolve();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async *#deliver(): AsyncGenerator<Delivery, void> {
    try {
      for (let left = this.#following.limit ?? Infinity; left > 0; left--) {
        const next = await this.#next();
        if (!next) break;
        yield this.#handOut(next);
      }
      if (this.#state === 'open') this.#state = 'ended';
    } catch (error) {
      // A fetch that was under way when it closed finds its positions closed too.
      if (this.#state !== 'closed') throw error;
    } finally {
      if (this.#state === 'open' || this.#inFlight === 0) this.#close();
    }
  }

  /** Undefined at the end. */
  async #next(): Promise<Fetched | undefined> {
    while (this.#state === 'open') {
      if (performance.now() - this.#restedAt > TICK_MILLISECONDS) {
        // A page is delivered without any waiting, which would keep timers, and so leases and signals, from their turn.
        await setImmediate();
        this.#restedAt = performance.now();
        continue;
      }
      if (this.#failure) throw this.#failure.error;
      if (this.#inFlight < this.#following.inFlight) {
        const again = this.#refused.shift();
        if (again && again.lane.state !== 'lost') return again;
        if (again) continue;
        const fresh = this.#fetched.pop();
        if (fresh && this.#admit(fresh)) return fresh;
        if (fresh || (await this.#fetch())) continue;
        if (this.#feed.isAtEnd) break;
      }
      await this.#alarm.rung(TICK_MILLISECONDS);
    }
    return undefined;
  }

  /** Returns whether there is anything new to consider. */
  async #fetch(): Promise<boolean> {
    this.#share.reportNotices((missed) => report(this.#following, missed));
    const { fetched, undecoded } = await this.#feed.next();
    for (const missed of undecoded) report(this.#following, missed);
    this.#fetched = fetched.reverse();
    return fetched.length + this.#refused.length > 0 || this.#state !== 'open';
  }

  /** Returns whether it has rows to deliver. If not, the position simply passes it. */
  #admit({ entry, lane }: Fetched): boolean {
    if (lane.state !== 'held') return false;
    const { source, stream, ts, missed } = entry;
    const { filter } = this.#following;
    if (missed) report(this.#following, missed);
    for (const time of entry.unreadable ?? []) lane.acknowledge(time);
    const hasRows = entry.rows.length > 0;
    if (filter) entry.rows = entry.rows.filter((row) => isWanted(filter(row, { source, stream, ts })));
    if (hasRows) lane.open(ts);
    else lane.pass(ts);
    if (hasRows && entry.rows.length === 0) lane.acknowledge(ts);
    return entry.rows.length > 0;
  }

  #handOut(fetched: Fetched): Delivery {
    const { lane } = fetched;
    const { source, sourceName, stream, ts, rows } = fetched.entry;
    let isAnswered = false;
    const answer = (work: () => void): boolean => {
      if (isAnswered) throw new CambiumError('usage', 'This delivery has already had its ack or nack.');
      isAnswered = true;
      this.#inFlight--;
      work();
      const isHeld = lane.state !== 'lost';
      if (this.#state === 'ended' && this.#inFlight === 0) this.#close();
      this.#alarm.ring();
      return isHeld;
    };
    this.#inFlight++;
    return {
      ...{ source, sourceName, stream, ts, rows },
      ack: () => answer(() => lane.acknowledge(ts) && lane.save()),
      nack: () => void answer(() => this.#refused.push(fetched)),
    };
  }

  #rebalance(): void {
    try {
      this.#share.rebalance();
    } catch (error) {
      this.#failure = { error };
    }
  }

  #close(): void {
    if (this.#state === 'closed') return;
    this.#state = 'closed';
    clearInterval(this.#timer);
    this.#following.signal?.removeEventListener('abort', this.#abort);
    this.#alarm.ring();
    this.#share.leave();
  }
}

function isWanted(answer: unknown): boolean {
  if (answer instanceof Promise) throw new CambiumError('usage', 'A filter must answer at once, not with a promise.');
  return Boolean(answer);
}
