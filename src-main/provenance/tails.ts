// Signs rows that are not yet sealed, in a way that still checks once they are.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { ignoring, isKind } from '../common/errors.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import { rowDigests } from '../stream/row-digests.ts';
import type { Tail } from '../stream/tail.ts';
import type { Series, SourceContents } from './records.ts';
import { seriesOf } from './series.ts';

type SignedTail = SourceContents['tails'][number];

const storedRows = (snapshot: Snapshot, key: StreamKey, range: Range): Series =>
  seriesOf(
    snapshot
      .liveParts(key, range)
      .flatMap((rows) => rows.map(({ ts, wallOffset, bytes }) => ({ heading: `${ts} ${wallOffset}`, content: bytes }))),
  );

/** Undefined where the encoder cannot say. */
function valuesOf(snapshot: Snapshot, tail: Tail | undefined, range: Range): Series | undefined {
  if (tail?.encoder.timeColumn === undefined) return undefined;
  const records = rowDigests(snapshot, tail, range).map(([ts, content]) => ({ heading: String(ts), content }));
  const isEncodersFault = (error: unknown): boolean => isKind(error, 'encoder');
  return ignoring(isEncodersFault, () => seriesOf(records));
}

/** Without `tail`, there are no `values`. */
export function listTail(snapshot: Snapshot, key: StreamKey, last: bigint, tail: Tail | undefined): SignedTail {
  const values = valuesOf(snapshot, tail, snapshot.liveRange(key))?.digest ?? null;
  return { name: key.stream, ...storedRows(snapshot, key, ALL_TIME), last: String(last), values };
}

/** `from` is one past the signed segments. Rows that have been sealed since are `unknown` without their encoder. */
export function standingOfTail(
  snapshot: Snapshot,
  key: StreamKey,
  { count, digest, last, values }: SignedTail,
  from: bigint,
  tail: Tail | undefined,
): 'unchanged' | 'changed' | 'unknown' {
  const range = { from, to: BigInt(last) + 1n };
  const [sealed] = snapshot.growth.segmentsFrom(key, from);
  if (!sealed) return storedRows(snapshot, key, range).digest === digest ? 'unchanged' : 'changed';
  const now = values === null ? undefined : valuesOf(snapshot, tail, range);
  if (!now) return 'unknown';
  // A row that the encoder could not read has no values, but the catalog stops counting it once it is dropped.
  const rows = [...snapshot.growth.segmentsFrom(key, from)].reduce((total, each) => total + each.rows, 0);
  return now.digest === values && rows + (snapshot.liveTotals(key)?.rows ?? 0) >= count ? 'unchanged' : 'changed';
}
