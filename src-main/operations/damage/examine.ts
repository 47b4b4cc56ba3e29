// Decodes all of one stream, and holds what it finds against the catalog. Verify reports this, and Recover acts on it.

import type { StreamKey } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { clauseOf, isKind, isUnreadable } from '../../common/errors.ts';
import type { Span } from '../../common/span.ts';
import { type Encoder, isForLackOfAnchor } from '../../encoders/encoder.ts';
import { timesIn } from '../../encoders/rewrite.ts';
import { decode } from '../../parquet/codec.ts';
import { isParquet } from '../../parquet/footer.ts';
import { encodeTail, type Tail } from '../../stream/tail.ts';
import { compareWithCatalog, type Comparison, type Decoded, type Times } from './listing.ts';

export interface Examination extends Comparison {
  /** Live rows that do not parse, by time, with the reason. */
  unreadableRows: Map<bigint, string>;
  /** Those that are sound in themselves, but need an earlier row that is gone. */
  unanchoredRows: Map<bigint, string>;
  /** What could not be checked, because of a limit or of the encoder. It may well be sound. */
  unchecked: { span: Span; kind: 'limit' | 'encoder' | 'damaged'; reason: string }[];
}

export function examine(
  snapshot: Snapshot,
  key: StreamKey,
  tail: Tail | undefined,
  advance: (bytes: number) => void,
): Examination {
  const undecodable: Examination['damaged'] = [];
  const unchecked: Examination['unchecked'] = [];
  const decoded = snapshot.segments(key).flatMap((segment): Decoded | [] => {
    advance(segment.bytes);
    try {
      return { segment, ...decodeSegment(snapshot.segmentBytes(key, segment.seq), tail?.encoder, advance) };
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      if (error.kind === 'limit') unchecked.push({ span: segment, kind: 'limit', reason: clauseOf(error) });
      else undecodable.push({ segment, reason: clauseOf(error) });
      return error.kind === 'limit' ? { segment } : [];
    }
  });
  const compared = compareWithCatalog(decoded, tail?.encoder.keepsEveryRow ?? false, (within) =>
    snapshot.integrity.walRows(key, within),
  );
  const found: Examination = {
    ...compared,
    damaged: [...undecodable, ...compared.damaged],
    unreadableRows: new Map(),
    unanchoredRows: new Map(),
    unchecked,
  };

  const live = snapshot.liveTotals(key);
  if (!live || !tail) return found;
  try {
    for (const [time, reason] of encodeTail(snapshot, tail, () => advance(0)).unreadable)
      (isForLackOfAnchor(reason) ? found.unanchoredRows : found.unreadableRows).set(time, reason);
  } catch (error) {
    if (!isUnreadable(error) && !isKind(error, 'encoder')) throw error;
    found.unchecked.push({ span: live, kind: error.kind, reason: clauseOf(error) });
  }
  advance(live.bytes);
  return found;
}

function decodeSegment(
  bytes: Uint8Array,
  encoder: Encoder | undefined,
  advance: (bytes: number) => void,
): Omit<Decoded, 'segment'> {
  const timeColumn = encoder?.timeColumn;
  // An encoder that names no time column may have a format of its own.
  if (timeColumn === undefined && !isParquet(bytes)) return { format: 'other' };
  let times: Times | undefined;
  let previous: bigint | undefined;
  for (const table of decode(bytes)) {
    advance(0);
    for (const time of (timeColumn === undefined ? undefined : timesIn(table, timeColumn)) ?? []) {
      times ??= { first: time, last: time, distinct: 0, areInOrder: true };
      if (time !== previous) times.distinct++;
      if (time < times.last) times.areInOrder = false;
      if (time < times.first) times.first = time;
      if (time > times.last) times.last = time;
      previous = time;
    }
  }
  return { times, format: 'parquet' };
}
