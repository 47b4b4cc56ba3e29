// What each retention pass has moved into a cold archive, so that any one of them can be undone.

import { stringify } from 'lossless-json';
import { z } from 'zod';
import { parseExactJson } from '../common/json.ts';

const MOVES_KEY = 'cambium.moves';

const MOST_KEPT = 20;

const time = z.bigint();
const range = z.object({ from: time, to: time });
const frontier = z
  .object({ stream: z.string(), since: time, seal: time, oldest: time.nullable(), newest: time, next: time.nullable() })
  .nullable();

const move = z.object({
  id: z.string(),
  /** Each with the ranges that hold no other rows, and the archive's frontier on either side of the pass. */
  streams: z.array(z.object({ name: z.string(), ranges: z.array(range), before: frontier, after: frontier })),
  callerNames: z.array(range.extend({ name: z.string() })),
});
export type MoveRecord = z.infer<typeof move>;

export const readMoves = (metadata: ReadonlyMap<string, string>): MoveRecord[] =>
  z.array(move).safeParse(parseExactJson(metadata.get(MOVES_KEY))).data ?? [];

export const withMoves = (metadata: ReadonlyMap<string, string>, moves: readonly MoveRecord[]): Map<string, string> =>
  new Map(metadata).set(MOVES_KEY, stringify(moves.slice(-MOST_KEPT)) ?? '');
