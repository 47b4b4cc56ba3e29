// Gathers a run's change to a dataset as it is now, which another host may have added to meanwhile.

import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder, rename } from '../../../archive/disk.ts';
import { RawFile } from '../../../archive/pages/raw-file.ts';
import { CambiumError } from '../../../common/errors.ts';
import { isoTime } from '../../../common/time-format.ts';
import { claimName } from '../../../common/words.ts';
import type { ExportFacts } from '../../../contract/exports.ts';
import { readFooter } from '../../../parquet/footer.ts';
import { ParquetReader } from '../../../parquet/reader.ts';
import type { Job } from '../../support/job.ts';
import { FileWriter } from '../write.ts';
import type { ColumnEntry, Manifest } from './manifest.ts';
import { writeRecords } from './records.ts';
import { Schemas, type TableSchema, TIME_FIELDS } from './schemas.ts';
import type { Staged } from './stage.ts';
import type { DatasetSurvey } from './survey.ts';

interface Change extends Pick<ExportFacts, 'files' | 'callerStore'> {
  /** Earlier files that were given the new columns. */
  rewritten: number;
}

/** Fills `changes` with every file that is new or replaced. */
export function gatherChange(
  survey: DatasetSurvey,
  staged: Staged & Pick<Manifest, 'segments'>,
  current: Manifest,
  [folder, changes]: [string, string],
  job: Job,
): Change {
  refuseIfOvertaken(survey.manifest, current, staged);
  const schemas = new Schemas(folder, current);
  for (const { stream, offers } of survey.schemas.touched.values()) schemas.of(stream).accept(offers);
  mkdirSync(changes);
  const newPart = partNamer(folder, changes, current);

  const stale = schemas.staleFiles();
  for (const [index, { path, stream }] of stale.entries()) {
    const schema = schemas.of(stream);
    rewrite(join(folder, path), schema.columns.slice(0, schema.published), schema, join(changes, path), () =>
      job.step('Adding columns to earlier files', index / stale.length),
    );
  }

  const files = staged.parts.map(({ path: from, file, source, rows, first, last }) => {
    const { stream, sourceName } = file.survey.place;
    const [written, schema] = [survey.schemas.of(stream).columns, schemas.of(stream)];
    const path = newPart(`tables/${schema.name}/source=${source}/day=${isoTime(first).slice(0, 10)}`);
    const isAsWritten = schema.columns.every(
      ({ name, identity }, index) => written[index]?.name === name && written[index].identity === identity,
    );
    if (isAsWritten) rename(from, join(changes, path));
    else rewrite(from, written, schema, join(changes, path), job.throwIfCancelled);
    const columns = TIME_FIELDS.length + schema.columns.length;
    return { path, source, sourceName, stream, table: schema.name, rows, columns, first, last };
  });
  const callerStore = staged.callerStore.map(({ path: from, source, rows }) => {
    const path = newPart(`caller_store/source=${source}`);
    rename(from, join(changes, path));
    return { path, source, rows };
  });

  const tables = [...schemas.touched.values()];
  writeRecords(changes, survey, current, { files, callerStore, tables, segments: staged.segments });
  return { files, callerStore, rewritten: stale.length };
}

/** Returns a function that makes room in `changes` for a partition's next file, and gives its path. */
function partNamer(folder: string, changes: string, { files, callerStore }: Manifest): (partition: string) => string {
  const taken = new Set([...files, ...callerStore].map(({ path }) => path));
  return (partition) => {
    const present = isFolder(join(folder, partition)) ? readdirSync(join(folder, partition)) : [];
    const stray = present.find((name) => name.startsWith('part-') && !taken.has(`${partition}/${name}`));
    if (stray !== undefined) {
      const cause = `${partition}/${stray} is not in the dataset's manifest, so its rows might be added twice`;
      throw new CambiumError('conflict', `${cause}. Move it away, and export again.`);
    }
    mkdirSync(join(changes, partition), { recursive: true });
    const numbered = (n: number): string => `${partition}/part-${String(n - 1).padStart(5, '0')}.parquet`;
    return claimName(numbered(1), taken, numbered);
  };
}

/** The engine starts again on this error, and then adds only what is still new. */
function refuseIfOvertaken(before: Manifest, current: Manifest, { parts, callerStore }: Staged): void {
  const known = new Set([...before.files, ...before.callerStore].map(({ path }) => path));
  const streams = new Set(parts.map(({ source, file }) => `${source} ${file.survey.stream.name}`));
  const isOvertaken =
    current.files.some(({ path, source, stream }) => !known.has(path) && streams.has(`${source} ${stream}`)) ||
    current.callerStore.some(
      ({ path, source }) => !known.has(path) && callerStore.some((own) => own.source === source),
    );
  if (isOvertaken)
    throw new CambiumError(
      'changed',
      'Another export added rows of the same source to the dataset meanwhile. Try again.',
    );
}

function rewrite(
  from: string,
  columns: readonly ColumnEntry[],
  schema: TableSchema,
  to: string,
  step: () => void,
): void {
  using raw = new RawFile(from);
  using writer = new FileWriter(to, 'parquet');
  const places = new Map(columns.map(({ identity }, index) => [identity, TIME_FIELDS.length + index]));
  const mapping = {
    fields: schema.fields,
    places: [...TIME_FIELDS.keys(), ...schema.columns.map(({ identity }) => places.get(identity))],
  };
  for (const file of new ParquetReader(raw).rowGroups()) {
    step();
    if (writer.copy({ file, footer: readFooter(file) }, mapping)) continue;
    throw new CambiumError(
      'conflict',
      `${from} is not stored as a dataset's files are. Move it away, and export again.`,
    );
  }
  writer.finish();
}
