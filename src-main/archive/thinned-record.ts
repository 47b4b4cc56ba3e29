// Which time has been thinned. Without this, it would look like a recording full of gaps.

import { stringify } from 'lossless-json';
import { z } from 'zod';
import { ascending, byUtf8 } from '../common/collections.ts';
import { parseExactJson } from '../common/json.ts';
import type { Thinned } from '../contract/catalog.ts';

const THINNED_KEY = 'cambium.thinned';

const time = z.bigint();
const record = z.array(
  z.object({ stream: z.string(), first: time, last: time, every: time.positive(), interval: time }),
);

export const readThinned = (metadata: ReadonlyMap<string, string>): Thinned[] =>
  (metadata.has(THINNED_KEY) ? record.safeParse(parseExactJson(metadata.get(THINNED_KEY))).data : undefined) ?? [];

export function withThinned(metadata: ReadonlyMap<string, string>, thinned: readonly Thinned[]): Map<string, string> {
  const sorted = thinned.toSorted((a, b) => byUtf8(a.stream, b.stream) || ascending(a.first, b.first));
  const changed = new Map(metadata).set(THINNED_KEY, stringify(sorted) ?? '');
  if (thinned.length === 0) changed.delete(THINNED_KEY);
  return changed;
}
