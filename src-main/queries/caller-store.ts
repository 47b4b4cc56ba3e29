import type { Snapshot } from '../archive/snapshot.ts';
import { CambiumError } from '../common/errors.ts';
import { noMatch } from '../common/patterns.ts';
import type { Range } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { CallerEntry, CallerName, CallerPage, SourceInfo } from '../contract/catalog.ts';
import { sourceKeyOf, spanOfSources } from '../contract/totals.ts';
import { Encoders } from '../encoders/choose.ts';
import { describeSources } from './catalog.ts';
import { readingOf } from './readings.ts';
import { resolveRange, selectSources } from './selection.ts';

const PAGE = { entries: 500, bytes: 8 * 2 ** 20 };

export function callerNames(snapshot: Snapshot, request: Request<'callerNames'>): CallerName[] {
  const { sources, range } = scopeOf(snapshot, request);
  return namesIn(snapshot, sources, range);
}

/** One page of a name's entries: source by source, and oldest first within each. */
export function callerEntries(snapshot: Snapshot, request: Request<'callerEntries'>): CallerPage {
  const { name, format } = request;
  const { sources, range } = scopeOf(snapshot, request);
  const start = request.page === undefined ? undefined : parsePage(request.page);

  const entries: CallerEntry[] = [];
  let pageBytes = 0;
  for (const source of sources.filter(({ id }) => !start || id >= start.sourceId)) {
    const key = { sourceId: source.id, stream: name };
    for (const { ts, id, bytes } of snapshot.callerStore.rows(
      key,
      range,
      source.id === start?.sourceId ? start : undefined,
    )) {
      if (entries.length >= PAGE.entries || pageBytes >= PAGE.bytes)
        return { entries, next: `${source.id}:${ts}:${id}` };
      entries.push({ ...sourceKeyOf(source), time: ts, value: bytes, ...readingOf(bytes, format) });
      pageBytes += bytes.length;
    }
  }
  if (entries.length === 0) {
    const existing = namesIn(snapshot, sources).map((held) => held.name);
    if (!existing.includes(name)) throw noMatch('caller store name', name, existing);
  }
  return { entries, next: null };
}

/** A page names its first entry, so that it stays put while a recorder adds others. */
function parsePage(page: string): { sourceId: number; ts: bigint; id: bigint } {
  const [, sourceId, ts, id] = /^(-?\d+):(-?\d+):(-?\d+)$/.exec(page) ?? [];
  if (!sourceId || !ts || !id) throw new CambiumError('usage', `"${page}" is not a page that an earlier call gave.`);
  return { sourceId: Number(sourceId), ts: BigInt.asIntN(64, BigInt(ts)), id: BigInt.asIntN(64, BigInt(id)) };
}

function scopeOf(snapshot: Snapshot, request: Request<'callerNames'>): { sources: SourceInfo[]; range: Range } {
  const all = describeSources(snapshot, new Encoders());
  return { sources: selectSources(all, request.sources), range: resolveRange(request, spanOfSources(all)) };
}

function namesIn(snapshot: Snapshot, sources: readonly SourceInfo[], range?: Range): CallerName[] {
  return sources.flatMap((source) =>
    snapshot.callerStore.totals(source.id, range).map((totals) => ({ ...sourceKeyOf(source), ...totals })),
  );
}
