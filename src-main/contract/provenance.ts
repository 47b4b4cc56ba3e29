// What signing, and checking a signature, tell their callers.

import type { Range } from '../common/span.ts';

/** Where a source's metadata holds receipts, the content that they name, and signers' public keys. */
export const CHAIN_PREFIXES = { receipts: 'cambium.receipt.', blobs: 'cambium.blob.', keys: 'cambium.keys.' } as const;

export const isChainKey = (key: string): boolean =>
  Object.values(CHAIN_PREFIXES).some((prefix) => key.startsWith(prefix));

export const hasChain = (sources: readonly { metadata: ReadonlyMap<string, string> }[]): boolean =>
  sources.some(({ metadata }) => metadata.keys().some(isChainKey));

/** From best to worst. `grown` means that all that was signed is unchanged, and that there is more. */
export const SIGNATURE_STATES = ['unchanged', 'grown', 'unsigned', 'changed', 'missing-link', 'bad-signature'] as const;
export type SignatureState = (typeof SIGNATURE_STATES)[number];

export interface Signer {
  /** The first 32 hex digits of the public key's SHA-256. */
  fingerprint: string;
  /** A signature proves which key spoke, not whose it is. Only the user's own, and those that they accepted, are trusted. */
  trust: 'own' | 'accepted' | 'unknown';
  /** What the user called it when accepting it. */
  name: string | null;
}

/** `3475 0f98 …`, for reading aloud. */
export const formatFingerprint = (fingerprint: string): string => fingerprint.replace(/.{4}(?!$)/g, '$& ');

export const nameOfSigner = ({ fingerprint, trust, name }: Signer): string =>
  trust === 'own'
    ? 'you'
    : (name ?? `${trust === 'unknown' ? 'the untrusted' : 'the'} key ${formatFingerprint(fingerprint.slice(0, 8))}…`);

export interface SignatureFinding {
  state: Exclude<SignatureState, 'unchanged'>;
  /** The source's name. Null in an export. */
  source: string | null;
  /** The streams, or an export's files, that it is about. */
  names: string[];
  detail: string;
}

/** One signed operation. */
export interface LineageStep {
  /** The id of its request. */
  id: string;
  operation: string;
  summary: string;
  parameters: Record<string, unknown>;
  /** By the signer's clock. */
  time: bigint;
  signer: Signer;
  /** The steps that it builds on, and those that build on it. */
  parents: string[];
  dependents: string[];
  /** What it read, and how that stood against its own signature. */
  inputs: { file: string; source: string | null; state: SignatureState }[];
}

export interface SignatureCheck {
  path: string;
  /** The worst of the findings. */
  state: SignatureState;
  headline: string;
  /** Whether there is a signature, and every key in its chain is trusted. */
  isTrusted: boolean;
  findings: SignatureFinding[];
  /** Steps whose inputs no longer matched their own signatures. */
  caveats: string[];
  /** Of the chain, and of the notes. */
  signers: Signer[];
  /** Such as "exported from a trim of two combined recordings". */
  lineage: string | null;
  /** Newest first. */
  steps: LineageStep[];
}

/** One version of a signed note on a range of time. */
export interface NoteVersion extends Range {
  /** The same for all versions of a note. */
  id: string;
  text: string;
  deleted: boolean;
  /** The hash of its receipt. */
  hash: string;
  written: bigint;
  signer: Signer;
}

export interface Notes {
  notes: NoteVersion[];
  /** How many receipts do not hold up. Any of them may be a version of a note. */
  unsound: number;
}

/** The answer of Datumesh's verifier. `ok` can come with the code `E_EVAL_UNAVAILABLE`. */
export interface Verdict {
  ok: boolean;
  code: string;
  level: 'signed' | 'recomputed' | null;
  /** Null unless the receipt is in canonical form. */
  hash: string | null;
  contentChecked: boolean;
}

/** Whether all that was signed is still there. */
export const holds = (state: SignatureState): boolean => state === 'unchanged' || state === 'grown';

export const isBroken = (state: SignatureState): boolean => !holds(state) && state !== 'unsigned';

/** The inputs that no longer matched their own signature when the step read them. */
export function caveatsOf({ inputs, operation }: LineageStep): string[] {
  const files = new Set(inputs.flatMap(({ file, state }) => (isBroken(state) ? file : [])));
  return [...files].map((file) => `Before the step "${operation}", the earlier signature of ${file} no longer held.`);
}
