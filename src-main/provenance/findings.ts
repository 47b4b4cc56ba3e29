import { counted, listed } from '../common/words.ts';
import {
  CHAIN_PREFIXES,
  SIGNATURE_STATES,
  type SignatureFinding,
  type SignatureState,
} from '../contract/provenance.ts';
import type { Store } from './store.ts';

export type SourceFinding = Omit<SignatureFinding, 'source'>;

/** None where there are no names. */
export const findingAbout = (state: SourceFinding['state'], names: string[], words: string): SourceFinding[] =>
  names.length > 0 ? [{ state, names, detail: `${words}: ${listed(names)}.` }] : [];

type Meaning = [state: SignatureFinding['state'], words: string];

const MEANINGS: Partial<Record<string, Meaning>> = {
  E_INPUT_UNAVAILABLE: ['missing-link', 'builds on one that is missing or unsound'],
  E_BLOB_UNAVAILABLE: ['missing-link', 'lacks the content that it signs'],
  E_KEY_UNAVAILABLE: ['missing-link', 'lacks the public key of its signer'],
  E_SIGNATURE: ['bad-signature', 'has a signature that does not match'],
  E_BLOB_MISMATCH: ['bad-signature', 'has other content than it signs'],
  E_CANON_LIMIT: ['bad-signature', 'is too large'],
};

export function flawFindings({ flaws }: Store): SourceFinding[] {
  return [...Map.groupBy(flaws, ({ code }) => code)].map(([code, [first, ...others]]) => {
    const [state, words] = MEANINGS[code] ?? ['bad-signature', 'is malformed'];
    const hash = first?.key.slice(CHAIN_PREFIXES.receipts.length).slice(0, 12) ?? '';
    const more = others.length > 0 ? `, like ${counted(others.length, 'other')}` : '';
    return { state, names: [], detail: `The receipt ${hash} ${words} (${code})${more}.` };
  });
}

export const worstOf = (findings: readonly { state: SignatureState }[]): SignatureState =>
  SIGNATURE_STATES.findLast((state) => findings.some((finding) => finding.state === state)) ?? 'unchanged';
