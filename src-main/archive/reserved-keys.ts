// Source metadata that dendro gives a meaning. Each list is JSON text whose times are bare 64-bit numbers, and whose
// unknown members must survive.

import { parse, stringify } from 'lossless-json';
import { attempt, CambiumError } from '../common/errors.ts';
import { isRecord } from '../common/json.ts';

type Metadata = ReadonlyMap<string, string>;
export const LIST_KEYS = ['events', 'writer_sessions', 'producer_epochs'] as const;
export type ListKey = (typeof LIST_KEYS)[number];

/** Only a writer sets these, as it opens a source. */
export const WRITER_KEYS = ['encoder', 'writer_sessions'];

export interface NewEvent {
  time: bigint;
  duration?: bigint;
  description: string;
  kind?: string;
  details?: string;
  id?: string;
}

/** Undefined where the key holds anything but its list. Numbers stay as they were written. */
export function readList(metadata: Metadata, key: ListKey): unknown[] | undefined {
  const value = parsed(metadata.get(key));
  const list = key === 'events' ? isRecord(value) && value.events : value;
  return Array.isArray(list) ? list : undefined;
}

/** A value that is not such a list is set aside under another key, where upstream would discard it. */
export function withList(metadata: Metadata, key: ListKey, list: readonly unknown[]): Map<string, string> {
  const changed = new Map(metadata);
  const old = metadata.get(key);
  const isList = readList(metadata, key) !== undefined;
  if (old !== undefined && !isList) changed.set(`cambium.replaced.${key}`, old);
  const value = key === 'events' ? { ...(isList && (parsed(old) as object)), events: list } : list;
  return changed.set(key, stringify(value) ?? '');
}

export const withEntry = (metadata: Metadata, key: ListKey, entry: object): Map<string, string> =>
  withList(metadata, key, [...(readList(metadata, key) ?? []), entry]);

export const withEvent = (metadata: Metadata, { time, duration, ...rest }: NewEvent): Map<string, string> =>
  withEntry(metadata, 'events', { timestamp: time, duration_ns: duration, ...rest });

/** Refuses values for reserved keys that would break the source for Cambium or for upstream. */
export function checkPatch(patch: Metadata): void {
  const own = WRITER_KEYS.find((key) => patch.has(key));
  if (own) throw new CambiumError('usage', `The metadata key "${own}" is set by the writer, and cannot be changed.`);
  checkEvents(patch);
}

export function checkEvents(metadata: Metadata): void {
  if (!metadata.has('events') || readList(metadata, 'events')) return;
  throw new CambiumError('usage', 'The metadata key "events" must hold JSON like {"events":[…]}.');
}

const parsed = (text: string | undefined): unknown => (text === undefined ? undefined : attempt(() => parse(text)));
