// The names of the streams' tables, and the tables of sources and columns.

import type { StreamKey } from '../../archive/records.ts';
import { literal, quoted } from '../../common/sql-text.ts';
import { claimFolded } from '../../common/words.ts';
import { infoOf } from '../../stream/outline.ts';
import type { Schema } from '../../stream/schema.ts';
import type { ArchiveReader } from '../archive-reader.ts';

/** DuckDB ignores the case of names. */
export const folded = (name: string): string => name.toLowerCase();
export const mapLiteral = (map: ReadonlyMap<string, string>): string =>
  `MAP([${[...map.keys()].map(literal).join()}]::VARCHAR[], [${[...map.values()].map(literal).join()}]::VARCHAR[])`;

export interface Relation {
  name: string;
  /** The stream of this name in each source. */
  keys: StreamKey[];
}

export function relationsOf(keys: readonly StreamKey[]): Relation[] {
  const taken = new Set<string>();
  return [...Map.groupBy(keys, ({ stream }) => stream)].map(([stream, own]) => ({
    name: claimFolded(stream, taken),
    keys: own,
  }));
}

/** So that listing tables, and DuckDB's suggestions for a misspelt one, know of those that the query does not name. */
export const placeholderFor = (name: string, schema = 'main'): string =>
  `CREATE VIEW ${schema}.${quoted(name)} AS SELECT '' AS _source WHERE error(${literal(`Name ${name} as a table to read it.`)})`;

export function filled(name: string, columns: readonly string[], rows: readonly string[][]): string[] {
  const insert = `INSERT INTO ${name} VALUES ${rows.map((row) => `(${row.join()})`).join()}`;
  return [`CREATE OR REPLACE TABLE ${name} (${columns.join()})`, ...(rows.length > 0 ? [insert] : [])];
}

export function sourcesTable(archive: ArchiveReader, relations: readonly Relation[]): string[] {
  const ids = new Set(relations.flatMap(({ keys }) => keys.map(({ sourceId }) => sourceId)));
  const columns = [
    'name VARCHAR',
    'uuid VARCHAR',
    'labels MAP(VARCHAR, VARCHAR)',
    'metadata MAP(VARCHAR, VARCHAR)',
    'complete BOOLEAN',
  ];
  const rows = archive.sources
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

export function columnsTable(views: readonly { relation: Relation; schema: Schema }[]): string[] {
  const rows = views.flatMap(({ relation, schema }) =>
    schema.columns
      .map(infoOf)
      .map(({ name, metric, labels, unit, kind, type }) => [
        ...[relation.name, name, metric, unit, kind, type].map(literal),
        mapLiteral(labels),
      ]),
  );
  const texts = ['stream', 'name', 'metric', 'unit', 'kind', 'type'].map((name) => `${name} VARCHAR`);
  return filled('cambium.columns', [...texts, 'labels MAP(VARCHAR, VARCHAR)'], rows);
}
