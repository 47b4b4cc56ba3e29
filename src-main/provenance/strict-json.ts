// Reads JSON as strictly as Datumesh does.

import { parse, type ValueNode } from '@humanwhocodes/momoa';
import type { z } from 'zod';
import { LIMITS } from '../contract/limits.ts';
import { demand, Refusal } from './forms.ts';

const DEEPEST = 64;

export function parseAs<Shape>(schema: z.ZodType<Shape>, text: string): Shape {
  demand(Buffer.byteLength(text) <= LIMITS.receiptBytes, 'E_CANON_LIMIT');
  let parsed: [unknown, ValueNode];
  try {
    parsed = [JSON.parse(text), parse(text).body];
  } catch {
    throw new Refusal('E_PARSE_JSON');
  }
  const isPlain = checkStrictness(parsed[1], 1);
  demand(isPlain && schema.safeParse(parsed[0]).success, 'E_SCHEMA');
  // What was signed is the value itself, not a schema's copy of it.
  return parsed[0] as Shape;
}

/** Refuses what `JSON.parse` lets pass. Returns whether it is free of numbers, nulls and `__proto__`, which schemas overlook. */
function checkStrictness(node: ValueNode, depth: number): boolean {
  if (node.type === 'String') demand(node.value.isWellFormed(), 'E_PARSE_JSON');
  if (node.type !== 'Array' && node.type !== 'Object') return node.type === 'String' || node.type === 'Boolean';
  demand(depth <= DEEPEST, 'E_PARSE_JSON');
  const names =
    node.type === 'Object' ? node.members.map(({ name }) => (name.type === 'String' ? name.value : name.name)) : [];
  demand(
    names.every((name) => name.isWellFormed()),
    'E_PARSE_JSON',
  );
  demand(new Set(names).size === names.length, 'E_PARSE_DUPLICATE_KEY');
  const children = (node.type === 'Object' ? node.members : node.elements).map(({ value }) =>
    checkStrictness(value, depth + 1),
  );
  return children.every(Boolean) && !names.includes('__proto__');
}
