// The SQL that makes an archive's streams, sources and columns into tables.

import type { StreamKey } from '../../archive/records.ts';
import { getOrAdd } from '../../common/collections.ts';
import { ALL_TIME, type Range } from '../../common/span.ts';
import { literal, quoted } from '../../common/sql-text.ts';
import { unusedName } from '../../common/words.ts';
import { occupantIndex, occupantsOf } from '../table/occupants.ts';
import type { Column } from '../table/outline.ts';
import { timeIndex } from '../table/series.ts';
import { StoredColumns } from '../table/stored-columns.ts';
import type { Piece, StreamTable } from '../table/stream-table.ts';
import type { Tables } from '../table/tables.ts';
import { type Group, variantsIn } from './variants.ts';

const ADDED = ['_time', '_source'];

/** DuckDB ignores the case of names. */
const folded = (name: string): string => name.toLowerCase();
const mapLiteral = (map: ReadonlyMap<string, string>): string =>
  `MAP([${[...map.keys()].map(literal).join()}]::VARCHAR[], [${[...map.values()].map(literal).join()}]::VARCHAR[])`;

interface Relation {
  name: string;
  /** The stream of this name in each source. */
  keys: StreamKey[];
}

export function relationsOf(keys: readonly StreamKey[]): Relation[] {
  const taken = new Set<string>();
  return [...Map.groupBy(keys, ({ stream }) => stream)].map(([stream, own]) => {
    const name = unusedName(
      stream,
      (each) => taken.has(folded(each)),
      (n) => `${stream}#${n}`,
    );
    taken.add(folded(name));
    return { name, keys: own };
  });
}

/** So that listing tables, and DuckDB's suggestions for a misspelt one, know of those that the query does not name. */
export const placeholderFor = ({ name }: Relation): string =>
  `CREATE VIEW ${quoted(name)} AS SELECT '' AS _source WHERE error(${literal(`Name ${name} as a table to read it.`)})`;

/** `places` has where each column goes in `columns`, or nothing for one that is left out. */
function groupsOf(
  tables: Tables,
  { keys }: Relation,
  rangeOf: (table: StreamTable) => Range,
  columns: StoredColumns,
): (Group & { places: (number | undefined)[] })[] {
  const groups = keys.flatMap((key) => {
    const table = tables.of(key);
    const own = new Map<readonly Column[], Group>();
    for (const [piece, { columns: schema }] of table.pieces(table.stream.supports === null ? rangeOf(table) : ALL_TIME))
      getOrAdd(own, schema, () => ({ table, schema, pieces: [] })).pieces.push(piece);
    return [...own.values()];
  });
  const variantOf = variantsIn(groups);
  return groups.map((group) => {
    const places = group.schema.map(({ identity, info }, index) => {
      const variant = variantOf(group, index);
      return variant === undefined ? undefined : columns.add(identity + variant, info);
    });
    return { ...group, places };
  });
}

/** The two columns that every table gets keep their names, whatever is stored. */
function newColumns(): StoredColumns {
  const columns = new StoredColumns(folded);
  for (const name of ADDED) columns.addText(name, name);
  return columns;
}

/** `fileOf` unpacks a piece, or returns nothing to have it left out. */
export function streamView(
  tables: Tables,
  relation: Relation,
  range: Range,
  fileOf: (table: StreamTable, piece: Piece) => string | undefined,
): string[] {
  const columns = newColumns();
  let groups = groupsOf(tables, relation, () => range, columns);
  // A table without rows in the range should still have its columns.
  const isEmpty = groups.length === 0;
  if (isEmpty) groups = groupsOf(tables, relation, firstRowOf, columns);
  const nameAt = (place: number): string => quoted(columns.all[place]?.name ?? '');
  const statements: string[] = [];
  const labelTables = new Map<StreamTable, { name: string; keys: string[] } | undefined>();

  const selects = groups.flatMap(({ table, schema, places, pieces }) => {
    const files = pieces.flatMap((piece) => fileOf(table, piece) ?? []);
    if (files.length === 0) return [];
    const [time, occupant] = [timeIndex(table, schema), occupantIndex(table, schema)];
    if (!labelTables.has(table)) labelTables.set(table, labelTable(tables, table, statements));
    const labels = occupant < 0 ? undefined : labelTables.get(table);
    const list = [
      ...places.flatMap((place, index) => (place === undefined ? [] : `c${index} AS ${nameAt(place)}`)),
      ...(labels?.keys.map((key, index) => `l${index} AS ${nameAt(columns.addText(`label ${key}`, key))}`) ?? []),
      ...(time < 0 ? [] : [`make_timestamp_ns(c${time}::BIGINT) AS _time`]),
      `${literal(table.source.name)} AS _source`,
    ];
    const isCut = time >= 0 && table.stream.supports === null;
    const conditions = [
      isEmpty ? 'false' : 'true',
      ...(isCut && range.from > ALL_TIME.from ? [`c${time} >= ${range.from}`] : []),
      ...(isCut && range.to < ALL_TIME.to ? [`c${time} < ${range.to}`] : []),
    ];
    // Columns are named by position, since DuckDB would rename those that differ only by case.
    return `SELECT ${list.join()} FROM read_parquet([${files.map(literal).join()}], hive_partitioning = false) AS stored(${places.map((_, index) => `c${index}`).join()})
            ${labels ? `LEFT JOIN ${labels.name} ON occupant = c${occupant}` : ''} WHERE ${conditions.join(' AND ')}`;
  });
  const body = selects.length > 0 ? balancedUnion(selects) : 'SELECT NULL::VARCHAR AS _source WHERE false';
  return [...statements, `CREATE OR REPLACE VIEW ${quoted(relation.name)} AS ${body}`];
}

const firstRowOf = ({ stream }: StreamTable): Range => ({ from: stream.first, to: stream.first + 1n });

/** A chain of a thousand would pass DuckDB's limit on nesting. */
function balancedUnion(selects: readonly string[]): string {
  const half = selects.length >> 1;
  return half === 0
    ? selects.join()
    : `(${balancedUnion(selects.slice(0, half))}) UNION ALL BY NAME (${balancedUnion(selects.slice(half))})`;
}

function labelTable(
  tables: Tables,
  table: StreamTable,
  statements: string[],
): { name: string; keys: string[] } | undefined {
  const occupants = occupantsOf(tables, table);
  if (!occupants) return undefined;
  const keys = [...new Set([...occupants.values()].flatMap((labels) => [...labels.keys()]))];
  const name = `labels.${quoted(`${table.source.id} ${Buffer.from(table.stream.name).toString('hex')}`)}`;
  const rows = [...occupants].map(([occupant, labels]) => [
    String(occupant),
    ...keys.map((key) => literal(labels.get(key))),
  ]);
  statements.push(...filled(name, ['occupant UBIGINT', ...keys.map((_, index) => `l${index} VARCHAR`)], rows));
  return { name, keys };
}

function filled(name: string, columns: readonly string[], rows: readonly string[][]): string[] {
  const insert = `INSERT INTO ${name} VALUES ${rows.map((row) => `(${row.join()})`).join()}`;
  return [`CREATE OR REPLACE TABLE ${name} (${columns.join()})`, ...(rows.length > 0 ? [insert] : [])];
}

export function sourcesTable(tables: Tables, relations: readonly Relation[]): string[] {
  const ids = new Set(relations.flatMap(({ keys }) => keys.map(({ sourceId }) => sourceId)));
  const columns = [
    'name VARCHAR',
    'uuid VARCHAR',
    'labels MAP(VARCHAR, VARCHAR)',
    'metadata MAP(VARCHAR, VARCHAR)',
    'complete BOOLEAN',
  ];
  const rows = tables.sources
    .filter(({ id }) => ids.has(id))
    .map(({ name, uuid, labels, metadata, complete }) => [
      literal(name),
      literal(uuid),
      mapLiteral(labels),
      mapLiteral(metadata),
      String(complete),
    ]);
  return filled('cambium.sources', columns, rows);
}

export function columnsTable(tables: Tables, relations: readonly Relation[], range: Range): string[] {
  const rows = relations.flatMap((relation) => {
    const columns = newColumns();
    groupsOf(tables, relation, () => range, columns);
    return columns.all
      .slice(ADDED.length)
      .map(({ name, metric, labels, unit, kind, type }) => [
        ...[relation.name, name, metric, unit, kind, type].map(literal),
        mapLiteral(labels),
      ]);
  });
  const texts = ['stream', 'name', 'metric', 'unit', 'kind', 'type'].map((name) => `${name} VARCHAR`);
  return filled('cambium.columns', [...texts, 'labels MAP(VARCHAR, VARCHAR)'], rows);
}
