/** The times of the first and last of some rows, in nanoseconds. Both are rows, so both are included. */
export interface Span {
  first: bigint;
  last: bigint;
}

/** A stretch of time that includes `from` and excludes `to`. */
export interface Range {
  from: bigint;
  to: bigint;
}

export const ALL_TIME: Range = { from: -(2n ** 63n), to: 2n ** 63n };

export const earlier = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const later = (a: bigint, b: bigint): bigint => (a > b ? a : b);

export const includes = (range: Range, time: bigint): boolean => time >= range.from && time < range.to;
export const touches = (range: Range, span: Span): boolean => span.last >= range.from && span.first < range.to;
export const covers = (range: Range, span: Span): boolean => span.first >= range.from && span.last < range.to;

export const overlap = (a: Span, b: Span): boolean => a.first <= b.last && b.first <= a.last;

export function joinSpans(a: Span | undefined, b: Span): Span {
  return { first: earlier(a?.first ?? b.first, b.first), last: later(a?.last ?? b.last, b.last) };
}

export function spanOf(spans: readonly Span[]): Span | undefined {
  return spans.reduce<Span | undefined>(joinSpans, undefined);
}

export const spanOfTimes = (times: readonly bigint[]): Span | undefined =>
  spanOf(times.map((time) => ({ first: time, last: time })));

/** Division that rounds down, which `bigint` division does not do for times before 1970. */
export function floorDivide(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}

/** The part of it that lies within `bounds`, as a list of one or none. */
export const clipped = <Own extends Span>(span: Own, bounds: Span | undefined): Own[] =>
  bounds && overlap(span, bounds)
    ? [{ ...span, first: later(span.first, bounds.first), last: earlier(span.last, bounds.last) }]
    : [];

/** What is left of it without the others. */
export const without = <Own extends Span>(span: Own, others: readonly Span[]): Own[] =>
  others.reduce(
    (parts, { first, last }) =>
      parts
        .flatMap((part) => [
          ...clipped(part, { first: part.first, last: first - 1n }),
          ...clipped(part, { first: last + 1n, last: part.last }),
        ])
        .filter((part) => part.first <= part.last),
    [span],
  );
