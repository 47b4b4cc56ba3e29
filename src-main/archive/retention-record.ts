// What retention has done to a source, and what it must spare. dendro records neither, so without this, removed time
// would look like time that was never recorded.

import { stringify } from 'lossless-json';
import { isRecord, parseExactJson } from '../common/json.ts';
import type { Frontier, Pin } from '../contract/catalog.ts';

export const RETENTION_KEY = 'cambium.retention';

interface RetentionRecord {
  frontiers: Frontier[];
  pins: Pin[];
}

const membersOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const timeOf = (value: unknown): bigint | null => (typeof value === 'bigint' ? value : null);

/** An entry that makes no sense is passed over. */
export function readRetention(metadata: ReadonlyMap<string, string>): RetentionRecord {
  const record = membersOf(parseExactJson(metadata.get(RETENTION_KEY)));
  const frontiers = Object.entries(membersOf(record.streams)).flatMap(([stream, entry]) => {
    const { since, seal, oldest, newest, next } = membersOf(entry);
    if (typeof since !== 'bigint' || typeof seal !== 'bigint') return [];
    return { stream, since, seal, oldest: timeOf(oldest), newest: timeOf(newest) ?? since - 1n, next: timeOf(next) };
  });
  const pins = (Array.isArray(record.pins) ? record.pins : []).map(membersOf).flatMap(({ from, to, reason }) => {
    if (typeof from !== 'bigint' || typeof to !== 'bigint') return [];
    return { from, to, reason: typeof reason === 'string' ? reason : '' };
  });
  return { frontiers, pins };
}

export const frontiersByStream = (metadata: ReadonlyMap<string, string>): Map<string, Frontier> =>
  new Map(readRetention(metadata).frontiers.map((frontier) => [frontier.stream, frontier]));

/** Replaces the parts that are given. Whatever else the record holds stays. */
export function withRetention(
  metadata: ReadonlyMap<string, string>,
  { frontiers, pins }: Partial<RetentionRecord>,
): Map<string, string> {
  const record = membersOf(parseExactJson(metadata.get(RETENTION_KEY)));
  if (frontiers) {
    const entries = frontiers.map(({ stream, since, seal, oldest, newest, next }) => [
      stream,
      { since, seal, oldest: oldest ?? undefined, newest, next: next ?? undefined },
    ]);
    record.streams = entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  if (pins) record.pins = pins.length > 0 ? pins : undefined;

  const changed = new Map(metadata).set(RETENTION_KEY, stringify(record) ?? '');
  if (changed.get(RETENTION_KEY) === '{}') changed.delete(RETENTION_KEY);
  return changed;
}
