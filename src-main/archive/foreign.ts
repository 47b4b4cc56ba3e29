// Opens a file that may be anyone's SQLite database, or none.

import { realpathSync } from 'node:fs';
import { isKind } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { isEditable } from './disk.ts';
import { hasWal } from './sidecars.ts';

/** One snapshot, read-only. Undefined if SQLite refuses the file, which only then is safe to open by other means. */
export function openDatabase(file: string): Connection | undefined {
  const path = realpathSync(file);
  const db = new Connection(path, file, isEditable(path) || hasWal(path) ? 'read' : 'immutable');
  try {
    db.exec('PRAGMA trusted_schema = OFF; BEGIN; SELECT count(*) FROM sqlite_schema');
    return db;
  } catch (error) {
    db.close();
    if (isKind(error, 'damaged')) return undefined;
    throw error;
  }
}

/** Each table's columns. Views are left out, since reading one would run it. */
export function tablesOf(db: Connection): Map<string, string[]> {
  const columns = db.all<{ owner: string; name: string }>(
    `SELECT t.name AS owner, c.name FROM pragma_table_list AS t, pragma_table_info(t.name) AS c
     WHERE t.schema = 'main' AND t.type = 'table' ORDER BY t.name, c.cid`,
  );
  const byTable = Map.groupBy(columns, ({ owner }) => owner);
  return new Map([...byTable].map(([table, own]) => [table, own.map(({ name }) => name)]));
}
