// What consumers keep a job from deleting.

import { earlier } from '../../common/span.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { ConsumerInfo } from '../../contract/following.ts';

/** The oldest row of a source that a consumer has yet to acknowledge. */
export interface Hold {
  consumer: string;
  from: bigint;
}

export function holdsOn({ id }: SourceInfo, names: ReadonlySet<string>, consumers: readonly ConsumerInfo[]): Hold[] {
  return consumers.flatMap(({ name, streams }) => {
    const unread = streams.filter(
      ({ sourceId, stream, rowsBehind }) => sourceId === id && names.has(stream) && rowsBehind > 0,
    );
    return unread.length > 0 ? { consumer: name, from: unread.map(({ position }) => position).reduce(earlier) } : [];
  });
}
