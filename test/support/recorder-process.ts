// A stand-in for a recorder, in a process of its own. It takes one order a line, and answers each once it is durable.
// Arguments: the archive, then the stream of source 1 to append to.

import { createInterface } from 'node:readline';
import Database from 'better-sqlite3';
import { jsonEncoder } from '../../src-main/encoders/json/encoder.ts';

const [file, stream] = process.argv.slice(2);
const db = new Database(file).defaultSafeIntegers(true);
db.pragma('wal_autocheckpoint = 0');
const value = (sql) => db.prepare(sql).pluck().get({ stream });
const OWN = 'source_id = 1 AND stream = :stream';

let newest = value(
  `SELECT max(ts) FROM (SELECT ts FROM wal WHERE ${OWN} UNION SELECT last_ts FROM segments WHERE ${OWN})`,
);

function append(count) {
  for (let row = 0; row < count; row++) {
    newest += 1_000_000_000n;
    db.prepare('INSERT INTO wal VALUES (1, ?, ?, 0, ?)').run(stream, newest, Buffer.from(`{"at":${newest}}`));
  }
}

/** As upstream does it: the segment in one commit, and the deletion of its rows in another. */
function seal() {
  const rows = db
    .prepare(`SELECT ts, wall_offset AS wallOffset, row AS bytes FROM wal WHERE ${OWN} ORDER BY ts`)
    .all({ stream });
  const segment = jsonEncoder.encode({}, rows);
  const seq = value(`SELECT max(seq) + 1 FROM segments WHERE ${OWN}`);
  const sql =
    'INSERT INTO segments (source_id, stream, seq, rows, first_ts, last_ts, bytes) VALUES (1, ?, ?, ?, ?, ?, ?)';
  db.prepare(sql).run(stream, seq, segment.rows, segment.first, segment.last, segment.bytes);
  db.prepare(`DELETE FROM wal WHERE ${OWN}`).run({ stream });
}

const orders = {
  append,
  churn(rounds) {
    for (let round = 0; round < rounds; round++) {
      append(3);
      seal();
    }
  },
  finish() {
    db.exec('UPDATE sources SET complete = 1').close();
  },
};

console.log('ready');
for await (const line of createInterface({ input: process.stdin })) {
  const [order, count] = line.split(' ');
  orders[order](Number(count));
  console.log('done');
}
