import type { Hint } from '../common/hints.ts';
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

export type FindingCode =
  | 'corrupt'
  | 'unreadable-catalog'
  | 'stranded-commits'
  | 'stale-wal'
  | 'torn-wal'
  | 'unfinished-write'
  | 'broken-metadata'
  | 'orphan-rows'
  | 'orphan-index'
  | 'duplicate-uuid'
  | 'backward-segment'
  | 'empty-segment'
  | 'overlapping-segments'
  | 'mislisted-segment'
  | 'shadowed-rows'
  | 'damaged-segment'
  | 'unreadable-rows'
  | 'unanchored-rows'
  | 'over-limit'
  | 'encoder-failed'
  | 'no-encoder'
  | 'signature-mismatch'
  | 'signature-caveat';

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

/** Whether more is wrong than a signature, which any unsigned change also breaks. */
export const hasDamage = ({ findings }: Verification): boolean =>
  findings.some(({ level, code }) => level === 'error' && code !== 'signature-mismatch');

export function verdictOf(verification: Verification): string {
  if (hasDamage(verification)) return 'Damage was found';
  return verification.sound ? 'No damage was found' : 'The signature does not match';
}
