// The operations that a chain of receipts tells of.

import { ascending, getOrAdd } from '../common/collections.ts';
import type { LineageStep } from '../contract/provenance.ts';
import { timeOf } from './forms.ts';
import type { Store, Version } from './store.ts';
import type { SignerOf } from './trust.ts';

export interface Headed {
  store: Store;
  /** Its newest result. */
  head: Version<'result'> | undefined;
}

export const requestOf = (store: Store, result: Version): Version<'request'> | undefined =>
  store.inputsOf(result).find((input) => input.fn === 'request');

/** Newest first. */
export function stepsOf(chains: readonly Headed[], signerOf: SignerOf): LineageStep[] {
  const steps = new Map<string, LineageStep>();
  for (const { store, head } of chains) {
    const chain = new Set(head ? store.chainOf(head) : []);
    const joined = (ids: string[], results: Version[]): string[] => [
      ...new Set([...ids, ...results.flatMap((each) => (chain.has(each) ? (requestOf(store, each)?.id ?? []) : []))]),
    ];
    for (const result of chain) {
      const request = requestOf(store, result);
      if (!request) continue;
      const { id, receipt, fingerprint, content } = request;
      const { operation, summary, parameters } = content;
      const step = getOrAdd(steps, id, () => ({
        ...{ id, operation, summary, parameters, time: timeOf(receipt.tx), signer: signerOf(fingerprint) },
        inputs: content.inputs.map(({ file, source, state }) => ({ file, source, state })),
        parents: [],
        dependents: [],
      }));
      step.parents = joined(step.parents, store.inputsOf(result));
      step.dependents = joined(step.dependents, store.dependentsOf(result));
    }
  }
  return [...steps.values()].sort((a, b) => ascending(b.time, a.time));
}

const NUMBERS = ['two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine'];
const DERIVATIONS = new Map([
  ['export', 'exported from'],
  ['trim', 'a trim of'],
  ['copy', 'a copy of'],
  ['recover', 'a recovery of'],
]);
const MOST_DERIVATIONS = 4;

/** Changes in place are passed over, and so is whatever lies behind a combine. */
export function lineageOf(steps: readonly LineageStep[]): string | null {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const several = (count: number, noun: string): string => `${NUMBERS[count - 2] ?? count} ${noun}`;
  const derivations: string[] = [];
  const ends = steps.filter(({ dependents }) => dependents.length === 0).length;
  if (ends > 1) return several(ends, 'recordings that were signed apart');
  let origin = 'a recording';
  for (let step = steps[0]; step; step = byId.get(step.parents[0] ?? '')) {
    const { operation, parameters, id } = step;
    byId.delete(id);
    if (operation === 'export' && step.parents.some((parent) => byId.get(parent)?.operation === 'export'))
      return 'a dataset of several exports';
    derivations.push(...[DERIVATIONS.get(operation) ?? []].flat());
    const files = Array.isArray(parameters.files) ? parameters.files.length : 1;
    if (operation === 'import' && parameters.into === undefined) origin = 'an import';
    if (operation === 'combine' && files > 1) origin = several(files, 'combined recordings');
    if (operation === 'export' && files > 1) origin = several(files, 'recordings');
    if (origin !== 'a recording') break;
  }
  const told = derivations.length > MOST_DERIVATIONS ? [...derivations.slice(0, MOST_DERIVATIONS), '…'] : derivations;
  return steps.length > 0 ? [...told, origin].join(' ') : null;
}
