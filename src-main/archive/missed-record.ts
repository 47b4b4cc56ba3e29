// The time that never reached a replica, so that whoever follows the replica can be told in turn.

import { stringify } from 'lossless-json';
import { z } from 'zod';
import { parseExactJson } from '../common/json.ts';

export const MISSED_KEY = 'cambium.missed';

const MOST_KEPT = 1000;

const record = z.array(z.object({ stream: z.string(), from: z.bigint(), to: z.bigint() }));
type MissedRange = z.infer<typeof record>[number];

export const readMissed = (metadata: ReadonlyMap<string, string>): MissedRange[] =>
  record.safeParse(parseExactJson(metadata.get(MISSED_KEY))).data ?? [];

export function withMissed(metadata: ReadonlyMap<string, string>, more: readonly MissedRange[]): Map<string, string> {
  const texts = new Set(
    [...readMissed(metadata), ...more].map(({ stream, from, to }) => stringify({ stream, from, to })),
  );
  const changed = new Map(metadata);
  return texts.size > 0 ? changed.set(MISSED_KEY, `[${[...texts].slice(-MOST_KEPT).join()}]`) : changed;
}
