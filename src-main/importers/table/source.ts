// Makes one `json/1` source of all the tables among an import's inputs.

import { basename, dirname, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { getOrAdd } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { spanOf } from '../../common/span.ts';
import { counted } from '../../common/words.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import type { InputPreview } from '../../contract/imports.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import { type Importing, type IncomingSource, Refusals } from '../importing.ts';
import { commonTypes } from './common-types.ts';
import { csvFile } from './csv.ts';
import type { CsvColumn } from './csv-values.ts';
import { openDuck } from './duck.ts';
import { eventLogs } from './event-log.ts';
import { isJsonLines, jsonLinesFile } from './json-lines.ts';
import { parquetFile } from './parquet.ts';
import { type RowFile, withConstants } from './row-file.ts';
import { type KeyedFile, type Scan, type ScannedStream, scanTable, type Table } from './scan.ts';
import { storeObjects } from './store-objects.ts';
import { storeTyped } from './store-typed.ts';
import { headOf } from './text.ts';
import { columnNamed, timeColumnOf } from './time-column.ts';
import { replayLog } from './timeseries-log.ts';

export interface TableFile {
  path: string;
  kind: 'text' | 'parquet' | 'event-log' | 'timeseries-table';
  /** The file or folder that was named. */
  operand: string;
}

/** `by` takes this for the name of the file that a row came from. */
const FILE_COLUMN = '_file';
const PREVIEW_ROWS = 5;

/** Segments take about this share of the rows' text. */
const COMPRESSION = 0.3;

const stemOf = (path: string): string => basename(resolve(path)).replace(/(?<=.)(\.[a-z]\w*)?(\.gz)?$/i, '');

export async function tablesSource(inputs: readonly TableFile[], importing: Importing): Promise<IncomingSource> {
  const surveyed: { table: Table; scan: Scan }[] = [];
  for (const table of await tablesOf(inputs, importing)) surveyed.push(await survey(table, importing));
  const streams = surveyed.flatMap(({ scan }) => scan.streams);
  refuseSharedNames(streams);
  return {
    record: {
      labels: new Map(),
      metadata: new Map([['encoder', JSON_ENCODER]]),
      complete: true,
      clockAnchor: spanOf(streams)?.first ?? 0n,
    },
    streams: streams.map(({ name, rows, first, last, bytes }) => ({
      name,
      rows,
      first,
      last,
      bytes: Math.round(bytes * COMPRESSION),
    })),
    bucket: surveyed[0]?.table.files[0]?.file.stated?.bucket,
    async store(editor, sourceId) {
      for (const { table, scan } of surveyed.filter((each) => each.scan.streams.length > 0)) {
        const types = commonTypes(table);
        if (types) await storeTyped(table, scan, types, [editor, sourceId], importing);
        else await storeObjects(table, scan, [editor, sourceId], importing);
      }
    },
  };
}

function refuseSharedNames(streams: readonly ScannedStream[]): void {
  for (const [name, [one, other]] of Map.groupBy(streams, (stream) => stream.name)) {
    if (!one || !other) continue;
    const cause = `The rows of ${one.key} and ${other.key} would both be the stream ${name}`;
    throw new CambiumError('usage', `${cause}. Split by other columns, or in another order${hint({ field: 'by' })}.`);
  }
}

/** Each file or folder that was named is one table, unless `stream` makes them all one. */
async function tablesOf(inputs: readonly TableFile[], importing: Importing): Promise<Table[]> {
  const { stream, by, dateOrder: order } = importing.choices;
  const tables = new Map<string, KeyedFile[]>();
  const profiled = new Map<string, CsvColumn[]>();
  let duck: DuckDb | undefined;
  const reader = async (): Promise<DuckDb> => (duck ??= importing.hold(await openDuck()));
  for (const [index, input] of inputs.entries()) {
    importing.step(`Opening ${basename(input.path)}`, index / inputs.length);
    for (const [name, plain] of await open(input, reader, profiled, importing)) {
      const file = withConstants(plain, constantsOf(input, plain, by));
      // A part that has only its header gives nothing to find the time by.
      if (file.sample.length === 0 && file.format !== 'jsonl') continue;
      const files = getOrAdd(tables, stream ?? name, () => []);
      files.push(keyed(file, importing, files.length === 0));
    }
  }
  const isNamedByEntity = (files: KeyedFile[]): boolean =>
    stream === undefined && tables.size === 1 && files.every((file) => file.by.length > 0);
  return [...tables].map(([name, files]) => ({ name: isNamedByEntity(files) ? '' : name, files, order }));
}

/** Each with the name of its table. */
async function open(
  { path, kind, operand }: TableFile,
  reader: () => Promise<DuckDb>,
  profiled: Map<string, CsvColumn[]>,
  importing: Importing,
): Promise<[string, RowFile][]> {
  const name = stemOf(operand);
  if (kind === 'event-log') return [...eventLogs(path, importing)];
  if (kind === 'parquet') return [[name, await parquetFile(path, await reader())]];
  if (kind === 'text') {
    const { encoding } = importing.choices;
    const head = await headOf(path, encoding);
    return [
      [name, isJsonLines(path, head) ? jsonLinesFile(path, head, encoding) : csvFile(path, head, importing, profiled)],
    ];
  }
  const { files, stated } = replayLog(path, (fraction) => importing.step('Reading the log', fraction));
  const opened: [string, RowFile][] = [];
  for (const file of files)
    opened.push([stemOf(path), { ...(await parquetFile(file, await reader())), format: kind, stated }]);
  return opened;
}

function constantsOf({ path, operand }: TableFile, file: RowFile, by: readonly string[] = []): Map<string, string> {
  const folders = path === operand ? [] : relative(operand, dirname(path)).split(sep);
  const partitions = folders.flatMap((folder) => {
    const [, key, value = ''] = /^([^=]+)=(.*)$/.exec(folder) ?? [];
    return key === undefined ? [] : [[key, unescape(value)] as const];
  });
  return new Map([...partitions, ...(by.includes(FILE_COLUMN) ? [[FILE_COLUMN, stemOf(file.path)] as const] : [])]);
}

/** The preview comes first, so that a plan which has to ask can show the columns. */
function keyed(file: RowFile, { choices, previews }: Importing, isFirst: boolean): KeyedFile {
  const { path, format, columns, sample } = file;
  const preview: InputPreview = {
    file: path,
    format,
    columns,
    firstRows: sample.slice(0, PREVIEW_ROWS),
    time: null,
    timeUnit: null,
  };
  previews.push(preview);
  const time = timeColumnOf(file, choices);
  const by = (choices.by ?? file.stated?.by ?? []).map((name) => columnNamed(file, name));
  Object.assign(preview, {
    time: time.clock === undefined ? time.name : `${time.name} and ${time.clock}`,
    timeUnit: time.unit ?? null,
  });
  if (!isFirst) previews.pop();
  return { file, time, by };
}

async function survey(table: Table, importing: Importing): Promise<{ table: Table; scan: Scan }> {
  const refusals = new Refusals();
  const scan = await scanTable(table, {
    needsObjects: false,
    refuse: (row) => refusals.add(row),
    progress: (path, fraction) => importing.step(`Reading ${basename(path)}`, fraction),
  });
  if (scan.guessed && scan.order === undefined) {
    const cause = `In ${basename(scan.guessed.path)}, a date such as ${scan.guessed.date} may have its day${/\d{4}/.test(scan.guessed.date) ? '' : ', its year'} or its month first`;
    throw new CambiumError('usage', `${cause}. Say which${hint({ field: 'dateOrder', value: 'dmy, mdy or ymd' })}.`);
  }
  const settled = { ...table, order: scan.order };
  if (scan.guessed && scan.order !== 'dmy') return survey(settled, importing);

  for (const { file, time, by } of table.files) file.fixTypes?.([time.name, ...by]);
  if (!commonTypes(table) && table.files.some(({ file }) => file.format === 'parquet')) {
    const detail =
      'Its files differ in format, or in the type of a column. So its times, decimals and bytes become text or JSON numbers.';
    importing.note('warning', 'read-as', `The Parquet types of ${table.name || 'the table'} are not kept.`, detail);
  }
  importing.refusals.take(refusals);
  if (scan.delayed > 0) {
    const detail = 'Each is stored just after the event before it, and its timestamp column is unchanged.';
    importing.note(
      'info',
      'times-moved',
      `The log has ${counted(scan.delayed, 'event')} dated before an earlier one.`,
      detail,
    );
  }
  return { table: settled, scan };
}
