import type { Connection } from './connection.ts';

/** "dend" */
export const APPLICATION_ID = 0x64656e64;

export type SchemaVersion = 4 | 5;

/** What one file has. Releases differ within a schema version, so this comes from its tables, not from the number. */
export interface Layout {
  version: SchemaVersion;
  tables: ReadonlySet<string>;
  sourceColumns: ReadonlySet<string>;
  indexes: 'table' | 'column' | 'nowhere';
}

export const KNOWN_TABLES = new Set([
  'sources',
  'segments',
  'segment_indexes',
  'wal',
  'clock_offsets',
  'caller_rows',
  'documents',
]);

export function readLayout(db: Connection, version: SchemaVersion): Layout {
  const names = (sql: string, ...parameters: string[]): Set<string> =>
    new Set(db.all<{ name: string }>(sql, ...parameters).map(({ name }) => name));
  const columnsOf = (table: string): Set<string> => names('SELECT name FROM pragma_table_info(?)', table);

  // A view or a virtual table has no root page. Either could run the archive's own SQL.
  const tables = names(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite%'",
  );
  const inColumn = tables.has('segments') && columnsOf('segments').has('caller_index');
  const indexes = tables.has('segment_indexes') ? 'table' : inColumn ? 'column' : 'nowhere';
  return { version, tables, sourceColumns: columnsOf('sources'), indexes };
}

/** Upstream's writers add these to any archive that they open, and releases that do not know them ignore them. */
export function addHeartbeatColumns(db: Connection, { sourceColumns }: Layout): void {
  for (const column of ['heartbeat', 'heartbeat_interval_ns']) {
    if (!sourceColumns.has(column)) db.exec(`ALTER TABLE sources ADD COLUMN ${column} INTEGER`);
  }
}

const SCHEMA_5_TABLES = `
  CREATE TABLE segment_indexes (
    source_id INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (source_id, stream, seq),
    FOREIGN KEY (source_id, stream, seq) REFERENCES segments (source_id, stream, seq) ON DELETE CASCADE
  ) WITHOUT ROWID;
  CREATE TABLE documents (
    id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT NOT NULL, schema TEXT, body TEXT,
    created_wall_ns INTEGER NOT NULL, supersedes INTEGER REFERENCES documents (id),
    CHECK ((schema IS NULL) = (body IS NULL))
  );
  CREATE INDEX documents_by_name ON documents (kind, name, id);`;

/** Schema 4 gets the heartbeat columns too, which every released dendro accepts. */
export function createTables(db: Connection, version: SchemaVersion): void {
  db.exec(`
    PRAGMA page_size = 4096;
    PRAGMA auto_vacuum = INCREMENTAL;
    CREATE TABLE sources (
      id INTEGER PRIMARY KEY, labels TEXT NOT NULL, metadata TEXT NOT NULL, complete INTEGER NOT NULL DEFAULT 0,
      clock_anchor_wall_ns INTEGER NOT NULL, uuid TEXT, heartbeat INTEGER, heartbeat_interval_ns INTEGER
    );
    CREATE TABLE segments (
      source_id INTEGER NOT NULL REFERENCES sources (id), stream TEXT NOT NULL, seq INTEGER NOT NULL,
      rows INTEGER NOT NULL, first_ts INTEGER NOT NULL, last_ts INTEGER NOT NULL, bytes BLOB NOT NULL,
      ${version === 4 ? 'caller_index BLOB,' : ''} PRIMARY KEY (source_id, stream, seq)
    );
    CREATE INDEX segments_by_time ON segments (source_id, stream, last_ts);
    CREATE TABLE wal (
      source_id INTEGER NOT NULL REFERENCES sources (id), stream TEXT NOT NULL, ts INTEGER NOT NULL,
      wall_offset INTEGER NOT NULL, row BLOB NOT NULL, PRIMARY KEY (source_id, stream, ts)
    );
    CREATE TABLE clock_offsets (
      source_id INTEGER NOT NULL REFERENCES sources (id), ts INTEGER NOT NULL, offset_ns INTEGER NOT NULL,
      PRIMARY KEY (source_id, ts)
    );
    CREATE TABLE caller_rows (
      source_id INTEGER NOT NULL REFERENCES sources (id), stream TEXT NOT NULL, ts INTEGER NOT NULL, blob BLOB NOT NULL
    );
    CREATE INDEX caller_rows_by_time ON caller_rows (source_id, stream, ts);
    ${version === 5 ? SCHEMA_5_TABLES : ''}
    PRAGMA application_id = ${APPLICATION_ID};
    PRAGMA user_version = ${version};
  `);
}
