// Signs what another operation leaves. The operation itself knows nothing of it.

import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { exists } from '../../archive/disk.ts';
import { CambiumError, hintedMessage, refuse } from '../../common/errors.ts';
import { toJson } from '../../common/json.ts';
import type { Plan, Receipt } from '../../contract/operations.ts';
import type { Locks } from '../../contract/operations/declaration.ts';
import type { Draft } from '../../contract/reports.ts';
import { SigningKey } from '../../provenance/signing-key.ts';
import type { Job } from '../support/job.ts';
import { asBlocked, warning } from '../support/reporting.ts';
import { signArchive, signExport } from './extend.ts';
import { type Input, inputsOfArchive, refuseIfChangedSince, signedAmong, surveyInputs } from './inputs.ts';
import { inputNotes, keyNotes, obstacleToSigning, signedWith } from './warnings.ts';

const PATH_FIELDS = new Set(['file', 'files', 'inputs', 'output', 'into', 'cold', 'prefer']);
/** A document's body is in the result's listing. */
const UNSTATED_FIELDS = new Set(['sign', 'acceptChanges', 'expect', 'force', 'body']);

export interface SignedRequest {
  output?: string;
  cold?: string;
  dataset?: boolean;
  acceptChanges?: boolean;
}

/** A dataset is added to, so what it holds already is an input too. */
function inputsNamedBy({ output, dataset }: SignedRequest, { reads, changes }: Locks): string[] {
  const named = [...reads, ...changes.filter((file) => file !== output), ...(dataset && output ? [output] : [])];
  return [...new Set(named)].filter(exists);
}

export async function withSigning<Own extends Draft<Plan>>(
  plan: Own,
  request: SignedRequest,
  locks: Locks,
  job: Job,
): Promise<Own> {
  const inputs = await surveyInputs(await signedAmong(inputsNamedBy(request, locks)), job);
  return {
    ...plan,
    notes: [...plan.notes, ...inputNotes(inputs), ...keyNotes()],
    blocked: plan.blocked ?? asBlocked(obstacleToSigning(inputs, request)),
  };
}

export async function runSigned<Own extends Draft<Receipt>>(
  request: SignedRequest,
  locks: Locks,
  job: Job,
  run: () => Own | Promise<Own>,
): Promise<Own> {
  const key = SigningKey.obtain();
  const [{ output, cold }, { changes }] = [request, locks];
  const surveyed = await surveyInputs(inputsNamedBy(request, locks), job);
  refuse(obstacleToSigning(surveyed, request));
  refuseIfChangedSince(surveyed.filter(({ path }) => changes.includes(path)));
  const done = await run();

  const isExport = done.operation === 'export';
  const exported = new Set(done.streams.map(({ source }) => source));
  const inputs = surveyed.filter(({ uuid }) => !isExport || uuid === undefined || exported.has(uuid));
  const step = {
    id: randomUUID(),
    key,
    operation: done.operation,
    summary: done.headline,
    parameters: parametersOf(request),
  };
  // Archives that one job changes side by side have nothing to do with each other.
  const inputsOf = (file: string): Input[] =>
    inputs.filter(({ path }) => path === file || file === cold || path === cold || !changes.includes(path));
  const receipt = { ...done, notes: [...done.notes, ...inputNotes(inputs)] };
  // A file that had to be salvaged could not be checked, but what was saved of it can.
  const wasSalvaged = done.operation === 'recover' && inputs.every(({ revision }) => revision === undefined);
  try {
    if (isExport && output !== undefined) await signExport(output, job, () => ({ ...step, inputs }));
    for (const file of changes.filter(exists))
      await signArchive(file, job, (now) => {
        const own = wasSalvaged ? inputsOfArchive(inputs[0]?.path ?? file, now) : inputsOf(file);
        refuse(obstacleToSigning(own, request));
        return { ...step, inputs: own };
      });
    return { ...receipt, checks: [...done.checks, signedWith(key)] };
  } catch (error) {
    if (!(error instanceof CambiumError)) throw error;
    const note = warning('not-signed', 'The job is done, but its result is not signed.', hintedMessage(error));
    return { ...receipt, outcome: 'incomplete', notes: [...receipt.notes, note] };
  }
}

/** A receipt changes hands, so it names files without their folders. */
function parametersOf(request: object): Record<string, unknown> {
  const stated = Object.entries(request).filter(([field]) => !UNSTATED_FIELDS.has(field));
  const paths = new Set(stated.flatMap(([field, value]: [string, unknown]) => (PATH_FIELDS.has(field) ? value : [])));
  // Other fields, such as the labels of a combine, may refer to an input by its path.
  const withoutFolder = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && paths.has(value) ? basename(resolve(value)) : value;
  return JSON.parse(toJson(Object.fromEntries(stated)), withoutFolder) as Record<string, unknown>;
}
