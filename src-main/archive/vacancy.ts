// Whether a writer may create an archive under a name.

import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CambiumError } from '../common/errors.ts';
import { exists, folderObstacle } from './disk.ts';
import { explaining } from './failures.ts';
import { walBytes } from './sidecars.ts';

/** An empty file, as `mktemp` leaves, holds nothing to lose. */
export function isVacant(file: string): boolean {
  const stats = explaining(file, () => statSync(file, { throwIfNoEntry: false }));
  return stats ? stats.isFile() && stats.size === 0 : !exists(file);
}

export function obstacleToCreating(file: string): CambiumError | undefined {
  const taken = (cause: string): CambiumError => new CambiumError('output-exists', `${cause}. Choose another name.`);
  if (/[\\/]$/.test(file)) return new CambiumError('usage', `${file} is a folder. Name a file.`);
  if (!isVacant(file)) return taken(`${file} already exists`);
  if (walBytes(file) > 0) return taken(`${file}-wal holds rows of an earlier archive`);
  return folderObstacle(dirname(resolve(file)));
}
