import { setTimeout as pause } from 'node:timers/promises';
import { z } from 'zod';
import { call } from '../api/engine.ts';
import type { Request } from '../contract/calls.ts';
import { callback } from '../contract/fields.ts';
import { describeMissed, type FramesPage, type Missed } from '../contract/following.ts';
import { validate } from '../contract/validate.ts';
import { signal, warnProcess } from './options.ts';
import { TICK_MILLISECONDS, unlessInUse, Watch } from './watch.ts';

export interface PublishOptions {
  /** `earliest`, the default; `latest`; or a time, from which whole segments are sent. */
  start?: bigint | string;
  /** Goes on sending what is written, until `signal` aborts. */
  follow?: boolean;
  /** The release of dendro that subscribes, if Cambium does not. What that one would refuse is left out. */
  release?: Request<'frames'>['release'];
  /** Told of rows that are not sent, or are damaged. By default, a process warning. */
  onMissed?: (missed: Missed) => void;
  /** Told of anything else that `release` cannot be sent, such as documents. By default, a process warning. */
  onUnsent?: (message: string) => void;
  /** Ends the stream after a whole frame. */
  signal?: AbortSignal;
}

const ownOptions = z.looseObject({
  follow: z.boolean().optional(),
  onMissed: callback<(missed: Missed) => void>(),
  onUnsent: callback<(message: string) => void>(),
  signal,
});

const warnOfMissed = (missed: Missed): void => warnProcess(describeMissed(missed));

/** The bytes of a replication stream, in chunks of whole frames. */
export async function* publish(file: string, options: PublishOptions = {}): AsyncGenerator<Uint8Array, void> {
  const {
    onMissed = warnOfMissed,
    onUnsent = warnProcess,
    signal: stop,
    ...request
  } = validate('publish', ownOptions, options);
  const { follow } = request;
  const watch = new Watch(file);
  const pageAfter = (page?: FramesPage): Promise<FramesPage> =>
    call('frames', { ...request, file, progress: page?.progress });

  for (let page = await pageAfter(); ;) {
    // The next page is made while this one is on its way.
    const ahead = page.isCaughtUp ? undefined : pageAfter(page).catch(() => undefined);
    page.missed.forEach((missed) => onMissed(missed));
    page.unsent.forEach((message) => onUnsent(message));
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
