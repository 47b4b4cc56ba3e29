import { z } from 'zod';
import { encoderModules } from '../../api/encoder-modules.ts';
import { SECOND } from '../../common/duration.ts';
import { callback, name, path, patterns, time } from '../../contract/fields.ts';
import type { FollowedRow, Missed } from '../../contract/following.ts';
import { type Duration, type OpenOptions, positiveDuration, signal } from '../options.ts';

type Filter = (row: FollowedRow, place: { source: string | null; stream: string; ts: bigint }) => boolean;

export interface FollowOptions extends OpenOptions {
  /** The consumer. Those that run under one name at the same time share its streams. Without a name, nothing is remembered. */
  name?: string;
  /** Where a new name starts: `earliest`, the default; `latest`; or a time. A known one carries on. */
  start?: bigint | string;
  /** Ends once the rows that are there now have been delivered, instead of waiting for more. */
  untilEnd?: boolean;
  /** As `untilEnd`, and leaves the rows from this time on for later. */
  to?: bigint | string;
  /** Ends after this many deliveries, repeated ones included. */
  limit?: number;
  /** Waits for rows to be sealed. That is for a writer whose rows come out of order, since a position is a time. */
  sealedOnly?: boolean;
  sources?: readonly string[];
  streams?: readonly string[];
  columns?: readonly string[];
  /** A row that it turns down counts as acknowledged. */
  filter?: Filter;
  /** How many deliveries may await their `ack` or `nack` before the next one waits. 1 by default, and at most 1,024. */
  inFlight?: number;
  /** How long a worker whose process is frozen keeps its streams. 30 s by default. One whose process has ended loses them at once. */
  lease?: Duration;
  /** Told of rows that retention removed first, or that cannot be read. Without it, they end the iteration with an error. */
  onMissed?: (missed: Missed) => void;
}

export const MOST_IN_FLIGHT = 1024;

export const followOptions = z.strictObject({
  file: path,
  name: name.optional(),
  start: time.default('earliest'),
  untilEnd: z.boolean().optional(),
  to: time.optional(),
  limit: z.int().positive().optional(),
  sealedOnly: z.boolean().optional(),
  sources: patterns,
  streams: patterns,
  columns: patterns,
  filter: callback<Filter>(),
  inFlight: z.int().positive().max(MOST_IN_FLIGHT).default(1),
  lease: positiveDuration.refine((lease) => lease >= SECOND, 'must be at least 1 s').default(30n * SECOND),
  onMissed: callback<(missed: Missed) => void>(),
  encoders: encoderModules,
  signal,
});

export type Following = z.output<typeof followOptions>;
