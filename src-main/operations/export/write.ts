import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { readFooter } from '../../parquet/footer.ts';
import { conform } from '../../parquet/union.ts';
import { ParquetWriter } from '../../parquet/writer.ts';
import { check } from '../support/job.ts';
import type { StreamSurvey } from './stream-survey.ts';

/** Writes a stream's file, and returns its rows and size. If damage leaves it no rows, there is no file. */
export function writeStream(
  survey: StreamSurvey,
  path: string,
  advance: (bytes: number) => void,
): { rows: number; bytes: number } {
  fs.mkdirSync(dirname(path), { recursive: true });
  const descriptor = fs.openSync(path, 'wx+');
  let rows = 0;
  try {
    const writer = new ParquetWriter((bytes) => fs.writeFileSync(descriptor, bytes), survey.keys ?? new Map());
    for (const table of survey.tables(({ bytes }) => advance(bytes))) {
      writer.add(conform(table, survey.columns));
      rows += table.numRows;
    }
    if (rows === 0) return { rows, bytes: 0 };

    writer.finish();
    fs.fsyncSync(descriptor);
    const { size } = fs.fstatSync(descriptor);
    check(rowsInFooter(descriptor, size) === rows, `the file of ${survey.place.stream} does not hold its ${rows} rows`);
    return { rows, bytes: size };
  } finally {
    fs.closeSync(descriptor);
    if (rows === 0) fs.rmSync(path);
  }
}

function rowsInFooter(descriptor: number, size: number): number {
  const ending = (length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    fs.readSync(descriptor, bytes, 0, length, size - length);
    return bytes;
  };
  return readFooter(ending(ending(8).readUInt32LE() + 8)).rows;
}
