// Rules for anything that a job creates.

import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { exists, folderObstacle, freeBytes, identityOf, isFolder } from '../../archive/disk.ts';
import { inUseMessage } from '../../archive/failures.ts';
import { isOpenElsewhere, SIDECAR_SUFFIXES, walBytes } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatSize } from '../../common/words.ts';
import type { Job } from './job.ts';

export interface Destination {
  output: string;
  force?: boolean;
  inputs: readonly Pick<Snapshot, 'path' | 'confirm'>[];
}

/** The last moment before publishing at which a job can be cancelled, or find that what it read has changed. */
export function lastLook({ inputs }: Destination, job: Job): void {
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
export function inputObstacle({ output, inputs }: Destination): CambiumError | undefined {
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

export function occupantObstacle({ output: path, force }: Destination): CambiumError | undefined {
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
  return new CambiumError('output-exists', `${what}. Choose another name, or replace it (--force).`);
}
