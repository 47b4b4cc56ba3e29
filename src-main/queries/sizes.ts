import type { Snapshot } from '../archive/snapshot.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { Sizes } from '../contract/tables.ts';
import { sourceKeyOf } from '../contract/totals.ts';

export function sizesOf(snapshot: Snapshot, sources: readonly SourceInfo[]): Sizes {
  const streams = sources.flatMap((source) => {
    const totals = new Map(source.streams.map((stream) => [stream.name, stream]));
    const entries = new Map(snapshot.callerStore.totals(source.id).map(({ name, bytes }) => [name, bytes]));
    return [...new Set([...totals.keys(), ...entries.keys()])].map((stream) => ({
      ...sourceKeyOf(source),
      stream,
      sealed: totals.get(stream)?.bytes ?? 0,
      live: totals.get(stream)?.liveBytes ?? 0,
      indexes: snapshot.indexBytes({ sourceId: source.id, stream }),
      callerStore: entries.get(stream) ?? 0,
    }));
  });
  return { ...snapshot.size(), documentBytes: snapshot.documents.bytes(), streams };
}
