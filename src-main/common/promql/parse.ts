// Turns the grammar's tree into an expression, and refuses by name what Cambium does not evaluate.

import type { SyntaxNode } from '@lezer/common';
import { parseDuration } from '../duration.ts';
import { CambiumError } from '../errors.ts';
import { formatCount, listed } from '../words.ts';
import { Misplaced, nearName, pointingInto } from './errors.ts';
import * as promql from './expression.ts';
import type { Grouping, Label, Matcher, Selector, Vector } from './expression.ts';
import { parser } from './promql.grammar';

/** docs/limits.md lists these too. */
const [MOST_CHARACTERS, MOST_DEPTH] = [100_000, 200];

const OPERANDS = /^(Number|Selector|Call|List|Parenthesized|Unary|Binary|Windowed|Shifted)$/;
const ESCAPES: Record<string, string | undefined> = { n: '\n', t: '\t', r: '\r', '"': '"', "'": "'", '\\': '\\' };

const isAmong = <Name extends string>(names: readonly Name[], name: string): name is Name =>
  (names as readonly string[]).includes(name);

export const unsupported = (what: string, place: promql.Place): Misplaced =>
  new Misplaced(`Cambium does not evaluate ${what}.`, place);

export function parseExpression(text: string): Vector {
  if (text.length > MOST_CHARACTERS)
    throw new CambiumError('limit', `An expression may have up to ${formatCount(MOST_CHARACTERS)} characters.`);
  return pointingInto(text, () => {
    const tree = parser.parse(text);
    let depth = 0;
    tree.iterate({
      enter(node) {
        if (++depth > MOST_DEPTH) throw new Misplaced(`The expression has over ${MOST_DEPTH} levels.`, node);
        if (!node.type.isError) return;
        const [word] = /^\s*(\w+|\S)/.exec(text.slice(node.from))?.slice(1) ?? [];
        throw new Misplaced(
          word === undefined ? 'The expression ends too soon.' : `"${word}" is not expected here.`,
          node,
        );
      },
      leave: () => depth--,
    });
    const reader = new TreeReader(text);
    return reader.vector(operandsOf(tree.topNode)[0] ?? tree.topNode);
  });
}

function operandsOf(node: SyntaxNode | null): SyntaxNode[] {
  const operands: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (OPERANDS.test(child.name)) operands.push(child);
  return operands;
}

function withoutParentheses(node: SyntaxNode): SyntaxNode {
  const [inner] = node.name === 'Parenthesized' ? operandsOf(node) : [];
  return inner ? withoutParentheses(inner) : node;
}

class TreeReader {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  vector(node: SyntaxNode): Vector {
    const value = this.#value(node);
    if (typeof value === 'number') throw new Misplaced('This is only a number, where a metric is needed.', node);
    return value;
  }

  #number(node: SyntaxNode): number {
    const value = this.#value(node);
    if (typeof value !== 'number') throw new Misplaced('A number is needed here.', node);
    return value;
  }

  #value(given: SyntaxNode): Vector | number {
    const node = withoutParentheses(given);
    const [first = node, second = node] = operandsOf(node);
    switch (node.name) {
      case 'Number':
        return Number(this.#of(node));
      case 'Selector':
        return this.#selector(node);
      case 'Call':
        return this.#call(node);
      case 'Unary':
        return this.#binary(node, '*', this.#value(first), this.#of(node).startsWith('-') ? -1 : 1);
      case 'Binary':
        return this.#binary(node, this.#of(node.getChild('Operator')), this.#value(first), this.#value(second));
      case 'Shifted':
        throw unsupported(node.getChild('At') ? '@' : 'offset', node.getChild('At') ?? node.getChild('offset') ?? node);
      case 'Windowed':
        throw node.getChild('Subquery')
          ? unsupported('subqueries', node)
          : new Misplaced('A range needs a function around it, such as rate(…).', node);
      default:
        throw new Misplaced('A list is only for histogram_quantiles.', node);
    }
  }

  #binary(node: SyntaxNode, operator: string, left: Vector | number, right: Vector | number): Vector | number {
    const { from, to } = node.getChild('Operator') ?? node;
    const extra = node.getChild('bool') ?? node.getChild('ManyToOne');
    if (extra) throw unsupported(this.#of(extra), extra);
    if (!isAmong(promql.OPERATORS, operator)) throw unsupported(`the operator ${operator}`, { from, to });
    if (typeof left !== 'number' || typeof right !== 'number')
      return { type: 'binary', from, to, operator, left, right, matching: this.#grouping(node.getChild('Matching')) };
    const result = new Map(
      Object.entries({ '+': left + right, '-': left - right, '*': left * right, '/': left / right }),
    ).get(operator);
    if (result === undefined) throw new Misplaced('A comparison needs a metric on one side.', { from, to });
    return result;
  }

  #call(node: SyntaxNode): Vector {
    const named = node.getChild('FunctionName') ?? node;
    const [name, grouping] = [this.#of(named).toLowerCase(), this.#grouping(node.getChild('Grouping'))];
    const given = operandsOf(node.getChild('Arguments'));
    const takes = (...parameters: string[]): [first: SyntaxNode, last: SyntaxNode] => {
      if (given.length === parameters.length) return [given[0] ?? node, given.at(-1) ?? node];
      throw new Misplaced(`${name} takes ${listed(parameters)}.`, node);
    };

    if (isAmong(promql.AGGREGATIONS, name)) {
      const of = this.vector(takes('one expression')[0]);
      // Percentiles and means cannot be added up, so the histograms themselves are grouped.
      const isPooled = of.type === 'histogram' && !of.grouping && name !== 'count';
      return isPooled ? { ...of, grouping } : { type: 'aggregation', name, of, grouping };
    }
    if (isAmong(promql.RANKINGS, name)) {
      const [count, of] = takes('a number', 'an expression');
      return { type: 'ranking', name, count: this.#number(count), of: this.vector(of), grouping };
    }
    if (isAmong(promql.OF_HISTOGRAMS, name)) {
      const shares = name === 'histogram_quantile' ? ['a number'] : name === 'histogram_quantiles' ? ['a list'] : [];
      const [first, last] = takes(...shares, 'a histogram');
      const of = withoutParentheses(last);
      if (of.name !== 'Selector')
        throw new Misplaced(`${name} takes a histogram's name as it is: without rate, sum or le.`, of);
      const quantiles = (shares.length === 0 ? [] : first.name === 'List' ? operandsOf(first) : [first]).map((each) =>
        this.#number(each),
      );
      if (shares.length > quantiles.length || !quantiles.every((share) => share >= 0 && share <= 1))
        throw new Misplaced('A quantile is a number from 0 to 1, such as 0.99.', first);
      return { type: 'histogram', name, of: this.#selector(of), quantiles, grouping };
    }
    if (!isAmong(promql.OVER_TIME, name)) {
      const near = nearName(name, promql.FUNCTIONS);
      throw new Misplaced(
        `Cambium does not evaluate the function ${name}.${near ? ` Did you mean ${near}?` : ''}`,
        named,
      );
    }
    if (grouping)
      throw new Misplaced(`${name} cannot be grouped. Put sum by (…) around it.`, node.getChild('Grouping') ?? node);
    return { type: 'over-time', name, ...this.#windowed(name, withoutParentheses(takes('a metric with a range')[0])) };
  }

  #windowed(name: string, node: SyntaxNode): { of: Selector; range: bigint } {
    const [of, seconds] = operandsOf(node);
    if (node.name === 'Shifted' || node.getChild('Subquery')) this.#value(node);
    if (node.name !== 'Windowed' || of?.name !== 'Selector')
      throw new Misplaced(`${name} takes a metric with a range, such as ${name}(cpu_usage[1m]).`, node);
    const range = parseDuration(
      seconds ? `${Number(this.#of(seconds)).toFixed(9)}s` : this.#of(node.getChild('Duration')),
    );
    if (range === 0n) throw new Misplaced('A range must be longer than 0.', node);
    return { of: this.#selector(of), range };
  }

  #selector(node: SyntaxNode): Selector {
    const named = node.getChild('MetricName');
    let metric = named ? this.#of(named) : undefined;
    const matchers = (node.getChild('Matchers')?.getChildren('Matcher') ?? []).flatMap((each): Matcher | [] => {
      const [label, value] = [this.#label(each.firstChild ?? each), this.#label(each.lastChild ?? each).name];
      const operator = this.#of(each.getChild('MatchOperator')) as Matcher['operator'] | '';
      if (operator !== '' && (label.name !== '__name__' || operator !== '=')) return { label, operator, value };
      if (metric !== undefined) throw new Misplaced('The metric is named twice.', each);
      metric = value;
      return [];
    });
    if (metric === undefined && matchers.length === 0) throw new Misplaced('A metric is needed here.', node);
    return { type: 'selector', from: node.from, to: node.to, metric, matchers };
  }

  #grouping(node: SyntaxNode | null): Grouping | undefined {
    const list = node?.getChild('Labels');
    const labels = [...(list?.getChildren('LabelName') ?? []), ...(list?.getChildren('String') ?? [])];
    const isExcept = /^(without|ignoring)/.test(this.#of(node));
    return node ? { labels: labels.map((label) => this.#label(label)), isExcept } : undefined;
  }

  /** A backslash that escapes nothing stays, since it is probably a pattern's. */
  #label(node: SyntaxNode): Label {
    const [text, { from, to }] = [this.#of(node), node];
    if (node.name !== 'String') return { name: text, from, to };
    const unescaped = (all: string, code: string): string =>
      code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? all);
    const inner = text.slice(1, -1);
    return { name: text.startsWith('`') ? inner : inner.replace(/\\(u[\da-f]{4}|.)/gi, unescaped), from, to };
  }

  #of(node: SyntaxNode | null): string {
    return node ? this.#text.slice(node.from, node.to) : '';
  }
}
