// Gathers a run's change to a dataset as it is now, which another host may have added to meanwhile.

import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { field, utf8 } from '@uwdata/flechette';
import { RawFile } from '../../../archive/pages/raw-file.ts';
import { CambiumError } from '../../../common/errors.ts';
import { toJson } from '../../../common/json.ts';
import { formatSpan, isoTime } from '../../../common/time-format.ts';
import { counted } from '../../../common/words.ts';
import { describeHole } from '../../../contract/holes.ts';
import type { ExportFacts } from '../../../contract/reports.ts';
import { tableOf } from '../../../parquet/columns.ts';
import { ParquetReader } from '../../../parquet/reader.ts';
import type { Job } from '../../support/job.ts';
import { MANIFEST } from '../folder.ts';
import { holesOf, sourceEntry } from '../report.ts';
import { writeFile } from '../write.ts';
import type { ColumnEntry, Manifest } from './manifest.ts';
import { Schemas, type TableSchema, TIME_FIELDS } from './schemas.ts';
import type { Staged } from './stage.ts';
import type { DatasetSurvey } from './survey.ts';

export interface Change extends Pick<ExportFacts, 'files' | 'callerStore'> {
  /** Earlier files that were given the new columns. */
  rewritten: number;
}

/** Fills `changes` with every file that is new or replaced. */
export function gatherChange(
  survey: DatasetSurvey,
  staged: Staged,
  current: Manifest,
  [folder, changes]: [string, string],
  job: Job,
): Change {
  refuseIfOvertaken(survey.manifest, current, staged);
  const schemas = new Schemas(folder, current);
  for (const { stream, offers } of survey.schemas.touched.values()) schemas.of(stream).accept(offers);
  const newPart = (partition: string): string => {
    for (let number = 0; ; number++) {
      const path = `${partition}/part-${String(number).padStart(5, '0')}.parquet`;
      if (existsSync(join(folder, path)) || existsSync(join(changes, path))) continue;
      mkdirSync(dirname(join(changes, path)), { recursive: true });
      return path;
    }
  };

  const stale = current.files.filter(({ stream }) => {
    const schema = schemas.touched.get(stream);
    return schema && schema.columns.length > schema.published;
  });
  for (const [index, { path, stream }] of stale.entries()) {
    const schema = schemas.of(stream);
    rewrite(join(folder, path), schema.columns.slice(0, schema.published), schema, join(changes, path), () =>
      job.step('Adding columns to earlier files', index / stale.length),
    );
  }

  const files = staged.parts.map(
    ({
      path: from,
      file: {
        survey: { place },
      },
      source,
      rows,
      first,
      last,
    }) => {
      const { stream, sourceName } = place;
      const [written, schema] = [survey.schemas.of(stream).columns, schemas.of(stream)];
      const path = newPart(`tables/${schema.name}/source=${source}/day=${isoTime(first).slice(0, 10)}`);
      if (toJson(written) === toJson(schema.columns)) renameSync(from, join(changes, path));
      else rewrite(from, written, schema, join(changes, path), job.heed);
      return {
        path,
        source,
        sourceName,
        stream,
        table: schema.name,
        rows,
        columns: TIME_FIELDS.length + schema.columns.length,
        first,
        last,
      };
    },
  );
  const callerStore = staged.callerStore.map(({ path: from, source, rows }) => {
    const path = newPart(`caller_store/source=${source}`);
    renameSync(from, join(changes, path));
    return { path, source, rows };
  });

  const tables = new Map(
    [...current.tables, ...schemas.touched.values()].map(({ name, stream, columns }) => [
      name,
      { name, stream, columns },
    ]),
  );
  const sources = [
    ...current.sources,
    ...[...survey.owners.keys()].map((source) => ({ ...sourceEntry(source), uuid: survey.uuidOf(source) })),
  ];
  const lacking = lackingAfter(survey, current);
  const manifest: Manifest = {
    ...current,
    complete: lacking.length === 0,
    files: [
      ...current.files,
      ...files.map(({ path, source, stream, table, rows, first, last }) => ({
        path,
        source,
        stream,
        table,
        rows,
        first,
        last,
      })),
    ],
    callerStore: [...current.callerStore, ...callerStore],
    tables: [...tables.values()],
    sources: [...new Map(sources.map((source) => [source.uuid, source])).values()],
    lacking,
  };
  mkdirSync(changes, { recursive: true });
  writeColumns(join(changes, 'columns.parquet'), manifest);
  writeFileSync(join(changes, MANIFEST), `${toJson(manifest)}\n`, { flush: true });
  return { files, callerStore, rewritten: stale.length };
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
  const tables = new ParquetReader(raw).tables().map(({ children }) => {
    step();
    const values = new Map(columns.map(({ identity }, index) => [identity, children[TIME_FIELDS.length + index]]));
    return schema.tableOf([...(children[0] as Iterable<bigint>)], values);
  });
  writeFile(to, 'parquet', tables);
}

/** What an earlier run could not read stays listed until one reads that stream whole again. */
function lackingAfter(survey: DatasetSurvey, { lacking }: Manifest): Manifest['lacking'] {
  const { surveys, owners, uuidOf, range } = survey;
  const isWhole = ({ stream }: (typeof surveys)[number]): boolean =>
    range.from <= stream.first && range.to > stream.last;
  const reread = new Set(
    surveys
      .filter(isWhole)
      .flatMap(({ source, stream }) => [stream.name, null].map((name) => toJson([uuidOf(source), name]))),
  );
  const found = [
    ...surveys.flatMap(({ source, stream, leftOut, droppedValues }) =>
      [
        ...leftOut.map((rows) => `${counted(rows.rows, 'row')}, ${formatSpan(rows)}: ${rows.detail}`),
        ...(droppedValues.length > 0
          ? [`${counted(droppedValues.length, 'value')} that the encoder has no place for`]
          : []),
      ].map((detail) => ({ source: uuidOf(source), stream: stream.name, detail })),
    ),
    ...holesOf(survey).flatMap((hole) =>
      [...owners].flatMap(([source, { file }]) =>
        file === hole.file && (hole.sourceId ?? source.id) === source.id
          ? { source: uuidOf(source), stream: hole.stream, detail: describeHole(hole, [source]) }
          : [],
      ),
    ),
  ];
  const all = [...lacking.filter(({ source, stream }) => !reread.has(toJson([source, stream]))), ...found];
  return [...new Map(all.map((entry) => [toJson(entry), entry])).values()];
}

/** Spark discards field metadata, which is where Rezolus keeps a metric's name and labels. */
function writeColumns(path: string, { tables }: Manifest): void {
  const rows = tables.flatMap(({ name: table, stream, columns }) =>
    columns.map(({ name, originalName, type, metadata }) => [
      table,
      name,
      originalName,
      JSON.stringify(metadata),
      type,
      stream,
    ]),
  );
  const names = ['table', 'column', 'original_name', 'metadata', 'type', 'stream'];
  const columns = names.map((name, index) => ({
    field: field(name, utf8(), false),
    values: rows.map((row) => row[index]),
  }));
  writeFile(path, 'parquet', rows.length > 0 ? [tableOf(columns, rows.length)] : []);
}
