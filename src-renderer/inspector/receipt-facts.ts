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

export const recoveryFacts = ({
  sealedRows,
  liveRows,
  rescuedRows,
  lostRows,
  holes,
}: RecoverFacts): [string, string][] => [
  ['Sealed rows', formatCount(sealedRows)],
  ['Rows not yet sealed', formatCount(liveRows)],
  ['Of all these, rescued from the companion file', rescuedRows === null ? 'unknown' : formatCount(rescuedRows)],
  ['Lost', holes.length === 0 ? formatCount(lostRows) : lostRows > 0 ? `at least ${formatCount(lostRows)}` : 'unknown'],
];

export function receiptFacts(receipt: Exclude<Receipt, RecoverFacts>): Fact[] {
  if (receipt.operation === 'evict') return totalsFacts(receipt.after);
  if ('previous' in receipt) return [['Document', `${receipt.kind}/${receipt.name}`]];
  if (receipt.operation === 'annotate') return [['Note', receipt.id]];
  if (receipt.operation === 'edit') return [['Sources changed', formatCount(receipt.sources)]];
  const counts: Fact[] = [
    ['Rows', formatCount(receipt.rows)],
    ['Streams', formatCount(receipt.streams.length)],
  ];
  if (receipt.operation === 'seal') return [...counts, ['New segments', formatCount(receipt.segments)]];
  if (receipt.operation === 'compact')
    return [
      ...counts,
      ['Segments before', formatCount(receipt.before)],
      ['Segments after', formatCount(receipt.after)],
    ];
  if (receipt.operation === 'import')
    return [...counts, ['Rows refused', formatCount(receipt.refusedRows)], ['Saved in', receipt.output]];
  if (!('output' in receipt)) return counts;
  return [...counts, ['Size', formatSize(receipt.bytes)], ['Saved as', receipt.output]];
}
