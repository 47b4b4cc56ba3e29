// The schemas of values that several requests have.

import { z } from 'zod';
import { isRecord } from '../common/json.ts';
import { ALL_TIME } from '../common/span.ts';
import { formatSize } from '../common/words.ts';
import { type Board, MOST_CHARTS } from './boards.ts';
import { LIMITS } from './limits.ts';

/** Labels or metadata. Only a `Map` keeps the order of keys such as "10", but an object is as good here. */
export type StringMap = ReadonlyMap<string, string> | Readonly<Record<string, string>>;

export const path = z
  .string()
  .min(1, 'must not be empty')
  .refine((text) => !text.includes('\0'), 'must not contain a NUL character');

/** UTF-8 cannot hold a lone surrogate, and dendro cannot list the sources of an archive whose labels have one. */
export const text = z.string().refine((string) => string.isWellFormed(), 'must not contain a lone surrogate');
export const name = text.min(1, 'must not be empty');

export const patterns = z.array(z.string().min(1, 'must not be empty')).optional();

export const nanoseconds = z
  .bigint('must be a bigint of nanoseconds')
  .min(ALL_TIME.from)
  .max(ALL_TIME.to - 1n);
/** Either end of a range, or a cutoff. */
export const edge = z.bigint('must be a bigint of nanoseconds').min(ALL_TIME.from).max(ALL_TIME.to);
/** Nanoseconds, or text such as `2026-04-17T16:50:00` or `end-1h`. */
export const time = z.union([edge, z.string()], 'must be a bigint or a string');
/** Nanoseconds, or text such as `7d`. */
export const duration = z.union([z.bigint().nonnegative(), z.string()], 'must be a bigint or a string');

/** Bytes, or text such as `2GB`. */
export const size = z.union([z.int().positive(), z.string()], 'must be a number of bytes or a string');

export const flag = z.boolean().optional();
export const file = { file: path };
/** A plan's `token`. */
export const expect = { expect: z.string().optional() };
export const newFile = { output: path, force: flag, ...expect };
export const range = { from: time.optional(), to: time.optional() };
export const selection = z.strictObject({ sources: patterns, streams: patterns });

/** It stays on the caller's thread, wherever it is called from. */
export const callback = <Callback>(): z.ZodOptional<z.ZodCustom<Callback, Callback>> =>
  z.custom<Callback>((value) => typeof value === 'function', 'must be a function').optional();

export const bytes = z.instanceof(Uint8Array<ArrayBufferLike>);
export const schemaVersion = z.literal([4, 5], 'must be 4 or 5');

export const stringMap = z
  .custom<StringMap>(isRecord, 'must be a Map or an object')
  .transform((given) => (given instanceof Map ? (given as Map<string, string>) : new Map(Object.entries(given))))
  .pipe(z.map(text, text));

export const expression = z.string().regex(/\S/, 'must not be empty');
export const board = z.object({
  name: z.string().trim().min(1).max(200),
  charts: z
    .array(
      z.object({ title: z.string().max(200), expression, unit: z.string().optional(), isLog: flag, isHeatMap: flag }),
    )
    .max(MOST_CHARTS),
}) satisfies z.ZodType<Board>;

export const documentName = z.strictObject({ kind: name, name });
export const documentChange = documentName.extend({
  kind: name.refine((kind) => !kind.startsWith('dendro.'), 'must not start with "dendro.", which is reserved'),
  /** The uuid of the revision that must be current, or null where there must be none. */
  ifCurrent: z.string().nullable().optional(),
});
export const newDocument = documentChange.extend({
  schema: name,
  body: name.max(LIMITS.documentBytes, `must not be larger than ${formatSize(LIMITS.documentBytes)}`),
});
