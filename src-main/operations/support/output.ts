// Rules for anything that a job creates.

import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { exists, folderObstacle, freeBytes, identityOf, isFolder, remove, temporaryIn } from '../../archive/disk.ts';
import { inUseMessage } from '../../archive/failures.ts';
import { occupantOf, publishFile } from '../../archive/publish-file.ts';
import { isOpenElsewhere, SIDECAR_SUFFIXES, walBytes } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { formatSize } from '../../common/words.ts';
import type { Job } from './job.ts';
import { refuseIfStale, tokenOf } from './plan-token.ts';

export interface Output {
  output: string;
  force?: boolean;
  /** What had the name when the job began. Nothing else is replaced. */
  occupant: string;
}

export interface Destination extends Output {
  inputs: readonly Pick<Snapshot, 'path' | 'confirm'>[];
}

export const outputToken = ({ occupant }: Output): string => tokenOf([], occupant);

/** Call it before any other work. `marker` is the file that stands for the output, if that is a folder. */
export function outputOf(
  { output, force, expect }: { output: string; force?: boolean; expect?: string },
  marker = output,
): Output {
  const found = { output, force, occupant: occupantOf(marker) };
  refuseIfStale(outputToken(found), expect);
  return found;
}

export function publishOutput(temporary: string, target: Destination, job: Job): void {
  lastLook(target, job);
  publishFile(temporary, resolve(target.output), target.occupant, () => (job.aftermath = 'changed'));
}

/** For an output that is one file, which `write` makes under the temporary name that it is given. */
export async function publishWritten<Result>(
  target: Destination,
  job: Job,
  write: (temporary: string) => Result | Promise<Result>,
): Promise<Result> {
  refuse(fileObstacle(target));
  const temporary = temporaryIn(dirname(resolve(target.output)));
  try {
    const result = await write(temporary);
    publishOutput(temporary, target, job);
    return result;
  } finally {
    remove(temporary);
  }
}

/** The last moment before publishing at which a job can be cancelled, or find that what it read has changed. */
export function lastLook({ inputs }: Pick<Destination, 'inputs'>, job: Job): void {
  job.step('Saving');
  for (const input of inputs) input.confirm('last');
}

export const spaceIn = (folder: string): number => (isFolder(folder) ? freeBytes(folder) : 0);

export function spaceObstacle(folder: string, needed: number): CambiumError | undefined {
  const available = spaceIn(folder);
  if (needed <= available) return undefined;
  const figures = `about ${formatSize(needed)} is needed, and ${formatSize(available)} is free`;
  return new CambiumError('disk-full', `The disk that holds ${folder} is too full: ${figures}.`);
}

/**
 * An input's companion files are part of it, whether or not they exist right now. Files are compared, never names,
 * since a disk may ignore letter case.
 */
export function inputObstacle({ output, inputs }: Pick<Destination, 'output' | 'inputs'>): CambiumError | undefined {
  const owners = SIDECAR_SUFFIXES.filter((suffix) => output.toLowerCase().endsWith(suffix)).map((suffix) =>
    output.slice(0, -suffix.length),
  );
  const endangered = new Set([output, ...owners].flatMap((path) => identityOf(path) ?? []));
  const input = inputs.find(({ path }) =>
    ['', ...SIDECAR_SUFFIXES].some((suffix) => endangered.has(identityOf(path + suffix) ?? '')),
  );
  if (input === undefined) return undefined;
  return new CambiumError(
    'output-is-input',
    `The output ${output} would overwrite the input ${basename(input.path)}. Choose another name.`,
  );
}

/** For an output that is one file. */
export const fileObstacle = (target: Destination): CambiumError | undefined =>
  folderObstacle(dirname(resolve(target.output))) ?? inputObstacle(target) ?? occupantObstacle(target);

function occupantObstacle({ output: path, force }: Destination): CambiumError | undefined {
  if (isFolder(path) || /[\\/]$/.test(path)) return new CambiumError('usage', `${path} is a folder. Name a file.`);
  if (!exists(path)) {
    return force || walBytes(path) === 0 ? undefined : outputExists(`${path}-wal holds rows of an earlier archive`);
  }
  if (!force) return outputExists(`${path} already exists`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() === false) return new CambiumError('usage', `${path} is a pipe or a device. Name a file.`);
  return stats && isOpenElsewhere(path) ? new CambiumError('in-use', inUseMessage(basename(path))) : undefined;
}

export function outputExists(what: string): CambiumError {
  return new CambiumError('output-exists', `${what}. Choose another name, or replace it${hint({ field: 'force' })}.`);
}
