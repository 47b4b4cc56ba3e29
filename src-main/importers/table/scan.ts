// One pass over a table's rows, which gives each its stream and time.

import { basename } from 'node:path';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { earlier, later } from '../../common/span.ts';
import { formatCount, listed } from '../../common/words.ts';
import type { DateOrder, RefusedRow } from '../../contract/imports.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { IncomingStream } from '../importing.ts';
import type { RowFile, Text } from './row-file.ts';
import { MIDNIGHT, type TimeColumn } from './time-column.ts';
import { ColumnTimes } from './times.ts';

const NO_VALUE = '(none)';

export interface KeyedFile {
  file: RowFile;
  time: TimeColumn;
  by: string[];
}

export interface Table {
  /** The stream, or what goes before an entity in its stream's name. Empty for nothing. */
  name: string;
  files: KeyedFile[];
  order: DateOrder | undefined;
}

export interface ScannedStream extends IncomingStream {
  /** Its place among the table's streams. */
  id: number;
  /** The values that it was split by, as JSON. Its name can be ambiguous, since they may hold its separator. */
  key: string;
}

export interface Scan {
  streams: ScannedStream[];
  /** Whether no stream's time ever runs backwards. */
  isInOrder: boolean;
  /** Rows that were given a later time, to keep their order. */
  delayed: number;
  order: DateOrder | undefined;
  /** The first date that was read without knowing the order. */
  guessed: { date: string; path: string } | undefined;
}

export interface Scanner {
  needsObjects: boolean;
  /** `file` is its place among the table's. */
  row?(stream: ScannedStream, time: bigint, object: () => string, file: number): void;
  refuse(row: RefusedRow): void;
  progress(path: string, fraction: number): void;
}

export async function scanTable({ name, files, order }: Table, scanner: Scanner): Promise<Scan> {
  const streams = new Map<string, ScannedStream>();
  const scan: Scan = { streams: [], isInOrder: true, delayed: 0, order, guessed: undefined };

  for (const [index, { file, time: column, by }] of files.entries()) {
    const { path } = file;
    const times = new ColumnTimes(column.unit, column.isUnitGuessed, scan.order);
    const timeColumns = column.clock === undefined ? [column.name] : [column.name, column.clock];
    const refuse = (line: number, reason: string): void => scanner.refuse({ file: path, line, reason });

    const timeOf = (line: number, [date, clock]: Text[]): bigint | undefined => {
      const text = column.clock === undefined || !date ? date : `${date.replace(MIDNIGHT, '')} ${clock ?? '?'}`;
      try {
        if (text) return times.read(text);
        refuse(line, `it has no ${column.name}`);
      } catch (error) {
        refuse(line, `its ${column.name}, "${text?.slice(0, 80)}", ${messageOf(error)}`);
      }
      return undefined;
    };

    const streamOf = (cells: Text[], time: bigint): ScannedStream => {
      const entity = cells.slice(timeColumns.length).map((cell) => (cell ?? '') || NO_VALUE);
      const key = JSON.stringify(entity);
      let stream = streams.get(key);
      if (stream) return stream;
      if (streams.size === LIMITS.importedStreams) {
        const cause = `${listed(by)} in ${basename(path)} would give over ${formatCount(LIMITS.importedStreams)} streams`;
        throw new CambiumError('limit', `${cause}. Choose a column with fewer values${hint({ field: 'by' })}.`);
      }
      const joined = (name ? [name, ...entity] : entity).join('/').toWellFormed();
      stream = { id: streams.size, key, name: joined, rows: 0, bytes: 0, first: time, last: time };
      streams.set(key, stream);
      return stream;
    };

    await file.read([...timeColumns, ...by], {
      needsObjects: scanner.needsObjects,
      refuse,
      progress: (fraction) => scanner.progress(path, (index + fraction) / files.length),
      row(line, cells, bytes, object) {
        const given = timeOf(line, cells);
        if (given === undefined) return false;
        const stream = streamOf(cells, given);
        const time = file.keepsOrder ? later(given, stream.last) : given;
        if (time !== given) scan.delayed++;
        scan.isInOrder &&= time >= stream.last;
        stream.first = earlier(stream.first, time);
        stream.last = later(stream.last, time);
        stream.rows++;
        stream.bytes += bytes;
        scanner.row?.(stream, time, object, index);
        return true;
      },
    });
    scan.order = times.order;
    if (times.guessed !== undefined) scan.guessed ??= { date: times.guessed, path };
  }
  return { ...scan, streams: [...streams.values()] };
}
