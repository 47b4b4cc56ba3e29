// Changes what an expression is grouped by, and leaves the rest of its text as it was typed.

import type { SyntaxNode } from '@lezer/common';
import { AGGREGATIONS, OF_HISTOGRAMS, partsOf, spellBy } from './expression.ts';
import { parseExpression } from './parse.ts';
import { parser } from './promql.grammar';

const GROUPED: readonly string[] = [...AGGREGATIONS, ...OF_HISTOGRAMS];

/** With a line for each value of these labels. What was not yet added up is summed if it is a rate, and else averaged. */
export function regrouped(text: string, labels: readonly string[]): string {
  const nameOf = (call: SyntaxNode): string => /^\w*/.exec(text.slice(call.from))?.[0].toLowerCase() ?? '';
  const calls: SyntaxNode[] = [];
  parser.parse(text).iterate({
    enter({ node }) {
      const isGrouped = node.name === 'Call' && GROUPED.includes(nameOf(node));
      if (isGrouped) calls.push(node);
      return !isGrouped;
    },
  });
  if (calls.length === 0) {
    const isRate = partsOf(parseExpression(text)).some((part) => 'name' in part && /rate|increase/.test(part.name));
    return `${isRate ? 'sum' : 'avg'}${spellBy(labels)}(${text.trim()})`;
  }
  return calls.reduceRight((edited, call) => {
    const { from, to } = call.getChild('Arguments') ?? call;
    return edited.slice(0, call.from) + nameOf(call) + spellBy(labels) + text.slice(from, to) + edited.slice(call.to);
  }, text);
}
