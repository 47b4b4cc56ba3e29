// The expressions whose answers an export writes, by their tables' names.

import { CambiumError } from '../../common/errors.ts';
import { stringMap } from '../fields.ts';
import { option } from '../flags.ts';

export const queries = option(
  stringMap,
  '--query <name=expression>',
  'write the answer to this PromQL expression as the table NAME',
  { parse },
);

function parse(texts: string[]): Map<string, string> {
  const parsed = new Map<string, string>();
  for (const text of texts) {
    // After a brace, the sign belongs to a selector.
    const [, name, expression] = /^([^={]+)=(.+)$/s.exec(text) ?? [];
    if (name === undefined || expression === undefined)
      throw new CambiumError('usage', `Give "${text}" a name: write it as NAME=EXPRESSION.`);
    if (parsed.has(name)) throw new CambiumError('usage', `Two queries have the name ${name}.`);
    parsed.set(name, expression);
  }
  return parsed;
}
