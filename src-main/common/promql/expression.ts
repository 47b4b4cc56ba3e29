// An expression, as the engine evaluates it.

export const OVER_TIME = [
  'rate',
  'irate',
  'increase',
  'avg_over_time',
  'min_over_time',
  'max_over_time',
  'idelta',
  'deriv',
] as const;
export const AGGREGATIONS = ['sum', 'avg', 'min', 'max', 'count'] as const;
export const RANKINGS = ['topk', 'bottomk'] as const;
export const OF_HISTOGRAMS = [
  ...(['histogram_quantile', 'histogram_quantiles', 'histogram_mean'] as const),
  ...(['histogram_count', 'histogram_sum', 'histogram_irate'] as const),
] as const;
export const FUNCTIONS = [...OVER_TIME, ...AGGREGATIONS, ...RANKINGS, ...OF_HISTOGRAMS];
export const OPERATORS = ['+', '-', '*', '/', '==', '!=', '<', '<=', '>', '>='] as const;

export type Operator = (typeof OPERATORS)[number];

/** Where something starts and ends in the text. */
export interface Place {
  from: number;
  to: number;
}

export interface Label extends Place {
  name: string;
}

export interface Matcher {
  label: Label;
  operator: '=' | '!=' | '=~' | '!~';
  value: string;
}

export interface Selector extends Place {
  type: 'selector';
  /** Undefined where a pattern for `__name__` stands for it, or nothing does. */
  metric: string | undefined;
  matchers: Matcher[];
}

/** The labels that are kept, or with `isExcept`, those that are not. */
export interface Grouping {
  labels: Label[];
  isExcept: boolean;
}

export interface OverTime {
  type: 'over-time';
  name: (typeof OVER_TIME)[number];
  of: Selector;
  range: bigint;
}

export interface OfHistograms {
  type: 'histogram';
  name: (typeof OF_HISTOGRAMS)[number];
  of: Selector;
  quantiles: number[];
  grouping: Grouping | undefined;
}

export interface Aggregation {
  type: 'aggregation';
  name: (typeof AGGREGATIONS)[number];
  of: Vector;
  grouping: Grouping | undefined;
}

export interface Ranking {
  type: 'ranking';
  name: (typeof RANKINGS)[number];
  of: Vector;
  count: number;
  grouping: Grouping | undefined;
}

/** At least one side is not a number. */
export interface Binary extends Place {
  type: 'binary';
  operator: Operator;
  left: Vector | number;
  right: Vector | number;
  matching: Grouping | undefined;
}

/** Anything whose answer is series. */
export type Vector = Selector | OverTime | OfHistograms | Aggregation | Ranking | Binary;

/** It and all that it is made of, outermost first. */
export function partsOf(vector: Vector): Vector[] {
  if (vector.type === 'selector') return [vector];
  const inner = vector.type === 'binary' ? [vector.left, vector.right] : [vector.of];
  return [vector, ...inner.flatMap((part) => (typeof part === 'number' ? [] : partsOf(part)))];
}

const KEYWORDS = /^(by|without|on|ignoring|offset|bool|and|or|unless|group_left|group_right)$/;
const isPlain = (name: string): boolean => /^[a-z_][\w:]*$/i.test(name) && !KEYWORDS.test(name);

export const spellLabel = (name: string): string => (isPlain(name) ? name : JSON.stringify(name));

/** With the labels that its series must have. A list gives a choice of values. */
export function spellSelector(
  metric: string,
  labels: Iterable<readonly [string, string | readonly string[]]> = [],
): string {
  const matchers = Array.from(labels, ([key, given]) => {
    const values = [given].flat();
    const pattern = values.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
    return spellLabel(key) + (values.length > 1 ? `=~${JSON.stringify(pattern)}` : `=${JSON.stringify(values.join())}`);
  });
  if (!isPlain(metric)) return `{${[JSON.stringify(metric), ...matchers].join(', ')}}`;
  return matchers.length > 0 ? `${metric}{${matchers.join(', ')}}` : metric;
}

/** ` by (a, b) `, or nothing. */
export const spellBy = (labels: readonly string[]): string =>
  labels.length > 0 ? ` by (${[...new Set(labels)].map(spellLabel).join(', ')}) ` : '';
