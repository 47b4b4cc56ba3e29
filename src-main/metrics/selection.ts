// Which series a selector means.

import { RE2JS } from 're2js';
import { messageOf } from '../common/errors.ts';
import { Misplaced } from '../common/promql/errors.ts';
import type { Matcher, Selector } from '../common/promql/expression.ts';
import type { Reading, Samples } from './samples.ts';
import type { Labels } from './series-stream.ts';

/** A selector, with what is wanted of its series, and what reading has found. */
export class Selection {
  readonly selector: Selector;
  readonly reading: Reading;
  /** How far before a point its samples may lie. */
  readonly reach: bigint;
  readonly series: Samples[] = [];
  /** Of every series of its metric, whether that was selected or not. Undefined if there is none. */
  labelKeys: Set<string> | undefined;
  readonly #tests: { key: string; passes: (value: string) => boolean }[];

  constructor(selector: Selector, reading: Reading, reach = 0n) {
    [this.selector, this.reading, this.reach] = [selector, reading, reach];
    this.#tests = selector.matchers.map((matcher) => ({ key: matcher.label.name, passes: testOf(matcher) }));
  }

  names(metric: string): boolean {
    const isNamed = (this.selector.metric ?? metric) === metric;
    return isNamed && this.#tests.every(({ key, passes }) => key !== '__name__' || passes(metric));
  }

  /** A label that a series lacks counts as empty. */
  takes(labels: Labels): boolean {
    this.labelKeys ??= new Set();
    for (const key of labels.keys()) this.labelKeys.add(key);
    return this.#tests.every(({ key, passes }) => key === '__name__' || passes(labels.get(key) ?? ''));
  }
}

function testOf({ operator, value, label }: Matcher): (value: string) => boolean {
  const isWanted = operator.startsWith('=');
  if (!operator.endsWith('~')) return (own) => (own === value) === isWanted;
  try {
    const pattern = RE2JS.compile(value, RE2JS.DOTALL);
    return (own) => pattern.matches(own) === isWanted;
  } catch (error) {
    throw new Misplaced(`The pattern for ${label.name} cannot be read (${messageOf(error)}).`, label);
  }
}
