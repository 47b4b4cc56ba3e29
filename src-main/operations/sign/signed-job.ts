// Signs what another operation leaves. The operation itself knows nothing of it.

import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { exists } from '../../archive/disk.ts';
import { CambiumError } from '../../common/errors.ts';
import { toJson } from '../../common/json.ts';
import type { Plan, Receipt } from '../../contract/reports.ts';
import { SigningKey } from '../../provenance/signing-key.ts';
import type { Job } from '../support/job.ts';
import { type Untimed, warning } from '../support/reporting.ts';
import { signArchive, signExport } from './extend.ts';
import { type Input, surveyInputs } from './inputs.ts';
import { inputNotes, keyNotes, signedWith } from './warnings.ts';

const PATH_FIELDS = new Set(['file', 'files', 'inputs', 'output', 'into', 'cold', 'prefer']);
const UNSTATED_FIELDS = new Set(['sign', 'expect', 'force']);

export const withSigning = <Own extends Plan>(plan: Own): Own => ({
  ...plan,
  notes: [...plan.notes, ...keyNotes()],
  command: `${plan.command} --sign`,
});

export async function runSigned<Own extends Untimed<Receipt>>(
  request: object,
  { reads, changes }: { reads: readonly string[]; changes: readonly string[] },
  job: Job,
  run: () => Own | Promise<Own>,
): Promise<Own> {
  const key = SigningKey.obtain();
  const { output, cold, dataset } = request as { output?: string; cold?: string; dataset?: boolean };
  // A dataset is added to, so what it holds already is an input too.
  const read = new Set([
    ...reads,
    ...changes.filter((file) => file !== output),
    ...(dataset && output ? [output] : []),
  ]);
  const surveyed = await surveyInputs([...read].filter(exists), job);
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
  const receipt = { ...done, notes: [...done.notes, ...inputNotes(inputs)], command: `${done.command} --sign` };
  try {
    if (isExport && output !== undefined) await signExport(output, job, () => ({ ...step, inputs }));
    for (const file of changes.filter(exists))
      await signArchive(file, job, () => ({ ...step, inputs: inputsOf(file) }));
    return { ...receipt, checks: [...done.checks, signedWith(key)] };
  } catch (error) {
    if (!(error instanceof CambiumError)) throw error;
    const note = warning('not-signed', 'The job is done, but its result is not signed.', error.message);
    return { ...receipt, outcome: 'incomplete', notes: [...receipt.notes, note] };
  }
}

/** A receipt changes hands, so it names files without their folders. */
function parametersOf(request: object): Record<string, unknown> {
  const nameOf = (path: unknown): unknown => (Array.isArray(path) ? path.map(nameOf) : basename(resolve(String(path))));
  const stated = Object.entries(request).filter(([field, value]) => value !== undefined && !UNSTATED_FIELDS.has(field));
  const members = stated.map(
    ([field, value]: [string, unknown]) => [field, PATH_FIELDS.has(field) ? nameOf(value) : value] as const,
  );
  return JSON.parse(toJson(Object.fromEntries(members))) as Record<string, unknown>;
}
