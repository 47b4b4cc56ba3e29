// Digests of records that may be added to, so that what was signed can still be found among them.

import { createHash } from 'node:crypto';
import { ascending } from '../common/collections.ts';
import type { Series } from './records.ts';

export interface SeriesRecord {
  /** Its place in the order of arrival, where that is not the order in which it is digested. */
  id?: bigint;
  heading?: string;
  content: string | Uint8Array;
}

export type Records = () => Iterable<SeriesRecord>;

export function seriesOf(records: Iterable<SeriesRecord>, most = Infinity): Series {
  const hash = createHash('sha256');
  let count = 0;
  for (const { heading = '', content } of records) {
    if (count === most) break;
    hash.update(`${heading} ${Buffer.byteLength(content)}\n`).update(content);
    count++;
  }
  return { count, digest: hash.digest('hex') };
}

export function standingOf(records: Records, signed: Series | undefined): 'unchanged' | 'grown' | 'changed' {
  const { count, digest } = signed ?? seriesOf([]);
  const ids = Array.from(records(), ({ id }, index) => id ?? BigInt(index)).sort(ascending);
  const isIntact = (some: Iterable<SeriesRecord>): boolean => seriesOf(some, count).digest === digest;
  // A record may be added at any time, and then only its arrival tells it apart. A copy does not keep that order.
  const earliest = (): Iterable<SeriesRecord> =>
    Iterator.from(records()).filter(({ id }) => id === undefined || id <= (ids[count - 1] ?? id));
  if (!isIntact(records()) && !isIntact(earliest())) return 'changed';
  return ids.length > count ? 'grown' : 'unchanged';
}
