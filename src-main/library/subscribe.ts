import { Handle } from '../api/handles/handle.ts';
import { CambiumError, fromFailure, hintedMessage, toFailure } from '../common/errors.ts';
import { callback, path, schemaVersion } from '../contract/fields.ts';
import { type Missed, nothingReplicated, type Replicated } from '../contract/following.ts';
import { decodeFrame, payloadsIn } from '../contract/frames.ts';
import { subscriberRequests } from '../contract/handles.ts';
import { validate } from '../contract/validate.ts';
import type { Subscriber } from '../writer/replica/subscriber.ts';
import { Alarm } from './alarm.ts';
import { type OpenOptions, openOptions, type SchemaOption } from './options.ts';

export interface SubscribeOptions extends OpenOptions, SchemaOption {
  /** Told at once of what the result's `missed` will list. */
  onMissed?: (missed: Missed) => void;
}

const subscribeOptions = openOptions.extend({
  archive: path,
  schema: schemaVersion.optional(),
  onMissed: callback<(missed: Missed) => void>(),
});

/** Frames that arrive during one commit share the next, up to this size. */
const BATCH_BYTES = 16 * 2 ** 20;

/**
 * Stores a replication stream in an archive, which is created if it does not exist. Sources that it already has are
 * continued. It resolves when the input ends, or `signal` aborts.
 */
export async function subscribe(
  file: string,
  input: AsyncIterable<Uint8Array>,
  options: SubscribeOptions = {},
): Promise<Replicated> {
  const { signal, onMissed, ...opening } = validate('subscribe', subscribeOptions, { ...options, archive: file });
  const total = nothingReplicated();
  let handle: Handle<Subscriber, typeof subscriberRequests> | undefined;
  try {
    for await (const payloads of inBatches(payloadsIn(input), signal)) {
      // Only now, so that input of another kind leaves no file behind.
      handle ??= await Handle.open(
        'subscriber',
        subscriberRequests,
        { ...opening, schema: opening.schema ?? schemaAskedBy(payloads) },
        undefined,
      );
      const { done, refusal } = await handle.send('apply', { payloads });
      addTo(total, done);
      done.missed.forEach((missed) => onMissed?.(missed));
      if (refusal) throw fromFailure(refusal);
    }
    return total;
  } catch (error) {
    if (total.sources === 0) throw error;
    throw new CambiumError('unfinished', `${hintedMessage(toFailure(error))} The copy keeps all that came before.`, {
      cause: error,
    });
  } finally {
    await handle?.close();
  }
}

/** A publisher says so first, if it may send documents. */
function schemaAskedBy([payload]: readonly Uint8Array[]): 4 | 5 {
  const frame = payload && decodeFrame(payload);
  return frame?.kind === 'schema' && frame.version === 5 ? 5 : 4;
}

/** Reads ahead while a batch is being stored. A failure comes after all that was read before it. */
async function* inBatches(
  payloads: AsyncIterable<Uint8Array>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Uint8Array[]> {
  const waiting = { payloads: new Array<Uint8Array>(), bytes: 0, isOver: false };
  const change = new Alarm();
  const stop = (): void => {
    waiting.isOver = true;
    change.ring();
  };
  const reading = (async () => {
    for await (const payload of payloads) {
      if (waiting.isOver) return;
      waiting.payloads.push(payload);
      waiting.bytes += payload.length;
      change.ring();
      while (waiting.bytes >= BATCH_BYTES) await change.rung();
    }
  })();
  reading.then(stop, stop);
  signal?.addEventListener('abort', stop);
  try {
    while (waiting.payloads.length > 0 || !(waiting.isOver || signal?.aborted)) {
      if (waiting.payloads.length === 0) await change.rung();
      const batch = waiting.payloads.splice(0);
      waiting.bytes = 0;
      change.ring();
      if (batch.length > 0) yield batch;
    }
    if (!signal?.aborted) await reading;
  } finally {
    signal?.removeEventListener('abort', stop);
    waiting.bytes = 0;
    stop();
  }
}

function addTo(total: Replicated, { missed, ...counts }: Replicated): void {
  for (const key of Object.keys(counts) as (keyof typeof counts)[]) total[key] += counts[key];
  total.missed = total.missed.concat(missed);
}
