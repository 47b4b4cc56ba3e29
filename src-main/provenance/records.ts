// What Cambium's receipts say. Paths, labels and nanoseconds go in their blobs, where Datumesh's rules for strings do not apply.

import { z } from 'zod';
import { SIGNATURE_STATES } from '../contract/provenance.ts';
import type { Descriptor } from './derivation.ts';

export const NAMESPACE = 'cambium.invalid';
export const MEDIA_TYPE = 'application/json';

const signature = { args: { id: { type: 'string', valid: false } }, returns: 'blob' };
const STORED = { code: { body: '', lang: 'stored' }, inputs: [], signature };

export const DESCRIPTORS = {
  request: STORED,
  annotation: STORED,
  result: {
    code: { body: '1', lang: 'cambium_op' },
    inputs: [`${NAMESPACE}/request`, `${NAMESPACE}/result`],
    signature,
  },
} satisfies Record<string, Descriptor>;

export type Fn = keyof typeof DESCRIPTORS;

/** The `id` of an export's result. That of a source's is the source's identity. */
export const EXPORT_ID = 'export';

const text = z.string();
const time = text.regex(/^-?\d{1,19}$/);

/** The first `count` of something that may only be added to. */
const series = z.object({ count: z.int().nonnegative(), digest: text });
const named = series.extend({ name: text });

const sourceContents = z.object({
  complete: z.boolean(),
  clockAnchor: time,
  /** `values` is a digest that sealing leaves alone. It is null where the signer could not make one. */
  tails: z.array(named.extend({ last: time, values: text.nullable() })),
  metadata: z.array(z.object({ name: text, digest: text })),
  lists: z.array(named),
  callerStore: z.array(named),
  clockOffsets: series,
  documents: z.array(z.object({ kind: text, name: text, digest: text })),
  /** The hashes of the signed notes' receipts. */
  notes: z.array(text),
});

const sourceListing = z.object({
  uuid: text.nullable(),
  labels: z.array(z.tuple([text, text])),
  streams: z.array(z.object({ name: text, segments: z.int().positive(), digest: text, indexes: text.optional() })),
  /** Cambium 0.1.0 signed neither this nor the indexes. */
  contents: sourceContents.optional(),
});
const fileListing = z.object({ files: z.array(z.object({ path: text, bytes: z.int(), digest: text })) });

export const CONTENTS = {
  request: z.object({
    operation: text,
    summary: text,
    parameters: z.record(text, z.unknown()),
    inputs: z.array(
      z.object({ file: text, source: text.nullable(), digest: text.nullable(), state: z.enum(SIGNATURE_STATES) }),
    ),
    /** The sources that were signed together, so that the loss of one shows. */
    sources: z.array(z.object({ identity: text, name: text })),
    version: text,
  }),
  result: z.union([sourceListing, fileListing]),
  annotation: z.object({ from: time, to: time, text, deleted: z.boolean() }),
};

export type Content<Of extends Fn> = z.infer<(typeof CONTENTS)[Of]>;
export type SourceListing = z.infer<typeof sourceListing>;
export type FileListing = z.infer<typeof fileListing>;

export type SourceContents = z.infer<typeof sourceContents>;
export type Series = z.infer<typeof series>;
