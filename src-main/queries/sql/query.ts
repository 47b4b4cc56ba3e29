// Runs a query over the streams that it names.

import { CambiumError, isKind } from '../../common/errors.ts';
import type { Range } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import { describeLacking } from '../../contract/holes.ts';
import type { Cell, SqlResult } from '../../contract/tables.ts';
import { decode } from '../../parquet/codec.ts';
import { selectStreams } from '../selection.ts';
import type { Asking, Piece, StreamTable } from '../table/stream-table.ts';
import type { Tables } from '../table/tables.ts';
import { Database } from './database.ts';
import { columnsTable, placeholderFor, relationsOf, sourcesTable, streamView } from './definitions.ts';
import { Workbench } from './workbench.ts';

/** Gets the rows of one attempt at the query. */
export type Sink = (names: readonly string[], rows: Cell[][], isFirst: boolean) => void;

/** The errors that are about the query, and so cannot come from a damaged segment. */
const QUERY_ERRORS = /^(Parser|Binder|Catalog|Conversion|Permission|Out of Range|Out of Memory) Error|^Give one query/;

/** `newSink` is called again if a damaged segment makes the query start over. */
export async function runQuery(
  tables: Tables,
  request: Pick<Request<'sql'>, 'query' | 'limit' | 'sources'>,
  range: Range,
  asking: Asking,
  newSink: () => Sink,
): Promise<Omit<SqlResult, 'rows'>> {
  const { query, limit = Infinity } = request;
  using workbench = new Workbench();
  using database = await Database.open(workbench.path);
  const keys = [...selectStreams(tables.sources, { sources: request.sources })].flatMap(([source, names]) =>
    [...names].map((stream) => ({ sourceId: source.id, stream })),
  );
  const relations = relationsOf(keys);
  const isNamed = await database.namesTable(query);
  const named = relations.filter(({ name }) => isNamed(name));
  await database.define([
    relations.map(placeholderFor).join(';') || 'SELECT 1',
    ...new Set(tables.sources.flatMap((source) => asking.encoders.of(source)?.sqlMacros ?? [])),
    ...sourcesTable(tables, relations),
    ...columnsTable(tables, isNamed('columns') ? relations : [], range),
  ]);

  const attempt = async (isCareful: boolean): Promise<Omit<SqlResult, 'rows'>> => {
    const fileOf = (table: StreamTable, piece: Piece): string | undefined => {
      try {
        asking.step(`Unpacking ${table.stream.name}`, 1);
        if (isCareful) decode(piece.read()).forEach(() => undefined);
        return workbench.unpack(piece.key, piece.read);
      } catch (error) {
        if (isKind(error, 'limit') && !isCareful) throw error;
        table.leaveOut(piece, error);
        return undefined;
      }
    };
    await database.define(named.flatMap((relation) => streamView(tables, relation, range, fileOf)));
    asking.step('Running the query');
    const sink = newSink();
    const result = { columns: [] as SqlResult['columns'], count: 0, truncated: false };
    await database.query(
      query,
      () => asking.step('Running the query'),
      (columns, rows) => {
        const taken = rows.slice(0, limit - result.count);
        sink(
          columns.map(({ name }) => name),
          taken,
          result.columns !== columns,
        );
        Object.assign(result, { columns, count: result.count + taken.length, truncated: taken.length < rows.length });
        return !result.truncated;
      },
    );
    return { ...result, ...tables.lacking(range) };
  };
  try {
    return await attempt(false);
  } catch (error) {
    if (!isKind(error, 'query') || named.length === 0) throw error;
    if (!QUERY_ERRORS.test(error.message)) return await attempt(true);
    // A column may be unknown only because its segments were left out.
    throw new CambiumError('query', [error.message, ...describeLacking(tables.lacking(range))].join('\n'));
  }
}
