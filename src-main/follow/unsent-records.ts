// Finds the caller store entries and clock offsets that a publisher has yet to send, whatever their times.

import type { Log, LogRecord, Bookmark } from '../archive/growth.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { ALL_TIME, later } from '../common/span.ts';
import type { Start } from './unsent-rows.ts';

export interface LogProgress {
  log: Log;
  bookmark: Bookmark;
  /** By name: one past the newest time sent. */
  reached: Map<string, bigint>;
  /** By name: what is older than this is passed over, until the log's end is reached. */
  floors: Map<string, bigint>;
}

export function startLog({ growth }: Snapshot, log: Log, start: Start): LogProgress {
  const bookmark = growth.bookmark(log, start === 'latest' ? undefined : 0n);
  return { log, bookmark, reached: new Map(), floors: new Map(start === 'latest' ? [] : [['', start]]) };
}

export function* unsentRecords(
  { growth }: Snapshot,
  sourceId: number,
  progress: LogProgress,
  hasRoom: () => boolean,
): Generator<LogRecord> {
  const { log, reached } = progress;
  // Once retention has taken the marked record, only their times tell the new ones.
  const isMarkLost = growth.bookmark(log, progress.bookmark.id).stamp !== progress.bookmark.stamp;
  if (isMarkLost) progress.floors = new Map([...progress.floors, ...reached]);
  let id = isMarkLost ? 0n : progress.bookmark.id;
  for (const record of growth.recordsAfter(log, sourceId, id)) {
    if (!hasRoom()) break;
    ({ id } = record);
    const { name, ts } = record;
    if (ts < (progress.floors.get(name) ?? ALL_TIME.from)) continue;
    reached.set(name, later(ts + 1n, reached.get(name) ?? ts));
    yield record;
  }
  if (hasRoom()) progress.floors.clear();
  progress.bookmark = growth.bookmark(log, hasRoom() ? undefined : id);
}
