import { earlier, later, type Range, type Span } from '../common/span.ts';
import { formatSpan, formatTime } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { Hole, SourceInfo } from './catalog.ts';
import type { RecoverFacts, StreamAccount } from './facts.ts';
import type { Lacking } from './tables.ts';

/** One that may be in any stream, at any time. */
export const wholeHole = (detail: string): Hole => ({
  sourceId: null,
  stream: null,
  after: null,
  before: null,
  detail,
});

export const mayLieIn = ({ from, to }: Range, { after, before }: Hole): boolean =>
  (after ?? from) < to && (before ?? to) > from;

/** An end that is open reaches as far as `whole`, the span of the archive's rows. */
export function spanOfHole({ after, before }: Hole, whole: Span | undefined): Span | undefined {
  const [from, to] = [after === null ? whole?.first : after + 1n, before === null ? whole?.last : before - 1n];
  return from === undefined || to === undefined ? undefined : { first: earlier(from, to), last: later(from, to) };
}

export function timeOfHole({ after, before }: Hole): string | undefined {
  if (after === null) return before === null ? undefined : `before ${formatTime(before)} UTC`;
  return `${before === null ? `after ${formatTime(after)}` : formatSpan({ first: after, last: before })} UTC`;
}

/** `cpu_usage of web-01, after 17 Apr 2026 03:14:07 UTC: 2 segments cannot be read` */
export function describeHole(hole: Hole, sources: readonly Pick<SourceInfo, 'id' | 'name'>[]): string {
  const source = sources.find(({ id }) => id === hole.sourceId)?.name;
  const where = [
    [hole.stream, source].filter(Boolean).join(' of ') || (timeOfHole(hole) && 'Any stream'),
    timeOfHole(hole),
  ]
    .filter(Boolean)
    .join(', ');
  return where ? `${where}: ${hole.detail}` : hole.detail;
}

export const isHarmed = ({ lost, isUncertain }: StreamAccount): boolean => lost > 0 || isUncertain;

/** How a headline about a recovery ends. Where rows cannot be counted, a small number must not reassure. */
export function lossOf({ lostRows, holes, accounts }: RecoverFacts): string {
  const harmed = accounts.filter(isHarmed).length;
  if (accounts.some(({ isUncertain }) => isUncertain)) {
    const isCertain = lostRows > 0 || accounts.some(({ lostSegments }) => lostSegments > 0);
    return `${isCertain ? ', with an unknown number of rows lost' : ', but rows may be missing'} from ${counted(harmed, 'stream')}`;
  }
  if (lostRows === 0) return holes.length > 0 ? ', but something may be lost' : '';
  return `, with ${counted(lostRows, 'row')} lost${holes.length > 0 ? ', and perhaps more' : ''}`;
}

/** A sentence for each stretch of rows that an answer lacks. */
export const describeLacking = ({ leftOut, holes, uncut }: Lacking): string[] => [
  ...leftOut.map(
    (rows) =>
      `Left out: ${counted(rows.rows, 'row')} of ${rows.stream} of ${rows.sourceName}, ${formatSpan(rows)} UTC: ${rows.detail}.`,
  ),
  ...holes.map((hole) => `Left out: ${describeHole(hole, [])}.`),
  ...uncut.map((stream) => `Some rows of ${stream} lie outside the range: no encoder says which column is time.`),
];
