// Looks into archives and shapes them with plain SQLite, apart from the code under test.

import { randomUUID } from 'node:crypto';
import Database from 'better-sqlite3';

// The engine sets this too, but a test may open a database before it loads the engine.
process.env.SQLITE_USE_URI = '1';

function withDatabase(file, work) {
  const db = new Database(file).defaultSafeIntegers(true);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

export const execute = (file, sql) => void withDatabase(file, (db) => db.exec(sql));
export const run = (file, sql, ...values) => void withDatabase(file, (db) => db.prepare(sql).run(...values));
export const rows = (file, sql, ...values) =>
  withDatabase(file, (db) =>
    db
      .prepare(sql)
      .raw()
      .all(...values),
  );
export const column = (file, sql, ...values) => rows(file, sql, ...values).map(([value]) => value);

/** Every row of every table. */
export function contents(file) {
  const tables = column(file, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name");
  return Object.fromEntries(tables.map((table) => [table, rows(file, `SELECT * FROM ${table}`)]));
}

/** A `json/1` archive with one source and no rows. */
export function emptyArchive(scratch, name = 'made.dendro') {
  const file = scratch.fixture('json-v4', name);
  execute(file, 'DELETE FROM segments; DELETE FROM wal; DELETE FROM caller_rows; DELETE FROM clock_offsets; VACUUM');
  return file;
}

/** The same with an encoder that Cambium lacks, so that any bytes pass for a segment. */
export function opaqueArchive(scratch) {
  const file = emptyArchive(scratch);
  execute(file, `UPDATE sources SET metadata = '{"encoder":"other/1"}'`);
  return file;
}

/** Positions go by uuid, so a test that follows an archive needs its own. */
export function ownCopy(scratch, fixture, name) {
  const file = scratch.fixture(fixture, name);
  run(file, 'UPDATE sources SET uuid = ? || id', randomUUID());
  return file;
}

/** Appends `[ts, text or bytes]` rows to a stream of source 1. */
export function append(file, stream, timedRows) {
  withDatabase(file, (db) => {
    const insert = db.prepare('INSERT INTO wal VALUES (1, ?, ?, 0, ?)');
    db.transaction(() => timedRows.forEach(([ts, row]) => insert.run(stream, BigInt(ts), Buffer.from(row))))();
  });
}

export function addSegment(file, stream, first, last, bytes, count = last - first + 1) {
  const sql = `INSERT INTO segments (source_id, stream, seq, rows, first_ts, last_ts, bytes)
               VALUES (1, ?, (SELECT count(*) FROM segments), ?, ?, ?, ?)`;
  run(file, sql, stream, count, first, last, Buffer.from(bytes));
}

/** `count` rows `{"n":ts}`, at `first` and each nanosecond after. */
export const numbered = (first, count) =>
  Array.from({ length: count }, (_, index) => [first + index, `{"n":${first + index}}`]);
