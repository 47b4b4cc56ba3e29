// Stages a table, and finds its streams.

import { basename } from 'node:path';
import { sum } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { counted, formatCount, listed } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Importing, IncomingStream } from '../importing.ts';
import type { Column } from './row-file.ts';
import type { Staging } from './staging.ts';
import { timeRows, withoutAbsurd } from './timing.ts';

const NO_VALUE = '(none)';

/** Segments take about this share of the rows' text. */
const COMPRESSION = 0.3;

export interface TableStream extends IncomingStream {
  /** The values that it was split by, as JSON. Its name can be ambiguous, since they may hold its separator. */
  key: string;
}

export interface Surveyed {
  staging: Staging;
  /** SQL for the rows that are imported. */
  rows: string;
  /** Those that are stored, each with its name in `rows`. Undefined where `v0` is a JSON object. */
  columns: (Column & { staged: string })[] | undefined;
  /** In the order of their keys. */
  streams: TableStream[];
  /** About how large a row is, unpacked. */
  rowBytes: number;
}

/** `name` is the stream's, or what goes before an entity in its stream's name. It is empty for nothing. */
export async function surveyTable(name: string, staging: Staging, importing: Importing): Promise<Surveyed> {
  const { files } = staging;
  for (;;) {
    await staging.load();
    const timing = await timeRows(staging, importing);
    // A format that states its time column has checked it.
    const timed = files.some(({ file }) => file.stated)
      ? `(FROM ${timing.rows} WHERE ts IS NOT NULL)`
      : await withoutAbsurd(staging, timing);
    if (await staging.widen(timed)) continue;

    for (const { rows } of files) rows.finish?.();
    importing.refusals.take(timing.refusals);
    const rows = files.some(({ file }) => file.keepsOrder) ? await inOrder(staging, timed, importing) : timed;
    const streams = await streamsOf(name, staging, rows);
    const rowBytes =
      sum(files, (file) => file.rows.bytes) /
      Math.max(
        1,
        sum(streams, (stream) => stream.rows),
      );
    return {
      staging,
      rows,
      rowBytes,
      columns: await storedColumns(name, staging, rows, importing),
      streams: streams.map((stream) => ({ ...stream, bytes: Math.round(stream.rows * rowBytes * COMPRESSION) })),
    };
  }
}

async function inOrder(staging: Staging, rows: string, importing: Importing): Promise<string> {
  const latest = `max(ts) OVER (PARTITION BY ${['file', ...staging.keys].join()} ORDER BY id)`;
  const [[delayed] = []] = await staging.query(`SELECT count(*) FROM (FROM ${rows} QUALIFY ts < ${latest})`);
  if (delayed === 0n) return rows;
  const title = `The log has ${counted(Number(delayed), 'event')} dated before an earlier one.`;
  importing.note(
    'info',
    'times-moved',
    title,
    'Each is stored just after the event before it, and its timestamp column is unchanged.',
  );
  return `(SELECT * REPLACE (${latest} AS ts) FROM ${rows})`;
}

async function streamsOf(name: string, staging: Staging, rows: string): Promise<Omit<TableStream, 'bytes'>[]> {
  const { keys, files } = staging;
  const grouped = keys.length > 0 ? `GROUP BY ALL ORDER BY ${keys.join()}` : 'HAVING count(*) > 0';
  const found = await staging.query(
    `SELECT ${['count(*), min(ts), max(ts)', ...keys].join()} FROM ${rows} ${grouped} LIMIT ${LIMITS.importedStreams + 1}`,
  );
  if (found.length > LIMITS.importedStreams) {
    const cause = `${listed(files[0]?.by ?? [])} in ${basename(files[0]?.file.path ?? '')} would give over ${formatCount(LIMITS.importedStreams)} streams`;
    throw new CambiumError('limit', `${cause}. Choose a column with fewer values${hint({ field: 'by' })}.`);
  }
  return (found as [bigint, bigint, bigint, ...(string | null)[]][]).map(([count, first, last, ...values]) => {
    const entity = values.filter((value) => value !== null).map((value) => value || NO_VALUE);
    return {
      key: JSON.stringify(entity),
      name: (name ? [name, ...entity] : entity).join('/'),
      rows: Number(count),
      first,
      last,
    };
  });
}

async function storedColumns(
  name: string,
  staging: Staging,
  rows: string,
  importing: Importing,
): Promise<Surveyed['columns']> {
  if (!staging.columns && staging.files.some(({ file }) => file.format === 'parquet')) {
    const detail =
      'Its files differ in the type of a column. So its times, decimals and bytes become text or JSON numbers.';
    importing.note('warning', 'read-as', `The Parquet types of ${name || 'the table'} are not kept.`, detail);
  }
  const columns = staging.columns
    ?.map((column, place) => ({ ...column, staged: `v${place}` }))
    .filter(({ isUnnamed, isEmpty }) => !(isUnnamed && isEmpty));
  const [first] = columns ?? [];
  if (!first?.isUnnamed || first.type !== 'BIGINT' || first.staged !== 'v0') return columns;
  // The index that pandas and R write counts each file's rows from 0 or 1.
  const [[isCounter] = []] = await staging.query(`SELECT bool_and(counts) FROM (SELECT
    min(v0 - id) = max(v0 - id) AND min(v0) IN (0, 1) AND count(v0) = count(*) AS counts FROM ${rows} GROUP BY file)`);
  if (isCounter !== true) return columns;
  importing.note('info', 'read-as', 'The unnamed first column is left out.', 'It only counts the rows.');
  return columns?.slice(1);
}
