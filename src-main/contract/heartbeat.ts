// Whether a source's writer is still running, as dendro tells it. No file says so: the count has to be seen to rise.

import { MILLISECOND } from '../common/duration.ts';
import type { SourceInfo } from './catalog.ts';

export type WriterState = 'complete' | 'live' | 'stopped' | 'unknown';

export const MISSED_BEATS = 3;

/** Follows the sources of one archive, by this program's own clock. */
export class HeartbeatWatcher {
  readonly #seen = new Map<number, { heartbeat: bigint; since: number }>();

  /** Give it a fresh look each time. A source seen for the first time counts as live. */
  stateOf({ id, complete, heartbeat, heartbeatInterval }: SourceInfo): WriterState {
    if (complete) return 'complete';
    if (heartbeat === null || heartbeatInterval === null || heartbeatInterval <= 0n) return 'unknown';
    let seen = this.#seen.get(id);
    if (seen?.heartbeat !== heartbeat) this.#seen.set(id, (seen = { heartbeat, since: performance.now() }));
    const silence = (performance.now() - seen.since) * Number(MILLISECOND);
    return silence >= MISSED_BEATS * Number(heartbeatInterval) ? 'stopped' : 'live';
  }
}
