import { setTimeout as pause } from 'node:timers/promises';
import { z } from 'zod';
import { call } from '../api/engine.ts';
import type { Request } from '../contract/calls.ts';
import { callback } from '../contract/fields.ts';
import type { FramesPage, Missed } from '../contract/following.ts';
import { validate } from '../contract/validate.ts';
import { signal } from './options.ts';
import { TICK_MILLISECONDS, unlessInUse, Watch } from './watch.ts';

export interface PublishOptions {
  /** `earliest`, the default; `latest`; or a time, from which whole segments are sent. */
  start?: bigint | string;
  /** Goes on sending what is written, until `signal` aborts. */
  follow?: boolean;
  /** The release of dendro that subscribes, if Cambium does not. What that one would refuse is left out. */
  release?: Request<'frames'>['release'];
  /** Told of rows that retention removed before they were sent. */
  onMissed?: (missed: Missed) => void;
  /** Ends the stream after a whole frame. */
  signal?: AbortSignal;
}

const ownOptions = z.looseObject({
  follow: z.boolean().optional(),
  onMissed: callback<(missed: Missed) => void>(),
  signal,
});

/** The bytes of a replication stream, in chunks of whole frames. */
export async function* publish(file: string, options: PublishOptions = {}): AsyncGenerator<Uint8Array, void> {
  const { follow, onMissed, signal: stop, ...request } = validate('publish', ownOptions, options);
  const watch = new Watch(file);
  const pageAfter = (page?: FramesPage): Promise<FramesPage> =>
    call('frames', { ...request, file, progress: page?.progress });

  for (let page = await pageAfter(); ;) {
    // The next page is made while this one is on its way.
    const ahead = page.isCaughtUp ? undefined : pageAfter(page).catch(() => undefined);
    page.missed.forEach((missed) => onMissed?.(missed));
    yield page.bytes;
    if (page.isCaughtUp && !follow) return;
    let next = await ahead;
    while (!next && !stop?.aborted) {
      await pause(TICK_MILLISECONDS);
      if (!page.isCaughtUp || watch.isWorthALook())
        next = await pageAfter(page).catch(follow ? unlessInUse : undefined);
    }
    if (!next || stop?.aborted) return;
    page = next;
  }
}
