// Runs a query over the streams that it names.

import { CambiumError, isKind } from '../../common/errors.ts';
import type { Range } from '../../common/span.ts';
import { seriesColumnsIn } from '../../common/sql-text.ts';
import type { Request } from '../../contract/calls.ts';
import { describeLacking } from '../../contract/holes.ts';
import type { Cell, SqlResult } from '../../contract/tables.ts';
import { checkDecodes } from '../../parquet/codec.ts';
import type { ReadContext } from '../../stream/reader.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { selectSources, selectStreams } from '../selection.ts';
import { Database } from './database.ts';
import { columnsTable, placeholderFor, relationsOf, sourcesTable } from './definitions.ts';
import { defineSamples, planSamples, samplesName } from './samples-table.ts';
import { defineView, namedBySeries, planView, type StreamView, type Unpack } from './stream-view.ts';
import { around, narrowed, Syntax } from './syntax.ts';
import { Workbench } from './workbench.ts';

/** Gets the rows of one attempt at the query. */
export type Sink = (names: readonly string[], rows: Cell[][], isFirst: boolean) => void;

type SqlRequest = Pick<Request<'sql'>, 'query' | 'limit' | 'sources' | 'tz'>;
type Result = Omit<SqlResult, 'rows'>;

/** The errors that are about the query, and so cannot come from a damaged segment. */
const QUERY_ERRORS = /^(Parser|Binder|Catalog|Conversion|Permission|Out of Range|Out of Memory) Error|^Give one query/;

/** `newSink` is called again if the query has to start over. */
export async function runQuery(
  archive: ArchiveReader,
  request: SqlRequest,
  range: Range,
  context: ReadContext,
  newSink: () => Sink,
): Promise<Result> {
  for (let checks = false; ; checks = true) {
    try {
      return await attempt(archive, request, range, context, newSink, checks);
    } catch (error) {
      if (!isKind(error, 'query')) throw error;
      // A column may be unknown only because its segments were left out.
      if (checks || QUERY_ERRORS.test(error.message))
        throw new CambiumError('query', [error.message, ...describeLacking(archive.lacking(range))].join('\n'));
    }
  }
}

/** One that `checks` decodes each piece first, to find which is damaged. */
async function attempt(
  archive: ArchiveReader,
  { query, limit = Infinity, sources, tz }: SqlRequest,
  range: Range,
  context: ReadContext,
  newSink: () => Sink,
  checks: boolean,
): Promise<Result> {
  using workbench = new Workbench();
  using database = await Database.open(workbench.path, tz);
  const syntax = await Syntax.of(database, query);
  const relations = relationsOf(
    [...selectStreams(archive.sources, { sources })].flatMap(([source, names]) =>
      [...names].map((stream) => ({ sourceId: source.id, stream })),
    ),
  );
  const views: (StreamView & { wanted: Range })[] = [];
  for (const relation of relations.filter(({ name }) => syntax.mayRead({ name }))) {
    const timeColumns = [...new Set(relation.keys.map((key) => archive.of(key).encoder?.timeColumn))];
    const nanoseconds = timeColumns.length === 1 ? timeColumns[0] : undefined;
    const seen = await syntax.rangeOf({ name: relation.name }, { timestamp: '_time', nanoseconds });
    views.push({ ...planView(archive, relation, range, seriesColumnsIn(query)), wanted: narrowed(range, seen) });
  }
  const table = samplesName(relations);
  const samples = syntax.mayRead(table)
    ? [await planSamples(archive, table, { sources: selectSources(archive.sources, sources), range }, syntax)]
    : [];

  const unpack: Unpack = (reader, piece, convert = (file) => file) => {
    context.step(`Unpacking ${reader.stream.name}`, 1);
    const file = reader.unlessDamaged(piece, (bytes) => {
      if (checks) checkDecodes(bytes);
      return convert(bytes);
    });
    return file && workbench.add(file);
  };
  const columns = views.flatMap(({ schema }) => schema.columns);
  const named = [...columns.filter(({ name }) => syntax.mentions(name)), ...views.flatMap(namedBySeries)];
  const fields = (named.some(({ field }) => 'children' in field.type) ? named : columns).map(({ field }) => field);
  const described = syntax.mayRead({ name: 'columns' }) ? relations.map((each) => planView(archive, each, range)) : [];
  await database.define([
    [...relations.map(({ name }) => placeholderFor(name)), placeholderFor(table.name, 'cambium')].join(';'),
    ...[...new Set(archive.sources.map((each) => context.encoders.of(each)))].flatMap(
      (encoder) => encoder?.sqlMacros?.(fields) ?? [],
    ),
    ...sourcesTable(archive, relations),
    ...columnsTable(described),
    ...views.flatMap((view) => defineView(archive, view, view.wanted, unpack)),
    ...samples.flatMap((plan) => defineSamples(archive, plan, workbench, context)),
  ]);

  const [sink, poll] = [newSink(), (): void => context.step('Running the query')];
  const result = { columns: [] as SqlResult['columns'], count: 0, truncated: false };
  poll();
  await database.query(query, poll, (own, rows) => {
    const taken = rows.slice(0, limit - result.count);
    sink(
      own.map(({ name }) => name),
      taken,
      result.columns !== own,
    );
    Object.assign(result, { columns: own, count: result.count + taken.length, truncated: taken.length < rows.length });
    return !result.truncated;
  });
  const ranges = [...views, ...samples].map(({ wanted }) => wanted);
  const read = ranges.length > 0 && described.length === 0 ? around(ranges) : range;
  return { ...result, ...archive.lacking(read) };
}
