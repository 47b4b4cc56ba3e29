// Lets a folder stand for its archives wherever a call takes several files.

import { globSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { identityOf, isFolder } from '../archive/disk.ts';
import { system } from '../archive/system.ts';
import { byUtf8 } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { hint } from '../common/hints.ts';

/** `outputs` may lie in such a folder, and are not inputs. */
export async function withFoldersOpened(
  files: readonly string[],
  outputs: readonly (string | undefined)[],
  list: (listing: { path: string; recursive?: true }) => Promise<string[] | null>,
): Promise<string[]> {
  const written = new Set(outputs.flatMap((output) => (output && identityOf(resolve(output))) ?? []));
  const isInput = (file: string): boolean => !written.has(identityOf(file) ?? '');
  const opened: string[] = [];
  for (const file of files.flatMap((each) => expanded(each, isInput))) {
    const archives = isFolder(file) ? (await list({ path: file }))?.filter(isInput) : [file];
    if (!archives?.length) throw holdsNone(file, (await list({ path: file, recursive: true }))?.some(isInput));
    opened.push(...archives);
  }
  return opened;
}

function holdsNone(folder: string, hasDeeper = false): CambiumError {
  const advice = hasDeeper ? ` Its subfolders do, and can be included${hint({ field: 'recursive' })}.` : '';
  return new CambiumError('not-an-archive', `${folder} is a folder that holds no archive.${advice}`);
}

/** Where the shell leaves wildcards to the program, no file's name has one. */
function expanded(operand: string, isInput: (file: string) => boolean): string[] {
  const [folder, pattern] = [dirname(operand), basename(operand)];
  if (system.expandsWildcards || !/[*?]/.test(pattern)) return [operand];
  const files = globSync(pattern, { cwd: folder })
    .sort(byUtf8)
    .map((name) => join(folder, name))
    .filter(isInput);
  if (files.length === 0) throw new CambiumError('not-found', `No file matches ${operand}.`);
  return files;
}
