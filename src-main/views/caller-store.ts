import type { Snapshot } from '../archive/snapshot.ts';
import type { Range } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { CallerEntry, CallerName, CallerPage, SourceInfo } from '../contract/catalog.ts';
import { spanOfSources } from '../contract/totals.ts';
import { describeSources } from './catalog.ts';
import { noMatch } from './patterns.ts';
import { readingOf } from './readings.ts';
import { resolveRange, selectSources } from './selection.ts';

const PAGE = { entries: 500, bytes: 8 * 2 ** 20 };

export function callerNames(snapshot: Snapshot, request: Request<'callerNames'>): CallerName[] {
  const { sources, range } = scopeOf(snapshot, request);
  return namesIn(snapshot, sources, range);
}

/** One page of a name's entries: source by source, and oldest first within each. */
export function callerEntries(snapshot: Snapshot, request: Request<'callerEntries'>): CallerPage {
  const { name, offset = 0 } = request;
  const { sources, range } = scopeOf(snapshot, request);
  const holders = namesIn(snapshot, sources, range).filter((held) => held.name === name);
  if (holders.length === 0) {
    const existing = namesIn(snapshot, sources).map((held) => held.name);
    if (!existing.includes(name)) throw noMatch('caller store name', name, existing);
  }

  const entries: CallerEntry[] = [];
  let toSkip = offset;
  let pageBytes = 0;
  for (const { sourceId, source, entries: held } of holders) {
    for (const { ts, bytes } of snapshot.callerRows({ sourceId, stream: name }, range, toSkip)) {
      if (entries.length >= PAGE.entries || pageBytes >= PAGE.bytes) return { entries, next: offset + entries.length };
      entries.push({ sourceId, source, time: ts, value: bytes, ...readingOf(bytes, request.format) });
      pageBytes += bytes.length;
    }
    toSkip = Math.max(0, toSkip - held);
  }
  return { entries, next: null };
}

function scopeOf(snapshot: Snapshot, request: Request<'callerNames'>): { sources: SourceInfo[]; range: Range } {
  const all = describeSources(snapshot);
  return { sources: selectSources(all, request.sources), range: resolveRange(request, spanOfSources(all)) };
}

function namesIn(snapshot: Snapshot, sources: readonly SourceInfo[], range?: Range): CallerName[] {
  return sources.flatMap(({ id, name }) =>
    snapshot.callerTotals(id, range).map((totals) => ({ sourceId: id, source: name, ...totals })),
  );
}
