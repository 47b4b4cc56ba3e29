// Short ways to write and read archives through the library. Whatever is opened is closed when the test ends.

import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { createEditor, createWriter, openEditor, openReader, openWriter } from '../../src-main/index.ts';
import { encoderModule } from './encoders.ts';
import { rows } from './sql.ts';

async function closedAfterwards(opening) {
  const handle = await opening;
  onTestFinished(() => handle.close());
  return handle;
}

export const reading = (archive, ...encoders) => closedAfterwards(openReader(archive, { encoders }));
export const editing = (archive, ...encoders) => closedAfterwards(openEditor(archive, { encoders }));
export const reopening = (file, options) => closedAfterwards(openWriter(file, options));

/** A new archive with one source, written with the text encoder unless another is given. */
export async function writing(scratch, { name = 'a.dendro', encoder = encoderModule(scratch), ...options } = {}) {
  const file = scratch.path(name);
  const writer = await closedAfterwards(createWriter(file, { encoder, ...options }));
  return { file, encoder, writer, source: await writer.addSource({ clockAnchor: 0n }) };
}

/** Rows of one stream. Each has the wall offset `ts` × 1000. */
export const at = (stream, ...times) =>
  times.map((ts) => ({ stream, ts: BigInt(ts), wallOffset: BigInt.asIntN(64, BigInt(ts) * 1000n), data: '{}' }));

/** A segment as the text encoder makes them. */
export const segment = (...times) => ({
  bytes: Buffer.from(times.join()),
  rows: times.length,
  first: BigInt(times[0]),
  last: BigInt(times.at(-1)),
});

/** Makes an archive with one source. In `streams`, an array is a segment and a number is a `wal` row. */
export async function built(scratch, streams, { name = 'a.dendro', schema, ...source } = {}) {
  const file = scratch.path(name);
  const editor = await createEditor(file, { schema });
  const id = await editor.addSource(source);
  for (const [stream, pieces] of Object.entries(streams)) {
    for (const piece of pieces) {
      await (Array.isArray(piece)
        ? editor.addSegment(id, stream, segment(...piece))
        : editor.addRows(id, at(stream, piece)));
    }
  }
  await editor.close();
  return file;
}

export const textOf = (bytes) => bytes && Buffer.from(bytes).toString();
export const texts = (segments) => Array.fromAsync(segments, ({ bytes }) => textOf(bytes));
export const timesOf = (rowsOrEntries) => Array.fromAsync(rowsOrEntries, ({ ts }) => Number(ts));

/** A stream's segments as text, and the times in its `wal`, by plain SQL. */
export function stored(file, stream = 's', sourceId = 1) {
  const select = (columns, table, order) =>
    rows(
      file,
      `SELECT ${columns} FROM ${table} WHERE source_id = ? AND stream = ? ORDER BY ${order}`,
      sourceId,
      stream,
    );
  return {
    segments: select('bytes', 'segments', 'seq').map(([bytes]) => textOf(bytes)),
    wal: select('ts', 'wal', 'ts').map(Number),
  };
}

export const clockOffsetsOf = (file) =>
  rows(file, 'SELECT ts, offset_ns FROM clock_offsets ORDER BY ts').map((pair) => pair.map(Number));

/** Takes the write lock, as another program would. Returns the function that lets go. */
export function lockOut(file) {
  const db = new Database(file);
  db.exec('BEGIN IMMEDIATE');
  onTestFinished(() => db.close());
  return () => db.close();
}
