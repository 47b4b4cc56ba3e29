// A copy starts with its origin's record of retention. Rows from that time are ones that the copy never had.

import { isDeepStrictEqual } from 'node:util';
import { frontiersByStream, RETENTION_KEY } from '../../archive/retention-record.ts';

type Metadata = ReadonlyMap<string, string>;

export const INHERITED_KEY = 'cambium.retention.inherited';

export function withInheritedRetention(metadata: Metadata): Metadata {
  const record = metadata.get(RETENTION_KEY);
  return record === undefined ? metadata : new Map(metadata).set(INHERITED_KEY, record);
}

/** The newest row that retention on the copy itself has removed. */
export function removedFromCopy(metadata: Metadata, stream: string): bigint | undefined {
  const own = frontiersByStream(metadata).get(stream);
  const inherited = frontiersByStream(new Map([[RETENTION_KEY, metadata.get(INHERITED_KEY) ?? '']])).get(stream);
  return isDeepStrictEqual(own, inherited) ? undefined : own?.newest;
}
