// Answers as Datumesh's verifier does, for one receipt from anywhere.

import type { Request } from '../contract/calls.ts';
import type { Verdict } from '../contract/provenance.ts';
import { checkDerivation, descriptorSchema } from './derivation.ts';
import { blobOf, demand, Refusal, refusingAs } from './forms.ts';
import { authenticate, hashOf, readReceipt, type Receipt } from './receipt.ts';
import { parseAs } from './strict-json.ts';

export function verdictOn(request: Request<'verifyReceipt'>): Verdict {
  const { keys, descriptor, inputs, manifests, recomputedValue, content } = request;
  let hash: string | null = null;
  const inputOf = (wanted: string): Receipt | undefined => {
    const json = inputs?.get(wanted);
    const input = json === undefined ? undefined : refusingAs('E_INPUT_INVALID', () => readReceipt(json));
    if (input) refusingAs('E_INPUT_INVALID', () => authenticate(input, keys));
    return input && hashOf(input) === wanted ? input : undefined;
  };
  try {
    const receipt = readReceipt(request.receipt);
    hash = hashOf(receipt);
    authenticate(receipt, keys);
    if (descriptor !== undefined) {
      const parsed = refusingAs('E_FN_UNAVAILABLE', () => parseAs(descriptorSchema, descriptor));
      checkDerivation(receipt, parsed, { receipt: inputOf, manifest: (entry) => manifests?.get(entry) });
    }
    const isRecomputed = descriptor !== undefined && recomputedValue !== undefined;
    demand(!isRecomputed || recomputedValue === receipt.value, 'E_VALUE_MISMATCH');
    demand(
      !content || (receipt.type === 'blob' && String(receipt.value).startsWith(blobOf(content, ''))),
      'E_BLOB_MISMATCH',
    );
    const code = descriptor === undefined || isRecomputed ? 'OK' : 'E_EVAL_UNAVAILABLE';
    return {
      ok: true,
      code,
      level: isRecomputed ? 'recomputed' : 'signed',
      hash,
      contentChecked: content !== undefined,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, code: error.message, level: null, hash, contentChecked: false };
  }
}
