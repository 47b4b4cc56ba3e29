import { extractHints, type Hint, hint } from '../common/hints.ts';
import type { Span } from '../common/span.ts';
import type { SourceKey } from './catalog.ts';
import type { SignatureState } from './provenance.ts';

export interface Verification {
  file: string;
  deep: boolean;
  /** What was checked. All are 0 where the catalog cannot be walked. */
  sources: number;
  streams: number;
  segments: number;
  /** Live rows, and those that a segment shadows. */
  walRows: number;
  signature: SignatureState;
  /** Whether no finding is an error. */
  sound: boolean;
  findings: Finding[];
}

export interface Finding {
  code: FindingCode;
  level: 'error' | 'info';
  detail: string;
  /** What to do about it. */
  advice: string;
  /** The request fields and operations that `advice` points at. */
  hints?: Hint[];
  /** Null where it concerns the whole file. */
  place: (SourceKey & { stream: string }) | null;
  span: Span | null;
}

const SALVAGE = `Recover it into a new file${hint({ operation: 'recover', field: 'output' })}, which saves every intact row.`;
const NO_HARM = 'No row is affected.';

/** Every kind of finding, with what to do about it. */
const ADVICE = {
  corrupt: SALVAGE,
  'unreadable-catalog': SALVAGE,
  'stranded-commits': `${SALVAGE} Do not let a recorder open it first.`,
  'stale-wal': `Recover it into a new file${hint({ operation: 'recover', field: 'output' })}, which does without that -wal. Do not let a recorder open it first.`,
  'unfinished-write': 'Rows that the recorder had confirmed are not affected. Recover tidies it up.',
  'torn-wal': 'If this is a copy, copy both files again. Otherwise Recover keeps all that came before.',
  'broken-metadata': 'Recover keeps the entries that can be read, and sets the text aside.',
  'orphan-rows': 'No reader shows them. Recover gives them a source.',
  'orphan-index': 'Its segment was deleted by another tool, or lost. Recover sets the index aside.',
  'duplicate-uuid': 'Rows that both hold count twice. Combine joins them.',
  'backward-segment': 'A selection by time may miss it. Recover corrects this, if it has the encoder.',
  'empty-segment': 'Row counts are too low. Recover corrects this, if it has the encoder.',
  'overlapping-segments':
    'Recover puts segments in order. If they still overlap, export that span and look for repeated rows.',
  'mislisted-segment': 'Recover corrects the catalog.',
  'shadowed-rows': `${NO_HARM} A recorder leaves these for a moment after each seal.`,
  'damaged-segment': 'Recover sets it aside, and keeps the rest.',
  'unreadable-rows': 'Recover sets them aside, and keeps the rest.',
  'unanchored-rows': `Another copy may have that row: combine the two. To seal the rest, delete these${hint({ operation: 'seal', field: 'dropUnreadable' })}.`,
  'over-limit': 'It may be sound. Read it with the program that wrote it.',
  'encoder-failed': 'They may be sound. Mend the encoder, or seal them with the recorder.',
  'signature-mismatch':
    'Either it is damaged, or a job changed it or made it from a signed archive without signing. Compare it with another copy.',
  'signature-caveat': `Its history says more${hint({ operation: 'checkSignature' })}.`,
  'no-encoder': `Give its encoder${hint({ field: 'encoders' })} to check them.`,
};

export type FindingCode = keyof typeof ADVICE;

const HARMLESS = new Set<FindingCode>(['shadowed-rows', 'no-encoder', 'unfinished-write', 'signature-caveat']);

export function finding(code: FindingCode, detail: string, place: Finding['place'] = null, span?: Span): Finding {
  const level = HARMLESS.has(code) ? 'info' : 'error';
  const [advice, hints] = extractHints(ADVICE[code]);
  return { code, level, detail, advice, ...hints, place, span: span ? { first: span.first, last: span.last } : null };
}

/** Whether more is wrong than a signature, which any unsigned change also breaks. */
export const hasDamage = ({ findings }: Verification): boolean =>
  findings.some(({ level, code }) => level === 'error' && code !== 'signature-mismatch');

export function verdictOf(verification: Verification): string {
  if (hasDamage(verification)) return 'Damage was found';
  return verification.sound ? 'No damage was found' : 'The signature does not match';
}
