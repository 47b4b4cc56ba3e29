// The dataset's two files about itself, as they are after a run.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { field, utf8 } from '@uwdata/flechette';
import { toJson } from '../../../common/json.ts';
import { spanOf } from '../../../common/span.ts';
import { formatSpan } from '../../../common/time-format.ts';
import { counted } from '../../../common/words.ts';
import { describeHole } from '../../../contract/holes.ts';
import { MANIFEST } from '../../../contract/exports.ts';
import { tableOf } from '../../../parquet/columns.ts';
import { holesOf, sourceEntry } from '../report.ts';
import { writeFile } from '../write.ts';
import { type Manifest, valuesLacking } from './manifest.ts';
import { TIME_FIELDS } from './schemas.ts';
import type { DatasetSurvey } from './survey.ts';

export function writeRecords(
  folder: string,
  survey: DatasetSurvey,
  current: Manifest,
  added: Pick<Manifest, 'files' | 'callerStore' | 'tables' | 'segments'>,
): void {
  const tables = [...current.tables, ...added.tables].map(
    ({ name, stream, columns }) => [name, { name, stream, columns }] as const,
  );
  const widths = new Map(tables.map(([name, { columns }]) => [name, TIME_FIELDS.length + columns.length]));
  const lacking = lackingAfter(survey, current);
  const manifest: Manifest = {
    ...current,
    complete: lacking.length === 0,
    files: [...current.files, ...added.files].map((file) => ({
      ...file,
      columns: widths.get(file.table) ?? file.columns,
    })),
    callerStore: [...current.callerStore, ...added.callerStore],
    tables: [...new Map(tables).values()],
    sources: sourcesAfter(survey, current),
    segments: unitedSegments([...current.segments, ...added.segments]),
    lacking,
  };
  writeColumns(join(folder, 'columns.parquet'), manifest);
  writeFileSync(join(folder, MANIFEST), `${toJson(manifest)}\n`, { flush: true });
}

function unitedSegments(all: Manifest['segments']): Manifest['segments'] {
  return Array.from(Map.groupBy(all, ({ source, stream }) => `${source} ${stream}`).values(), (entries) =>
    entries.reduce((a, b) => ({ ...a, digests: [...new Set(`${a.digests} ${b.digests}`.match(/\S+/g))].join(' ') })),
  );
}

/** Of the copies of a source, the one that reaches furthest describes it. */
function sourcesAfter({ owners, uuidOf }: DatasetSurvey, current: Manifest): Manifest['sources'] {
  const sources = new Map(current.sources.map((source) => [source.uuid, source]));
  for (const source of owners.keys()) {
    const [uuid, last] = [uuidOf(source), spanOf(source.streams)?.last ?? 0n];
    if (last >= (sources.get(uuid)?.last ?? last)) sources.set(uuid, { ...sourceEntry(source), uuid, last });
  }
  return [...sources.values()];
}

/** What an earlier run could not read stays listed until one reads that stream whole again. A row is never exported twice, so one that lacks a value stays so. */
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
        ...leftOut.map((rows) => `${counted(rows.rows, 'row')}, ${formatSpan(rows)} UTC: ${rows.detail}`),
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
  const earlier = lacking.filter(
    (entry) => valuesLacking(entry) > 0 || !reread.has(toJson([entry.source, entry.stream])),
  );
  const all = [...earlier, ...found];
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
