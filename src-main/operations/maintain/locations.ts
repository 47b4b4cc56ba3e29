// Which files a run covers, and where each one's rows move to.

import { lstatSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve, sep } from 'node:path';
import { exists, isFolder } from '../../archive/disk.ts';
import { archivesIn } from '../../archive/folder.ts';
import { attempt, CambiumError } from '../../common/errors.ts';

export interface Location {
  /** Both as the user would name them. */
  folder: string;
  file: string;
  /** The real path. */
  path: string;
  cold: string | undefined;
}

/** Each archive is there once. A link, which may lead anywhere, is not, and nor is anything in the cold folder. */
export function locationsIn(folders: readonly string[], cold: string | undefined): Location[] {
  if (cold !== undefined && exists(cold) && !isFolder(cold))
    throw new CambiumError('usage', `${cold} is a file. Name a folder for the cold archives.`);
  const coldRoot = cold === undefined ? undefined : (attempt(() => realpathSync.native(cold)) ?? resolve(cold));
  const isInCold = (path: string): boolean => coldRoot !== undefined && (path + sep).startsWith(join(coldRoot, sep));
  const byIdentity = new Map<string, Location>();
  for (const folder of folders) {
    if (!isFolder(folder)) throw new CambiumError('not-found', `${folder} is not a folder.`);
    const root = realpathSync.native(folder);
    if (isInCold(root)) {
      const cause = `The cold archives cannot lie in ${cold}, which is or holds ${folder}`;
      throw new CambiumError('usage', `${cause}. Name a subfolder, or another folder.`);
    }
    const coldFolder = cold !== undefined && folders.length > 1 ? join(cold, basename(root)) : cold;
    for (const file of archivesIn(folder, { recursive: true })) {
      const within = relative(folder, file);
      const path = join(root, within);
      const stats = attempt(() => lstatSync(file, { bigint: true }));
      const identity = stats ? `${stats.dev}:${stats.ino}` : path;
      if (stats?.isSymbolicLink() || byIdentity.has(identity) || isInCold(path)) continue;
      const coldName = `${within.replace(/\.dendro$/i, '')}.cold.dendro`;
      byIdentity.set(identity, { folder, file, path, cold: coldFolder && join(coldFolder, coldName) });
    }
  }
  return [...byIdentity.values()];
}
