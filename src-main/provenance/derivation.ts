// Whether a receipt fits its function's descriptor, and its direct inputs.

import { z } from 'zod';
import { canonical, demand, refusingAs, sha256 } from './forms.ts';
import { argumentOf, type Cell, cellSchema, isSortedSet, type Receipt } from './receipt.ts';
import { parseAs } from './strict-json.ts';

const text = z.string();

export const descriptorSchema = z.looseObject({
  inputs: z.array(text),
  signature: z.looseObject({ args: z.record(text, z.looseObject({ type: text, valid: z.boolean() })), returns: text }),
});
export type Descriptor = z.infer<typeof descriptorSchema>;

/** A slice is a pattern of cells, or a stretch of one cell's versions. */
const manifestSchema = z.strictObject({
  members: z.array(text),
  slice: z.union([cellSchema, z.strictObject({ cell: cellSchema, from: text, to: text })]),
});
type Slice = z.infer<typeof manifestSchema>['slice'];

interface Inputs {
  /** One that is authentic, and has this hash. It may refuse. */
  receipt: (hash: string) => Receipt | undefined;
  manifest?: (entry: string) => string | undefined;
}

export function checkDerivation(receipt: Receipt, descriptor: Descriptor, inputs: Inputs): void {
  const { cell } = receipt;
  const { args, returns } = descriptor.signature;
  demand(sha256(canonical(descriptor)) === cell.fn_hash, 'E_FN_HASH_MISMATCH');
  demand(
    Object.keys(cell.args).every((name) => Object.hasOwn(args, name)),
    'E_ARG_UNKNOWN',
  );
  for (const [name, { type, valid }] of Object.entries(args)) {
    const argument = argumentOf(cell, name);
    demand(argument, 'E_ARG_MISSING');
    demand(argument.type === type, 'E_ARG_TYPE');
    demand(valid === Object.hasOwn(receipt.valid, name), 'E_VALID_MISMATCH');
  }
  demand(receipt.type === returns, 'E_RETURN_TYPE');

  const requireDeclared = ({ ns, fn }: Cell): void =>
    demand(descriptor.inputs.includes(`${ns}/${fn}`), 'E_INPUT_UNDECLARED');
  const receiptOf = (hash: string): Receipt => {
    const input = inputs.receipt(hash);
    demand(input, 'E_INPUT_UNAVAILABLE');
    return input;
  };
  const used = receipt.inputs.flatMap((entry) => {
    if (!entry.startsWith('slice:')) {
      const input = receiptOf(entry);
      requireDeclared(input.cell);
      return input;
    }
    const { slice, members } = manifestOf(entry, inputs.manifest?.(entry));
    requireDeclared('cell' in slice ? slice.cell : slice);
    const found = members.map(receiptOf);
    demand(
      found.every((member) => isIn(slice, member)),
      'E_SLICE_MEMBER',
    );
    return found;
  });
  const latest =
    used
      .map(({ tx }) => tx)
      .sort()
      .at(-1) ?? receipt.tx;
  demand(latest === receipt.tx && used.every(({ asof }) => asof <= receipt.asof), 'E_TIME_ORDER');
}

function manifestOf(entry: string, json: string | undefined): z.infer<typeof manifestSchema> {
  demand(json !== undefined, 'E_INPUT_UNAVAILABLE');
  const { slice, members } = refusingAs('E_INPUT_INVALID', () => parseAs(manifestSchema, json));
  demand(isSortedSet(members), 'E_INPUT_INVALID');
  demand(entry === `slice:${sha256(canonical(slice))}:${sha256(canonical(members))}`, 'E_INPUT_UNAVAILABLE');
  return { slice, members };
}

function isIn(slice: Slice, { cell, tx }: Receipt): boolean {
  if ('cell' in slice) return canonical(slice.cell) === canonical(cell) && slice.from <= tx && tx <= slice.to;
  const fits = ([name, pattern]: [string, Cell['args'][string]]): boolean => {
    const argument = argumentOf(cell, name);
    if (!argument || pattern === '*') return argument !== undefined;
    const ordered = (value: string | boolean): number | string =>
      pattern.type === 'number' ? Number(value) : String(value);
    const [from, to] = 'value' in pattern ? [pattern.value, pattern.value] : [pattern.from, pattern.to];
    return (
      pattern.type === argument.type &&
      ordered(from) <= ordered(argument.value) &&
      ordered(argument.value) <= ordered(to)
    );
  };
  return (
    canonical({ ...slice, args: {} }) === canonical({ ...cell, args: {} }) && Object.entries(slice.args).every(fits)
  );
}
