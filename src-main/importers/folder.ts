// The files of a folder that an import takes. Those that it passes over are named in a note.

import { readdirSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { isClutter } from '../archive/disk.ts';
import { explaining } from '../archive/failures.ts';
import { byName } from '../common/collections.ts';
import { clauseOf, isKind } from '../common/errors.ts';
import { counted, listed } from '../common/words.ts';
import { type Kind, kindOf } from './formats.ts';
import { badInput, type Importing } from './importing.ts';
import type { TableFile } from './table/source.ts';

export interface Found extends Omit<TableFile, 'kind'> {
  kind: Exclude<Kind, 'folder' | 'archive'>;
}

/** What other tools keep beside their data. */
const NOT_DATA = /^_|^(readme|licen[cs]e)(\.txt)?$|\.md$|^((manifest|receipts)\.json|columns\.parquet)$/i;
const BY_PRODUCTS = /^_success$|-(wal|shm|journal|lock)$/i;

export function filesIn(operand: string, output: string | undefined, importing: Importing): Found[] {
  const [skipped, passed]: [string[], string[]] = [[], []];
  const walk = (folder: string): Found[] =>
    explaining(folder, () => readdirSync(folder, { withFileTypes: true }))
      .sort((a, b) => byName(a.name, b.name))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (isClutter(entry.name) || BY_PRODUCTS.test(entry.name) || resolve(path) === resolve(output ?? '')) return [];
        if (NOT_DATA.test(entry.name)) {
          passed.push(relative(operand, path));
          return [];
        }
        importing.step('Looking for files', 0);
        try {
          const kind = kindOf(path);
          // A link to a folder may lead in a circle.
          if (kind === 'folder' && entry.isDirectory()) return walk(path);
          if (kind !== 'folder' && kind !== 'archive') return { path, kind, operand };
          skipped.push(`${relative(operand, path)} is ${kind === 'archive' ? 'an archive' : 'a link to a folder'}`);
        } catch (error) {
          if (!isKind(error, 'bad-input')) throw error;
          skipped.push(clauseOf(error));
        }
        return [];
      });
  const found = walk(operand);
  if (found.length === 0)
    throw badInput(resolve(operand), `holds nothing to import${skipped.length > 0 ? `: ${listed(skipped)}` : ''}`);
  if (passed.length > 0)
    importing.note(
      'info',
      'files-passed',
      `${listed(passed)} in ${basename(resolve(operand))} ${passed.length > 1 ? 'are' : 'is'} not taken for data.`,
      'Name a file itself to import it.',
    );
  if (skipped.length > 0) {
    const title = `${counted(skipped.length, 'file')} in ${basename(resolve(operand))} cannot be imported.`;
    importing.note('warning', 'files-skipped', title, `${skipped.join('; ')}.`);
  }
  return found;
}
