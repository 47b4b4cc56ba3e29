// The reserved metadata keys. Each is JSON text whose times are bare 64-bit numbers. Any recorder may have written
// them, so an entry that makes no sense is passed over; it stays visible in the source's metadata.

import { ascending } from '../common/collections.ts';
import { exactJson, isRecord, parseExactJson } from '../common/json.ts';
import { ALL_TIME, includes } from '../common/span.ts';
import type { ProducerEpoch, SourceEvent, WriterSession } from '../contract/catalog.ts';

type Metadata = ReadonlyMap<string, string>;

export function eventsOf(metadata: Metadata): SourceEvent[] {
  const events = entriesOf(metadata.get('events'), 'events').flatMap((entry) => {
    const { timestamp, duration_ns, description, kind, details, ...others } = entry;
    const [time, duration] = [asTime(timestamp), asTime(duration_ns) ?? 0n];
    if (time === null) return [];
    return {
      time,
      duration: duration > 0n ? duration : null,
      description: asText(description) ?? '',
      kind: asText(kind),
      details: asText(details),
      attributes: attributesOf(others),
    };
  });
  return events.sort((a, b) => ascending(a.time, b.time));
}

/** A label stands under its own name, unless a key has that. */
function attributesOf(keys: Record<string, unknown>): Map<string, string> {
  const pairs = Object.entries(keys).flatMap(([key, value]): [string, unknown][] =>
    key === 'labels' && isRecord(value)
      ? Object.entries(value).map(([name, text]) => [Object.hasOwn(keys, name) ? `labels.${name}` : name, text])
      : [[key, value]],
  );
  const textOf = (value: unknown): string =>
    typeof value === 'object' && value !== null ? exactJson(value) : String(value);
  return new Map(pairs.filter(([, value]) => value !== null).map(([key, value]) => [key, textOf(value)]));
}

export function writerSessionsOf(metadata: Metadata): WriterSession[] {
  return entriesOf(metadata.get('writer_sessions')).flatMap((entry) => {
    const started = asTime(entry.clock_anchor_wall_ns);
    if (started === null) return [];
    return {
      session: asText(entry.session),
      started,
      dendro: asText(entry.dendro),
      resumedAfter: asTime(entry.resumed_after_ts),
    };
  });
}

export function producerEpochsOf(metadata: Metadata): ProducerEpoch[] {
  const epochs = entriesOf(metadata.get('producer_epochs')).flatMap(({ epoch, from_ts }) =>
    typeof epoch === 'string' ? { epoch, from: asTime(from_ts) } : [],
  );
  const only = metadata.get('producer_epoch');
  return epochs.length === 0 && only !== undefined ? [{ epoch: only, from: null }] : epochs;
}

function entriesOf(text: string | undefined, member?: string): Record<string, unknown>[] {
  const value = parseExactJson(text);
  const list = member !== undefined && isRecord(value) ? value[member] : value;
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

const asText = (value: unknown): string | null => (typeof value === 'string' ? value : null);
const asTime = (value: unknown): bigint | null =>
  typeof value === 'bigint' && includes(ALL_TIME, value) ? value : null;
