import { DAY, SECOND } from './duration.ts';
import { floorDivide, type Range, type Span } from './span.ts';

export const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

const toDate = (time: bigint): Date => new Date(Number(floorDivide(time, SECOND)) * 1000);

/** `.25` for a quarter past the second, and nothing on the second. */
export function formatFraction(time: bigint): string {
  const nanoseconds = time - floorDivide(time, SECOND) * SECOND;
  return `.${nanoseconds.toString().padStart(9, '0')}`.replace(/\.?0*$/, '');
}

/** `16:50:00` */
export const formatClock = (time: bigint): string => toDate(time).toISOString().slice(-13, -5);

/** `17 Apr` */
export const formatDayOfYear = (time: bigint): string =>
  `${toDate(time).getUTCDate()} ${MONTHS[toDate(time).getUTCMonth()] ?? ''}`;

/** `17 Apr 2026` */
export const formatDate = (time: bigint): string => `${formatDayOfYear(time)} ${toDate(time).getUTCFullYear()}`;

/** `Fri 17 Apr 2026` */
export const formatDay = (time: bigint): string => `${WEEKDAYS[toDate(time).getUTCDay()] ?? ''} ${formatDate(time)}`;

/** For prose, to the second: `17 Apr 2026 16:50:00`. */
export const formatTime = (time: bigint): string => `${formatDate(time)} ${formatClock(time)}`;

/** Exact, for a command line: `2026-04-17T16:50:00.25Z`. */
export const isoTime = (time: bigint): string => `${toDate(time).toISOString().slice(0, -5)}${formatFraction(time)}Z`;

/** Exact, for a field: `2026-04-17 16:50:00.25`. */
export const fieldTime = (time: bigint): string => isoTime(time).replace('T', ' ').slice(0, -1);

/** `17 Apr 2026 16:50:00 to 17:05:00`, with the second date only where it differs. */
export function formatSpan({ first, last }: Span): string {
  if (first === last) return formatTime(first);
  const sameDay = floorDivide(first, DAY) === floorDivide(last, DAY);
  return `${formatTime(first)} to ${sameDay ? formatClock(last) : formatTime(last)}`;
}

export const formatRange = ({ from, to }: Range): string => formatSpan({ first: from, last: to });
