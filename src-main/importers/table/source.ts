// Makes one `json/1` source of all the tables among an import's inputs.

import { basename, dirname, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { getOrAdd } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { spanOf } from '../../common/span.ts';
import { listed } from '../../common/words.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import type { InputPreview } from '../../contract/imports.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import type { Importing, IncomingSource } from '../importing.ts';
import { csvFiles } from './csv.ts';
import type { Evidence } from './decimal-mark.ts';
import { openDuck } from './duck.ts';
import { eventLogs } from './event-log.ts';
import { isJsonLines, jsonLinesFile } from './json-lines.ts';
import { parquetFile } from './parquet.ts';
import { asRead, previewOf } from './preview.ts';
import { type RowFile, SAMPLE_ROWS, withConstants } from './row-file.ts';
import { type KeyedFile, Staging } from './staging.ts';
import { storeTable } from './store.ts';
import { type Surveyed, surveyTable, type TableStream } from './survey.ts';
import { TableNames } from './table-names.ts';
import { TextFile } from './text.ts';
import { columnNamed, findColumn, hasNoTime, timeColumnOf } from './time-column.ts';
import { replayLog } from './timeseries-log.ts';

export interface TableFile {
  path: string;
  kind: 'text' | 'parquet' | 'event-log' | 'timeseries-table';
  /** The file or folder that was named. */
  operand: string;
}

interface Table {
  files: KeyedFile[];
  /** Of its first file. */
  preview: InputPreview;
}

/** `by` takes this for the name of the file that a row came from. */
const FILE_COLUMN = '_file';

export const stemOf = (path: string): string => basename(resolve(path)).replace(/(?<=.)(\.[a-z]\w*)?(\.gz)?$/i, '');

export async function tablesSource(inputs: readonly TableFile[], importing: Importing): Promise<IncomingSource> {
  // DuckDB loads while the first file is looked through.
  const opening = openDuck(importing.temporaryFile()).then((duck) => importing.hold(duck));
  const tables = await tablesOf(inputs, opening, importing).finally(() => opening);
  const isNamedByEntity = ({ files }: Table): boolean =>
    importing.choices.stream === undefined && tables.size === 1 && files.every(({ by }) => by.length > 0);
  const surveyed: Surveyed[] = [];
  for (const [name, table] of tables) {
    const staging = new Staging(table.files, await opening, `rows${surveyed.length}`, importing);
    const own = await surveyTable(isNamedByEntity(table) ? '' : name, staging, importing);
    table.preview.read = await asRead(own);
    surveyed.push(own);
  }
  const streams = surveyed.flatMap((table) => table.streams);
  refuseSharedNames(streams);
  return {
    record: {
      labels: new Map(),
      metadata: new Map([['encoder', JSON_ENCODER]]),
      complete: true,
      clockAnchor: spanOf(streams)?.first ?? 0n,
    },
    name: stemOf(inputs[0]?.operand ?? ''),
    streams: streams.map(({ name, rows, first, last, bytes }) => ({ name, rows, first, last, bytes })),
    bucket: surveyed[0]?.staging.files[0]?.file.stated?.bucket,
    async store(editor, sourceId) {
      for (const table of surveyed) if (table.streams.length > 0) await storeTable(table, editor, sourceId, importing);
    },
  };
}

function refuseSharedNames(streams: readonly TableStream[]): void {
  for (const [name, [one, other]] of Map.groupBy(streams, (stream) => stream.name)) {
    if (!one || !other) continue;
    const cause = `The rows of ${one.key} and ${other.key} would both be the stream ${name}`;
    throw new CambiumError('usage', `${cause}. Split by other columns, or in another order${hint({ field: 'by' })}.`);
  }
}

/** By name. Each file or folder that was named is one table, unless `stream` makes them all one. */
async function tablesOf(
  inputs: readonly TableFile[],
  duck: Promise<DuckDb>,
  importing: Importing,
): Promise<Map<string, Table>> {
  const { by, text = [] } = importing.choices;
  const [tables, evidence] = [new Map<string, Table>(), [] as Evidence[]];
  const names = new TableNames(inputs.map(({ operand }) => importing.choices.stream ?? stemOf(operand)));
  for (const [index, input] of inputs.entries()) {
    importing.step(`Opening ${basename(input.path)}`, index / inputs.length);
    const opened = await open(input, duck, { evidence, names }, importing);
    const siblings = opened.flatMap(([, file]) => (file.format === 'csv' ? file : []));
    for (const [name, plain] of opened) {
      const file = withConstants(plain, constantsOf(input, plain, by));
      // A part that has only its header gives nothing to find the time by.
      if (file.sample.length === 0 && file.format !== 'jsonl') continue;
      const preview = previewOf(file);
      importing.previews.push(preview);
      const own = await keyed(file, siblings, preview, importing);
      if (tables.has(name)) importing.previews.pop();
      getOrAdd(tables, name, () => ({ files: [], preview })).files.push(own);
    }
  }
  const files = [...tables.values()].flatMap((table) => table.files.map(({ file }) => file));
  const all = { path: inputs[0]?.operand ?? '', columns: [...new Set(files.flatMap(({ columns }) => columns))] };
  for (const name of files.length > 0 ? text : []) columnNamed(all, name);
  return tables;
}

/** Each with the name of its table. */
async function open(
  { path, kind, operand }: TableFile,
  duck: Promise<DuckDb>,
  shared: { evidence: Evidence[]; names: TableNames },
  importing: Importing,
): Promise<[string, RowFile][]> {
  const { stream } = importing.choices;
  const name = stream ?? stemOf(operand);
  if (kind === 'event-log') return [...eventLogs(path, importing)].map(([table, file]) => [stream ?? table, file]);
  if (kind === 'parquet') return [[name, await parquetFile(path, await duck)]];
  if (kind === 'text') {
    const text = new TextFile(path, importing);
    const head = await text.head();
    if (isJsonLines(path, head)) return [[name, jsonLinesFile(text, head, importing)]];
    const tables = (await csvFiles(text, head, shared.evidence, importing)).filter(({ sample }) => sample.length > 0);
    const files = withoutSummaries(tables, importing);
    const names = shared.names.of(name, files);
    if (files.length > 1) {
      const detail = `Their headers are in lines ${listed(files.map(({ layout }) => String(layout?.header ?? 'none')))}, and they become ${listed(names)}.`;
      importing.note('info', 'read-as', `${basename(path)} holds ${files.length} tables.`, detail);
    }
    return files.map((file, place) => [names[place] ?? name, file]);
  }
  const { files, stated } = replayLog(path, (fraction) => importing.step('Reading the log', fraction));
  const opened: [string, RowFile][] = [];
  for (const file of files)
    opened.push([stream ?? stemOf(path), { ...(await parquetFile(file, await duck)), format: kind, stated }]);
  return opened;
}

/** A short table without times, beside one that has them, is reported row by row. */
function withoutSummaries(tables: RowFile[], { choices: { time }, refusals }: Importing): RowFile[] {
  if (tables.length < 2) return tables;
  const isSummary = (table: RowFile): boolean =>
    table.sample.length < SAMPLE_ROWS && hasNoTime(table) && (time === undefined || !findColumn(table.columns, time));
  const summaries = tables.filter(isSummary);
  if (summaries.length === tables.length) return tables;
  for (const { path, sampleLines = [] } of summaries)
    for (const line of sampleLines) refusals.add({ file: path, line, reason: 'its table has no time column' });
  return tables.filter((table) => !summaries.includes(table));
}

function constantsOf({ path, operand }: TableFile, file: RowFile, by: readonly string[] = []): Map<string, string> {
  const folders = path === operand ? [] : relative(operand, dirname(path)).split(sep);
  const partitions = folders.flatMap((folder) => {
    const [, key, value = ''] = /^([^=]+)=(.*)$/.exec(folder) ?? [];
    return key === undefined ? [] : [[key, unescape(value)] as const];
  });
  return new Map([...partitions, ...(by.includes(FILE_COLUMN) ? [[FILE_COLUMN, stemOf(file.path)] as const] : [])]);
}

/** `siblings` are the tables of its file. A choice that names a column of the others alone is not meant for it. */
async function keyed(
  file: RowFile,
  siblings: readonly RowFile[],
  preview: InputPreview,
  { choices, zone }: Importing,
): Promise<KeyedFile> {
  const isMeant = (name: string): boolean =>
    findColumn(file.columns, name) !== undefined || !siblings.some(({ columns }) => findColumn(columns, name));
  const time = timeColumnOf(file, choices.time === undefined || isMeant(choices.time) ? choices : {}, zone);
  const by = (choices.by ?? file.stated?.by ?? []).filter(isMeant).map((name) => columnNamed(file, name));
  const timeColumns = time.clock === undefined ? [time.name] : [time.name, time.clock];
  Object.assign(preview, {
    time: timeColumns.join(' and '),
    timeUnit: time.unit ?? null,
    zone: time.unit ? null : (time.zone?.name ?? 'UTC'),
  });
  const asText = (choices.text ?? []).flatMap((name) => findColumn(file.columns, name) ?? []);
  const inner = file.format === 'parquet' ? asText.find((name) => file.nested?.includes(name)) : undefined;
  if (inner !== undefined)
    throw new CambiumError(
      'usage',
      `${inner} is inside a column of ${basename(file.path)}, and only a whole one can become text.`,
    );
  return { file, time, by, rows: await file.open([...timeColumns, ...by], asText) };
}
