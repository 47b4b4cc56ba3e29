// An event log of eventuary-sqlite. Its table may have any name, and only `sequence` orders it.

import type { Connection } from '../../archive/connection.ts';
import { tablesOf } from '../../archive/foreign.ts';
import { quoted } from '../../common/sql-text.ts';
import { type Importing, readingInput } from '../importing.ts';
import { CleanCsv, objectRows } from './clean-csv.ts';
import { withText } from './json-objects.ts';
import { type RowFile, SAMPLE_ROWS, type Text } from './row-file.ts';

const TELLING_COLUMNS = ['sequence', 'organization', 'namespace', 'topic', 'payload', 'timestamp'];

export const eventTablesIn = (tables: ReadonlyMap<string, string[]>): [string, string[]][] =>
  [...tables].filter(([, columns]) => TELLING_COLUMNS.every((name) => columns.includes(name)));

/** By table. */
export function eventLogs(path: string, importing: Importing): Map<string, RowFile> {
  const db = importing.holdDatabase(path);
  return readingInput(
    path,
    () =>
      new Map(
        eventTablesIn(tablesOf(db)).map(([table, columns]) => [table, eventLog(path, db, table, columns, importing)]),
      ),
  );
}

/** A payload is stored in an envelope that repeats `content_type`. Text that is not JSON is kept as text. */
function memberOf(column: string): string {
  const name = quoted(column);
  if (column === 'payload') return `iif(json_valid(${name}), json(ifnull(${name} -> '$.data', ${name})), ${name})`;
  if (column === 'metadata') return `iif(json_valid(${name}), json(${name}), ${name})`;
  return `iif(typeof(${name}) = 'blob', hex(${name}), ${name})`;
}

function eventLog(path: string, db: Connection, table: string, columns: string[], importing: Importing): RowFile {
  const select = (names: readonly string[], more: string): string =>
    `SELECT json_array(${names.map((name) => `CAST(${quoted(name)} AS TEXT)`).join()}) AS cells ${more} FROM ${quoted(table)} ORDER BY sequence`;
  const cellsOf = ({ cells }: { cells: string }): Text[] => JSON.parse(cells) as Text[];
  return {
    path,
    format: 'event-log',
    columns,
    sample: db.all<{ cells: string }>(`${select(columns, '')} LIMIT ${SAMPLE_ROWS}`).map(cellsOf),
    stated: { time: 'timestamp' },
    keepsOrder: true,

    open: (keyed, asText) =>
      readingInput(path, () => {
        const total = Number(db.value(`SELECT count(*) FROM ${quoted(table)}`));
        const sql = select(
          keyed,
          `, sequence, json_object(${columns.map((name) => `?, ${memberOf(name)}`).join()}) AS object`,
        );
        const copy = new CleanCsv(importing.temporaryFile(), keyed.length + 1);
        let done = 0;
        for (const row of db.each<{ cells: string; sequence: bigint; object: string }>(sql, ...columns)) {
          if (done++ % 1000 === 0) importing.step(`Reading ${table}`, done / total);
          copy.add(Number(row.sequence), [...cellsOf(row), withText(Buffer.from(row.object), asText)]);
        }
        return objectRows(copy, keyed);
      }),
  };
}
