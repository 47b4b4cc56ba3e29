// The expressions that an export answers: those that were given, and one for every metric.

import { CambiumError, isKind } from '../../../common/errors.ts';
import { pointingInto } from '../../../common/promql/errors.ts';
import { type Selector, spellBy, spellSelector, type Vector } from '../../../common/promql/expression.ts';
import { parseExpression } from '../../../common/promql/parse.ts';
import { ALL_TIME, type Range } from '../../../common/span.ts';
import { claimName } from '../../../common/words.ts';
import { isTimeName } from '../../../contract/boards.ts';
import type { Request } from '../../../contract/calls.ts';
import type { MetricInfo } from '../../../contract/metrics.ts';
import { metricsIn } from '../../../metrics/catalog.ts';
import { checkNames, selectionsOf } from '../../../metrics/evaluation.ts';
import type { ChosenSource } from './sources.ts';

export interface Question {
  name: string;
  text: string;
  expression: Vector;
  /** Set where it is the one that suits this metric, rather than the user's own. */
  metric?: MetricInfo;
}

/** It throws for one that cannot be read, or that names what the sources lack. */
export function questionsOf(request: Request<'export'>, sources: readonly ChosenSource[], range: Range): Question[] {
  const streams = sources.map((source) => source.streams.map(({ series }) => series));
  const metrics = metricsIn(streams, () => [range]);
  const keysOf = ({ metric }: Selector): Set<string> | undefined => {
    const own = metrics.filter(({ name }) => name === (metric ?? name));
    return own.length > 0 ? new Set(own.flatMap(({ labels }) => labels)) : undefined;
  };
  const given = Array.from(request.queries ?? [], ([name, text]) =>
    blaming({ name, text }, () => {
      const expression = parseExpression(text);
      // This is what finds a pattern that cannot be read.
      selectionsOf(expression);
      checkNames(expression, keysOf, () => metricsIn(streams, () => [ALL_TIME]).map((metric) => metric.name));
      return { name, text, expression };
    }),
  );
  const taken = new Set(given.map(({ name }) => name));
  const suited = (request.everything ? metrics.filter(({ name }) => !isTimeName(name)) : []).map((metric) => {
    const text = everySeriesOf(metric);
    return { name: claimName(metric.name, taken), text, expression: parseExpression(text), metric };
  });
  return [...given, ...suited];
}

/** Runs `work`, and says which of the expressions a fault is in. */
export function blaming<Value>({ name, text }: Pick<Question, 'name' | 'text'>, work: () => Value): Value {
  try {
    return pointingInto(text, work);
  } catch (error) {
    throw isKind(error, 'query') ? new CambiumError('query', `In the query ${name}: ${error.message}`) : error;
  }
}

/** Unlike a chart's expression, it adds nothing up. */
function everySeriesOf({ name, kind, labels }: MetricInfo): string {
  const selector = spellSelector(name);
  if (kind === 'gauge') return selector;
  return kind === 'counter'
    ? `irate(${selector}[5s])`
    : `histogram_quantiles${spellBy(labels)}([0.5, 0.9, 0.99, 0.999], ${selector})`;
}
