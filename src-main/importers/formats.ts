// Tells an input's format by its content.

import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { explaining } from '../archive/failures.ts';
import { openDatabase, tablesOf } from '../archive/foreign.ts';
import { SQLITE_MAGIC } from '../archive/identify.ts';
import { RawFile } from '../archive/pages/raw-file.ts';
import { APPLICATION_ID } from '../archive/schema.ts';
import type { ImportFormat } from '../contract/imports.ts';
import { isParquet } from '../parquet/footer.ts';
import { ParquetReader } from '../parquet/reader.ts';
import { badInput, readingInput } from './importing.ts';
import { isRezolusRecording } from './rezolus/parquet.ts';
import { eventTablesIn } from './table/event-log.ts';
import { LOG_FOLDER } from './table/timeseries-log.ts';

/** `text` is CSV or JSON Lines, which only decoding tells apart. */
export type Kind = Exclude<ImportFormat, 'csv' | 'jsonl'> | 'text' | 'folder' | 'archive';

export function kindOf(file: string): Kind {
  const stats = explaining(file, () => statSync(file));
  if (stats.isDirectory()) return existsSync(join(file, LOG_FOLDER)) ? 'timeseries-table' : 'folder';
  if (!stats.isFile()) throw badInput(file, 'is a pipe or a device. An import reads its input twice, so save it first');
  if (stats.size === 0) throw badInput(file, 'is empty (0 bytes)');
  return databaseKind(file) ?? plainKind(file);
}

function databaseKind(file: string): Kind | undefined {
  using db = openDatabase(file);
  // SQLite takes a file of one byte for an empty database.
  if (!db || db.pragma('page_count') === 0n) return undefined;
  if (Number(db.pragma('application_id')) === APPLICATION_ID) return 'archive';
  const tables = tablesOf(db);
  if (tables.has('recordings')) return 'rez-sqlite';
  if (eventTablesIn(tables).length > 0) return 'event-log';
  throw badInput(file, 'is a SQLite file, but neither a .rez recording nor an event log');
}

function plainKind(file: string): Kind {
  using raw = new RawFile(file);
  const head = raw.read(0, 512);
  if (isParquet(head))
    return readingInput(file, () => isRezolusRecording(new ParquetReader(raw))) ? 'rezolus-parquet' : 'parquet';
  const start = head.toString('latin1');
  if (start.startsWith('ustar', 257)) return 'rez-tar';
  if (start.startsWith(SQLITE_MAGIC)) throw badInput(file, 'is a SQLite file that is damaged or cut short');
  if (start.startsWith('PK\x03\x04') || start.startsWith('\xd0\xcf\x11\xe0'))
    throw badInput(file, 'is a workbook or a zip file. Save it as CSV, or unpack it');
  return 'text';
}
