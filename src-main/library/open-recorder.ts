// Finds or makes the archive and the source that a recorder writes to.

import type { z } from 'zod';
import { typedDuration } from '../common/duration.ts';
import { CambiumError, fromFailure, isKind } from '../common/errors.ts';
import { JSON_ENCODER } from '../contract/encoders.ts';
import { callback, flag, schemaVersion, type StringMap, stringMap } from '../contract/fields.ts';
import { describeHeldBack } from '../contract/following.ts';
import { validate } from '../contract/validate.ts';
import {
  type Duration,
  positiveDuration,
  type SchemaOption,
  warnProcess,
  type WriterOptions,
  writerOptions,
} from './options.ts';
import { Recorder } from './recorder.ts';
import { KEEP_KEY, planRecording, readerLost, type RecordingPlan } from './recording-plan.ts';
import { type SealPolicy, sealPolicy } from './seal-policy.ts';
import type { SourceWriter } from './source-writer.ts';
import { createWriter, openWriter, type Writer } from './writer.ts';

export interface RecorderOptions extends WriterOptions, SchemaOption {
  /** The source with exactly these labels is resumed, or else added. Without any, so is an archive's only source. */
  labels?: StringMap;
  metadata?: StringMap;
  policy?: SealPolicy;
  /** Makes the source a rolling one: its segments older than this are deleted, whoever recorded them. */
  keep?: Duration;
  /** Lets `keep` delete rows that a consumer has yet to read. */
  ignoreConsumers?: boolean;
  /** Hears which consumers have begun to keep `keep` from deleting rows. By default, `onWarning` does. */
  onHeldBack?: (consumers: string[]) => void;
  /** Hears of what goes wrong between rows, such as a seal that failed. By default, a process warning. */
  onWarning?: (message: string) => void;
}

const recorderOptions = writerOptions.extend({
  labels: stringMap.default(new Map()),
  metadata: stringMap.default(new Map()),
  policy: sealPolicy.prefault({}),
  keep: positiveDuration.optional(),
  ignoreConsumers: flag,
  onHeldBack: callback<(consumers: string[]) => void>(),
  schema: schemaVersion.optional(),
  onWarning: callback<(message: string) => void>(),
});
type Settings = z.output<typeof recorderOptions>;

/** Creates the archive, or resumes its source. Aborting `signal` closes the recorder as `close` does. */
export async function openRecorder(file: string, options: RecorderOptions = {}): Promise<Recorder> {
  const settings = validate('openRecorder', recorderOptions, { ...options, archive: file });
  const { labels, policy, keep, signal, encoder, onWarning: warn = warnProcess } = settings;
  if (signal?.aborted) throw new CambiumError('cancelled', 'Cancelled.');
  const { writer, isNew } = await openArchive(settings);
  try {
    // Another recorder may have come and gone before this one had the lock.
    const plan = isNew ? undefined : await planRecording(file, settings);
    if (plan?.source?.encoder === null && plan.source.streams.length > 0 && options.encoder === undefined)
      throw new CambiumError(
        'encoder-mismatch',
        `The source ${plan.source.name} is another recorder's. Give its encoder, or new labels.`,
      );
    const source = await openSource(writer, plan, settings);
    const reader = plan && readerLost(plan, encoder);
    if (reader) warn(`${reader} will no longer open this archive, since it now holds another recorder's source.`);
    const held = plan?.source ?? { labels, streams: [], frontiers: [] };
    const { ignoreConsumers, onHeldBack = (consumers: string[]) => warn(describeHeldBack(consumers)) } = settings;
    const isJson = encoder === JSON_ENCODER;
    return new Recorder(writer, source, { held, policy, keep, ignoreConsumers, onHeldBack, signal, warn, isJson });
  } catch (error) {
    await writer.close();
    throw error;
  }
}

async function openArchive(settings: Settings): Promise<{ writer: Writer; isNew: boolean }> {
  const { archive, schema, encoder, busyTimeout, heartbeatInterval, checkpointInterval } = settings;
  const options = { encoder, busyTimeout, heartbeatInterval, checkpointInterval };
  if ((await planRecording(archive, settings)).action === 'create') {
    try {
      return { writer: await createWriter(archive, { ...options, schema }), isNew: true };
    } catch (error) {
      // Another recorder was quicker.
      if (!isKind(error, 'output-exists')) throw error;
    }
  }
  return { writer: await openWriter(archive, options), isNew: false };
}

async function openSource(writer: Writer, plan: RecordingPlan | undefined, settings: Settings): Promise<SourceWriter> {
  const { labels, keep, policy } = settings;
  const metadata = new Map(settings.metadata);
  if (keep ?? plan?.source?.metadata.has(KEEP_KEY)) metadata.set(KEEP_KEY, keep ? typedDuration(keep) : '');
  if (!plan?.source) return writer.addSource({ labels, metadata });

  const source = await writer.resumeSource(plan.source.id, { newerThan: 'stream' }).catch((error: unknown) => {
    if (!isKind(error, 'encoder-mismatch')) throw error;
    throw fromFailure(error, 'Record into another archive, or under new labels.');
  });
  await source.patchMetadata(metadata);
  // Rows that cannot be sealed would hold back every later one, so it is better to hear of them now.
  await source.seal({ maxRows: policy.maxRows });
  return source;
}
