import { extractHints, hint } from '../../common/hints.ts';
import type { Span } from '../../common/span.ts';
import type { Finding, FindingCode } from '../../contract/verification.ts';

const SALVAGE = `Recover it into a new file${hint({ operation: 'recover', field: 'output' })}, which saves every intact row.`;
const NO_HARM = 'No row is affected.';

const ADVICE: Record<FindingCode, string> = {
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

const HARMLESS = new Set<FindingCode>(['shadowed-rows', 'no-encoder', 'unfinished-write', 'signature-caveat']);

export function finding(code: FindingCode, detail: string, place: Finding['place'] = null, span?: Span): Finding {
  const level = HARMLESS.has(code) ? 'info' : 'error';
  const [advice, hints] = extractHints(ADVICE[code]);
  return { code, level, detail, advice, ...hints, place, span: span ? { first: span.first, last: span.last } : null };
}
