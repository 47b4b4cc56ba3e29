// Surveys an import's inputs. Each recording of Rezolus's is a source, and all the tables together are one more.

import { identityOf, isFolder } from '../archive/disk.ts';
import { archivesIn } from '../archive/folder.ts';
import { CambiumError, isKind } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { NAME_KEY } from '../queries/source-names.ts';
import type { ReadContext } from '../stream/reader.ts';
import { filesIn, type Found } from './folder.ts';
import { type Kind, kindOf } from './formats.ts';
import { badInput, emptyPreview, Importing, type IncomingSource } from './importing.ts';
import { standaloneRecording } from './rezolus/parquet.ts';
import { sqliteRecordings } from './rezolus/sqlite.ts';
import { tarRecordings } from './rezolus/tar.ts';
import { stemOf, type TableFile, tablesSource } from './table/source.ts';
import { TextFile } from './table/text.ts';

const RECORDING_READERS = {
  'rezolus-parquet': standaloneRecording,
  'rez-tar': tarRecordings,
  'rez-sqlite': sqliteRecordings,
};

export const isRecording = (kind: Kind): kind is keyof typeof RECORDING_READERS => kind in RECORDING_READERS;

/** `output` may lie in a folder that is imported, and is no input. */
export function findInputs(operands: readonly string[], output: string | undefined, importing: Importing): Found[] {
  const found = operands.flatMap((operand) => {
    const kind = kindOf(operand);
    if (kind === 'archive') throw badInput(operand, 'is already a dendro archive. Combine it instead');
    return kind === 'folder' ? filesIn(operand, output, importing) : { path: operand, kind, operand };
  });
  const [first, second] =
    Map.groupBy(found, ({ path }) => identityOf(path))
      .values()
      .find((same) => same.length > 1) ?? [];
  if (first && second) throw new CambiumError('conflict', `${second.path} is given twice. Name it once.`);
  return found;
}

export async function surveySources(inputs: readonly Found[], importing: Importing): Promise<IncomingSource[]> {
  const { time, by } = importing.choices;
  const sources: IncomingSource[] = [];
  const tables: TableFile[] = [];
  for (const { kind, ...input } of inputs) {
    if (kind === 'rezolus-parquet' && (time ?? by) !== undefined) tables.push({ ...input, kind: 'parquet' });
    else if (!isRecording(kind)) tables.push({ ...input, kind });
    else {
      importing.previews.push(emptyPreview(input.path, kind));
      for (const source of await RECORDING_READERS[kind](input.path, importing))
        sources.push(named(source, input.path));
    }
  }
  if (tables.length > 0) sources.push(await tablesSource(tables, importing));
  else if ((time ?? by) !== undefined)
    throw new CambiumError(
      'usage',
      `A .rez recording takes no time column${hint({ field: 'time' })} and is not split${hint({ field: 'by' })}.`,
    );
  return sources;
}

function named(source: IncomingSource, path: string): IncomingSource {
  const { record } = source;
  if (record.labels.size > 0) return source;
  return { ...source, record: { ...record, metadata: new Map(record.metadata).set(NAME_KEY, stemOf(path)) } };
}

/** Text counts only if it has columns, so that a stray note still gets the answer that it is no archive. */
export async function areImportable(operands: readonly string[], asking: ReadContext): Promise<boolean> {
  if (operands.some((operand) => isFolder(operand) && archivesIn(operand).length > 0)) return false;
  using importing = new Importing({}, asking);
  try {
    const [first] = findInputs(operands, undefined, importing);
    return first?.kind !== 'text' || /[{,;\t|].*[\r\n]|^\s*[{[]/.test(await new TextFile(first.path, importing).head());
  } catch (error) {
    if (isKind(error, 'bad-input')) return false;
    throw error;
  }
}
