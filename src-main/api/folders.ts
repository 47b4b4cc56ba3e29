// Lets a folder stand for its archives wherever a call takes several files.

import { resolve } from 'node:path';
import { identityOf, isFolder } from '../archive/disk.ts';
import { CambiumError } from '../common/errors.ts';

/** `outputs` may lie in such a folder, and are not inputs. */
export async function withFoldersOpened(
  files: readonly string[],
  outputs: readonly (string | undefined)[],
  list: (folder: string) => Promise<string[] | null>,
): Promise<string[]> {
  const written = new Set(outputs.flatMap((output) => (output && identityOf(resolve(output))) ?? []));
  const opened: string[] = [];
  for (const file of files) {
    const archives = isFolder(file)
      ? (await list(file))?.filter((each) => !written.has(identityOf(each) ?? ''))
      : [file];
    if (!archives?.length) throw new CambiumError('not-an-archive', `${file} is a folder that holds no archive.`);
    opened.push(...archives);
  }
  return opened;
}
