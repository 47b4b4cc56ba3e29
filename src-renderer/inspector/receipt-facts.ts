import { formatTime } from '../../src-main/common/time-format.ts';
import { formatCount, formatSize } from '../../src-main/common/words.ts';
import type { Receipt, RecoverFacts, Totals } from '../../src-main/contract/reports.ts';
import type { Fact } from './facts.ts';

export const totalsFacts = ({ oldest, rows, callerEntries, bytes }: Totals): [string, string][] => [
  ['Oldest row', oldest === null ? 'none' : formatTime(oldest)],
  ['Rows', formatCount(rows)],
  ['Caller store entries', formatCount(callerEntries)],
  ['File size', formatSize(bytes)],
];

export const recoveryFacts = ({ sealedRows, liveRows, rescuedRows }: RecoverFacts): [string, string][] => [
  ['Sealed rows', formatCount(sealedRows)],
  ['Rows not yet sealed', formatCount(liveRows)],
  ['Of all these, rescued from the companion file', rescuedRows === null ? 'unknown' : formatCount(rescuedRows)],
];

export function receiptFacts(receipt: Receipt): Fact[] {
  if ('after' in receipt) return totalsFacts(receipt.after);
  if ('rescuedRows' in receipt) return recoveryFacts(receipt);
  return [
    ['Rows', formatCount(receipt.rows)],
    ['Streams', formatCount(receipt.streams.length)],
    ['New segments', 'segments' in receipt ? formatCount(receipt.segments) : null],
    ['Size', 'bytes' in receipt ? formatSize(receipt.bytes) : null],
    ['Saved as', 'output' in receipt ? receipt.output : null],
  ];
}
