import { earlier, later, type Span } from '../common/span.ts';
import { formatSpan, formatTime } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { Hole, SourceInfo } from './catalog.ts';
import type { RecoverFacts } from './reports.ts';

/** An end that is open reaches as far as `whole`, the span of the archive's rows. */
export function spanOfHole({ after, before }: Hole, whole: Span | undefined): Span | undefined {
  const [from, to] = [after === null ? whole?.first : after + 1n, before === null ? whole?.last : before - 1n];
  return from === undefined || to === undefined ? undefined : { first: earlier(from, to), last: later(from, to) };
}

export function timeOfHole({ after, before }: Hole): string | undefined {
  if (after === null) return before === null ? undefined : `before ${formatTime(before)}`;
  return before === null ? `after ${formatTime(after)}` : formatSpan({ first: after, last: before });
}

/** `cpu_usage of web-01, after 03:14:07: 2 segments cannot be read` */
export function describeHole(hole: Hole, sources: readonly Pick<SourceInfo, 'id' | 'name'>[]): string {
  const source = sources.find(({ id }) => id === hole.sourceId)?.name;
  const where = [[hole.stream, source].filter(Boolean).join(' of '), timeOfHole(hole)].filter(Boolean).join(', ');
  return where ? `${where}: ${hole.detail}` : hole.detail;
}

/** How a headline about a recovery ends. Where rows cannot be counted, a small number must not reassure. */
export function lossOf({ lostRows, holes, accounts }: RecoverFacts): string {
  const harmed = accounts.filter(({ lost, isUncertain }) => lost > 0 || isUncertain).length;
  if (accounts.some(({ isUncertain }) => isUncertain))
    return `, with an unknown number of rows lost from ${counted(harmed, 'stream')}`;
  if (lostRows === 0) return holes.length > 0 ? ', but something may be lost' : '';
  return `, with ${counted(lostRows, 'row')} lost${holes.length > 0 ? ', and perhaps more' : ''}`;
}
