import { sum } from '../../src-main/common/collections.ts';
import { formatCount, formatSize } from '../../src-main/common/words.ts';
import type { Receipt } from '../../src-main/contract/operations.ts';
import type { RecoverFacts, Totals } from '../../src-main/contract/facts.ts';
import { formatTime } from '../state/times.svelte.ts';
import type { Fact } from './facts.ts';

/** What a job did to the rows that its receipt counts. */
const ROWS = {
  seal: 'Rows sealed',
  thin: 'Rows thinned',
  compact: 'Rows merged',
  restore: 'Rows restored',
  drop: 'Rows deleted',
  import: 'Rows imported',
  export: 'Rows exported',
  combine: 'Rows combined',
  copy: 'Rows copied',
  trim: 'Rows copied',
  sample: 'Rows written',
  sign: 'Rows signed',
};

export const totalsFacts = ({ oldest, rows, callerEntries, bytes }: Totals): [string, string][] => [
  ['Oldest row', oldest === null ? 'none' : formatTime(oldest)],
  ['Rows', formatCount(rows)],
  ['Caller store entries', formatCount(callerEntries)],
  ['File size', formatSize(bytes)],
];

const rescuedFact = (rows: number | null): [string, string] => [
  'Of all these, rescued from the companion file',
  rows === null ? 'unknown' : formatCount(rows),
];

/** The figure that tells what a recovery did for a stream. Only rows from a companion file count as rescued. */
export const gainOf = ({ output, rescuedRows }: RecoverFacts): { heading: string; figure: 'rescued' | 'saved' } =>
  output === null && rescuedRows ? { heading: 'Rescued', figure: 'rescued' } : { heading: 'Saved', figure: 'saved' };

export const recoveryFacts = ({
  sealedRows,
  liveRows,
  rescuedRows,
  lostRows,
  holes,
  walBytes,
}: RecoverFacts): [string, string][] => [
  ['Sealed rows', formatCount(sealedRows)],
  ['Rows not yet sealed', formatCount(liveRows)],
  ...(walBytes > 0 ? [rescuedFact(rescuedRows)] : []),
  ['Lost', holes.length === 0 ? formatCount(lostRows) : lostRows > 0 ? `at least ${formatCount(lostRows)}` : 'unknown'],
];

export function receiptFacts(receipt: Exclude<Receipt, RecoverFacts>): Fact[] {
  if (receipt.operation === 'evict') {
    const gone = receipt.cold === null ? 'Rows deleted' : 'Rows moved';
    return [
      [gone, formatCount(receipt.rows)],
      ...totalsFacts(receipt.after).map(([name, value]): Fact => [`${name} afterwards`, value]),
    ];
  }
  if (receipt.operation === 'maintain') return [];
  if ('previous' in receipt) return [['Document', `${receipt.kind}/${receipt.name}`]];
  if (receipt.operation === 'annotate') return [['Note', receipt.id]];
  if (receipt.operation === 'edit') return [['Sources changed', formatCount(receipt.sources)]];
  if (receipt.operation === 'report')
    return [
      ['Size', formatSize(receipt.bytes)],
      ['Saved as', receipt.output],
    ];
  const counts: Fact[] = [
    [ROWS[receipt.operation], formatCount(receipt.rows)],
    ['Streams', formatCount(receipt.streams.length)],
  ];
  if (receipt.operation === 'seal') return [...counts, ['New segments', formatCount(receipt.segments)]];
  if (receipt.operation === 'thin')
    return [
      ...counts,
      ['Samples before', formatCount(receipt.samples.before)],
      ['Samples kept', formatCount(receipt.samples.after)],
      ['Saved as', receipt.output],
    ];
  if (receipt.operation === 'compact')
    return [
      ...counts,
      ['Segments before', formatCount(receipt.before)],
      ['Segments after', formatCount(receipt.after)],
    ];
  if (receipt.operation === 'import')
    return [...counts, ['Rows refused', formatCount(receipt.refusedRows)], ['Saved in', receipt.output]];
  if (receipt.operation === 'export' && receipt.files.some(({ query }) => query))
    counts.splice(
      0,
      1,
      ['Rows read', formatCount(receipt.rows)],
      ['Rows of answers', formatCount(sum(receipt.files, ({ rows }) => rows))],
    );
  if (!('output' in receipt)) return counts;
  return [...counts, ['Size', formatSize(receipt.bytes)], ['Saved as', receipt.output]];
}
