import { formatSpan } from '../common/time-format.ts';
import { counted, formatCount } from '../common/words.ts';
import { isHarmed } from '../contract/holes.ts';
import type { RecoverFacts, StreamAccount } from '../contract/facts.ts';
import { table } from './terminal.ts';

const STREAMS_SHOWN = 40;

function lossText({
  lost,
  lostSegments,
  isUncertain,
}: Pick<StreamAccount, 'lost' | 'lostSegments' | 'isUncertain'>): string {
  if (lostSegments > 0) return `${counted(lostSegments, 'segment')}${lost > 0 ? ` and ${counted(lost, 'row')}` : ''}`;
  return isUncertain ? (lost > 0 ? `at least ${formatCount(lost)}` : 'unknown') : formatCount(lost);
}

/** A recovery stream by stream, with the harmed ones first. Nothing, if it neither rescues nor loses a row. */
export function accountLines({ accounts, rescuedRows }: RecoverFacts): string[] {
  if (rescuedRows === 0 && !accounts.some(isHarmed)) return [];
  const shown = accounts.toSorted((a, b) => Number(isHarmed(b)) - Number(isHarmed(a))).slice(0, STREAMS_SHOWN);
  const ifRescued = (cell: string): string[] => (rescuedRows === 0 ? [] : [cell]);
  const headings = ['Source', 'Stream', 'Saved', ...ifRescued('Rescued'), 'Lost', 'Saved time (UTC)'];
  const rows = shown.map(({ sourceName, stream, saved, rescued, lost, lostSegments, isUncertain, span }) => [
    sourceName,
    stream,
    formatCount(saved),
    ...ifRescued(rescuedRows === null ? 'unknown' : formatCount(rescued)),
    lossText({ lost, lostSegments, isUncertain }),
    span ? formatSpan(span) : '',
  ]);
  const others = accounts.length - shown.length;
  return [
    '',
    ...table(`llr${ifRescued('r').join('')}rl`, [headings, ...rows]),
    ...(others > 0 ? [`  and ${counted(others, 'more stream')}; --json lists them all`] : []),
    '',
  ];
}
