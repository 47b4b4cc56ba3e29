// Whether a source's recorder is still running. No file says so: it shows only in the archive changing.

import { MILLISECOND } from '../../src-main/common/duration.ts';
import type { SourceInfo } from '../../src-main/contract/catalog.ts';
import { MISSED_BEATS } from '../../src-main/contract/heartbeat.ts';
import { spanOfSources } from '../../src-main/contract/totals.ts';

export type SourceState = 'finished' | 'live' | 'checking' | 'stopped';

export const STATE_WORDS: Record<SourceState, string> = {
  finished: 'Finished',
  live: 'Recording',
  checking: 'Checking…',
  stopped: 'Stopped without finishing',
};

export interface Observation {
  /** What a running recorder keeps changing. */
  signs: string;
  /** When `signs` was first seen as it is, by this window's clock. */
  since: number;
  hasChanged: boolean;
  /** Whether the system has ever shown another program holding the archive. One in a container may not show. */
  sawHolder: boolean;
}

const USUAL_BEAT_MILLISECONDS = 5000;

export function observe(
  previous: Observation | undefined,
  source: SourceInfo,
  inUse: boolean | null,
  now: number,
): Observation {
  const signs = [source.heartbeat, spanOfSources([source])?.last].join();
  const sawHolder = inUse === true || (previous?.sawHolder ?? false);
  if (previous?.signs === signs) return { ...previous, sawHolder };
  return { signs, since: now, hasChanged: previous !== undefined, sawHolder };
}

export function stateOf(source: SourceInfo, seen: Observation, inUse: boolean | null, now: number): SourceState {
  if (source.complete) return 'finished';
  const beat = Math.max(USUAL_BEAT_MILLISECONDS, Number((source.heartbeatInterval ?? 0n) / MILLISECOND));
  const isRecent = now - seen.since < MISSED_BEATS * beat;
  if (!isRecent || (inUse === false && (seen.sawHolder || !seen.hasChanged))) return 'stopped';
  return seen.hasChanged ? 'live' : 'checking';
}
