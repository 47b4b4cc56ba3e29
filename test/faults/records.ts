// An archive's segments and live rows, with the pages that each lies on, as plain SQLite tells it.

import { hash } from 'node:crypto';
import { rows } from '../support/sql.ts';

const LIVE = `ts > ifnull((SELECT max(last_ts) FROM segments WHERE source_id = wal.source_id AND stream = wal.stream), -1e19)`;
const SELECTS = {
  segments: 'SELECT rowid, bytes, rows, 1 FROM segments ORDER BY rowid',
  wal: `SELECT rowid, CAST(row AS BLOB), 1, ${LIVE}, ts FROM wal ORDER BY rowid`,
};

/** What tells one record from another, whichever source, stream or `seq` it is filed under. */
const identityOf = (bytes, ts = '') => `${ts} ${hash('sha1', bytes)}`;

export function recordsOf(file) {
  return Object.entries(SELECTS).flatMap(([table, sql]) => {
    const pages = rows(file, 'SELECT path, pageno, pagetype, ncell FROM dbstat WHERE name = ? ORDER BY path', table);
    const overflow = Map.groupBy(pages, ([path]) => path.split('+')[0]);
    const cells = pages.flatMap(([path, leaf, type, count]) =>
      Array.from({ length: type === 'leaf' ? Number(count) : 0 }, (_, cell) => {
        const chain = overflow.get(path + cell.toString(16).padStart(3, '0')) ?? [];
        return [leaf, ...chain.map(([, page]) => page)].map(Number);
      }),
    );
    return rows(file, sql).map(([, bytes, count, isLive, ts], index) => ({
      identity: identityOf(bytes, ts),
      rows: isLive ? Number(count) : 0,
      pages: cells[index],
    }));
  });
}

export const total = (records) => records.reduce((sum, record) => sum + record.rows, 0);
