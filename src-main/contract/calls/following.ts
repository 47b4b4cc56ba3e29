// The calls of publishers and consumers.

import { z } from 'zod';
import { edge, file, flag, name, patterns, range, selection, time } from '../fields.ts';
import * as following from '../following.ts';

export const requests = {
  frames: z.strictObject({
    ...file,
    start: time.optional(),
    release: z.enum(following.DENDRO_RELEASES).optional(),
    follow: flag,
    progress: z.unknown().optional(),
  }),
  tracks: selection.extend({ ...file, ...range, columns: patterns, sealedOnly: flag, mustMatch: flag }),
  entries: z.strictObject({
    ...file,
    columns: patterns,
    /** Also the rows from `checkedTo` to `from` that are not at one of the `fetchedTimes`. */
    wanted: z.array(
      z.strictObject({
        ...{ identity: z.string(), stream: z.string(), from: edge, to: edge },
        ...{ checkedTo: edge, fetchedTimes: z.instanceof(BigInt64Array<ArrayBufferLike>) },
      }),
    ),
  }),
  consumers: z.strictObject(file),
  resetConsumer: selection.extend({ ...file, name, start: time }),
  forgetConsumer: z.strictObject({ ...file, name }),
};

export interface Results {
  /** The next page of a replication stream. */
  frames: following.FramesPage;
  /** The streams that a consumer selects, and then their next rows. */
  tracks: following.Tracks;
  entries: following.EntriesPage;
  /** Each answers with the archive's consumers as they then stand. */
  consumers: following.ConsumerInfo[];
  resetConsumer: following.ConsumerInfo[];
  forgetConsumer: following.ConsumerInfo[];
}
