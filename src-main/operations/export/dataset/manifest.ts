// A dataset's manifest, which is also how a later run knows what is there.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { explaining } from '../../../archive/failures.ts';
import { CambiumError } from '../../../common/errors.ts';
import { parseJson } from '../../../common/json.ts';
import { MANIFEST } from '../../../contract/exports.ts';

const LAYOUT = 'cambium-dataset/1';

/** A manifest may have been changed, so only paths of the layout's shape are believed. */
const pathLike = (folders: string): z.ZodString =>
  z.string().regex(new RegExp(String.raw`^${folders}/part-\d+\.parquet$`));
const SOURCE_FOLDER = 'source=[0-9a-f-]{36}';

const column = z.object({
  name: z.string(),
  /** Equal for columns that hold the same thing in the same type. */
  identity: z.string(),
  originalName: z.string(),
  type: z.string(),
  metadata: z.record(z.string(), z.string()),
});

const schema = z.object({
  layout: z.literal(LAYOUT),
  complete: z.boolean(),
  /** The `--column` patterns that every run must share. */
  columnPatterns: z.array(z.string()),
  files: z.array(
    z.object({
      path: pathLike(String.raw`tables/\w+/${SOURCE_FOLDER}/day=[\d-]+`),
      source: z.string(),
      stream: z.string(),
      sourceName: z.string(),
      table: z.string(),
      rows: z.int(),
      columns: z.int(),
      first: z.coerce.bigint(),
      last: z.coerce.bigint(),
    }),
  ),
  callerStore: z.array(
    z.object({ path: pathLike(`caller_store/${SOURCE_FOLDER}`), source: z.string(), rows: z.int() }),
  ),
  tables: z.array(z.object({ name: z.string().regex(/^\w+$/), stream: z.string(), columns: z.array(column) })),
  sources: z.array(z.looseObject({ uuid: z.string(), last: z.coerce.bigint() })),
  /** Digests of the segments that are known to agree with the files, and that a later run need not decode. */
  segments: z.array(z.object({ source: z.string(), stream: z.string(), digests: z.string() })).default([]),
  lacking: z.array(z.object({ source: z.string(), stream: z.string().nullable(), detail: z.string() })),
});

export type Manifest = z.infer<typeof schema>;
export type ColumnEntry = z.infer<typeof column>;

/** Files that someone has since deleted are left out, and so are tables that have none. */
export function readManifest(folder: string, columnPatterns: string[]): Manifest {
  const path = join(folder, MANIFEST);
  if (!existsSync(path))
    return {
      layout: LAYOUT,
      complete: true,
      columnPatterns,
      files: [],
      callerStore: [],
      tables: [],
      sources: [],
      segments: [],
      lacking: [],
    };
  const manifest = schema.safeParse(parseJson(explaining(path, () => readFileSync(path, 'utf8')))).data;
  if (!manifest)
    throw new CambiumError('conflict', `${folder} has a ${MANIFEST} that is not a dataset's. Choose another folder.`);
  if (manifest.columnPatterns.toSorted().join('\0') !== columnPatterns.toSorted().join('\0')) {
    const had =
      manifest.columnPatterns.length > 0 ? `the columns ${manifest.columnPatterns.join(', ')}` : 'every column';
    throw new CambiumError(
      'conflict',
      `The dataset in ${folder} was made with ${had}. Select the same, or choose another folder.`,
    );
  }
  const isThere = (file: { path: string }): boolean => existsSync(join(folder, file.path));
  const files = manifest.files.filter(isThere);
  const filled = new Set(files.map(({ table }) => table));
  return {
    ...manifest,
    files,
    // Another copy may take the place of a file that is gone.
    segments: files.length === manifest.files.length ? manifest.segments : [],
    callerStore: manifest.callerStore.filter(isThere),
    tables: manifest.tables.filter(({ name }) => filled.has(name)),
  };
}

/** How many values an entry of `lacking` says that exported rows are without. */
export const valuesLacking = ({ detail }: Manifest['lacking'][number]): number =>
  Number(/^([\d,]+) values? that/.exec(detail)?.[1]?.replaceAll(',', '') ?? 0);
