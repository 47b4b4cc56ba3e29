// The calls that read signatures and signed notes, or choose whom to trust.

import { z } from 'zod';
import { bytes, file, flag, stringMap, text, time } from '../fields.ts';
import type * as provenance from '../provenance.ts';

const fingerprint = z
  .string()
  .transform((typed) => typed.replace(/[\s:]/g, '').toLowerCase())
  .pipe(z.string().regex(/^[0-9a-f]{32}$/, 'must be 32 hex digits'));

export const requests = {
  checkSignature: z.strictObject(file),
  notes: z.strictObject({ ...file, asOf: time.optional(), history: flag }),
  trustedKeys: z.strictObject({}),
  trustKey: z.strictObject({ fingerprint, name: text.optional() }),
  distrustKey: z.strictObject({ fingerprint }),
  /** All but `content` are JSON text. `inputs` go by hash, and `manifests` by slice. */
  verifyReceipt: z.strictObject({
    receipt: z.string(),
    keys: z.array(z.string()),
    content: bytes.optional(),
    descriptor: z.string().optional(),
    inputs: stringMap.optional(),
    manifests: stringMap.optional(),
    recomputedValue: z.string().optional(),
  }),
};

export interface Results {
  checkSignature: provenance.SignatureCheck;
  notes: provenance.Notes;
  /** Each answers with the user's own key, and those that they have accepted. */
  trustedKeys: provenance.Signer[];
  trustKey: provenance.Signer[];
  distrustKey: provenance.Signer[];
  verifyReceipt: provenance.Verdict;
}
