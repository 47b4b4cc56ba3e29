// The options with which the library opens an archive.

import { z } from 'zod';
import { encoderModule, encoderModules } from '../api/encoder-modules.ts';
import { MILLISECOND, SECOND, toNanoseconds } from '../common/duration.ts';
import { JSON_ENCODER, REZOLUS_ENCODER } from '../contract/encoders.ts';
import { bytes, duration, path, schemaVersion } from '../contract/fields.ts';

/** Nanoseconds, or text such as `90s` or `1h30m`. */
export type Duration = bigint | string;

export interface Abortable {
  /** Closes the archive once the calls already made are done. Later ones reject with the kind `cancelled`. */
  signal?: AbortSignal;
}

export interface OpenOptions extends Abortable {
  /** Modules that encode live rows which Cambium has no encoder for. */
  encoders?: readonly (string | URL)[];
}

export interface SchemaOption {
  /** Every released dendro reads 4, the default. Documents need 5. */
  schema?: 4 | 5;
}

export interface WriterOptions extends Abortable {
  /** `json/1`, the default; `metriken-archive/1`; or a module's path. */
  encoder?: string | URL;
  /** How long each of a commit's four attempts waits for another program's lock. 5 s by default. */
  busyTimeout?: Duration;
  /** 5 s by default. */
  heartbeatInterval?: Duration;
  /** 10 s by default. */
  checkpointInterval?: Duration;
}

/** For what a caller should hear of, but has given no callback for. */
export const warnProcess = (message: string): void => process.emitWarning(message, 'CambiumWarning');

export const positiveDuration = duration.transform(toNanoseconds).refine((time) => time > 0n, 'must be more than 0');
const interval = positiveDuration.refine((time) => time >= MILLISECOND, 'must be at least 1 ms');
export const signal = z.instanceof(AbortSignal).optional();
export const schema = schemaVersion.default(4);

export const openOptions = z.strictObject({
  archive: z.union([path, bytes], 'must be a path or a Uint8Array'),
  encoders: encoderModules,
  signal,
});

export const newEditorOptions = z.strictObject({ archive: path.optional(), schema, signal });

export const writerOptions = z.strictObject({
  archive: path,
  encoder: z
    .union(
      [z.enum([JSON_ENCODER, REZOLUS_ENCODER]), encoderModule],
      "must be json/1, metriken-archive/1, or a module's path",
    )
    .default(JSON_ENCODER),
  busyTimeout: duration
    .transform(toNanoseconds)
    .refine((time) => time <= 3600n * SECOND, 'must be at most 1h')
    .default(5n * SECOND),
  heartbeatInterval: interval.default(5n * SECOND),
  checkpointInterval: interval.default(10n * SECOND),
  signal,
});

export const newWriterOptions = writerOptions.extend({ schema });
