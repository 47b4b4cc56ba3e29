// Cuts one of Rezolus's older Parquet files into segments as it writes them today.

import { type Field, Table } from '@uwdata/flechette';
import type { Editor } from '../../archive/editor.ts';
import type { StreamKey } from '../../archive/records.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME, joinSpans, type Span } from '../../common/span.ts';
import { FORMAT_KEY, kindOf, POWER_KEYS, TIMESTAMP } from '../../encoders/rezolus/columns.ts';
import { namesIndex } from '../../encoders/rezolus/names-index.ts';
import { isUint64, metadataOf } from '../../parquet/columns.ts';
import { cutInto } from '../../parquet/cut.ts';
import type { ParquetReader } from '../../parquet/reader.ts';
import { ParquetWriter } from '../../parquet/writer.ts';
import { addChecked } from '../../stream/seal.ts';
import { badInput, type Importing, type IncomingStream, readingInput } from '../importing.ts';

const SEGMENT = { rows: 900, bytes: 8 * 2 ** 20 };

export interface OldFile {
  /** For messages. */
  name: string;
  reader: ParquetReader;
  /** Its future segments. */
  parts: (Span & { rows: number })[];
}

/** With `byGroup`, each row group is a segment. */
export function surveyOldFile(name: string, reader: ParquetReader, byGroup = false): OldFile {
  const groups = byGroup ? reader.footer.groups.filter(({ rows }) => rows > 0) : [];
  const most = Math.min(SEGMENT.rows, Math.ceil((SEGMENT.bytes * reader.footer.rows) / reader.size));
  const parts: OldFile['parts'] = [];
  for (const time of timesOf(name, reader)) {
    const part = parts.at(-1);
    if (!part || part.rows === (groups[parts.length - 1]?.rows ?? most))
      parts.push({ first: time, last: time, rows: 1 });
    else Object.assign(part, joinSpans(part, { first: time, last: time }), { rows: part.rows + 1 });
  }
  return { name, reader, parts };
}

export function* timesOf(name: string, reader: ParquetReader): Generator<bigint> {
  const index = reader.fields().findIndex((field) => field.name === TIMESTAMP && isUint64(field.type));
  if (index < 0) throw badInput(name, `has no ${TIMESTAMP} column of unsigned 64-bit integers`);
  for (const table of reader.tables([index])) {
    for (const time of table.getChildAt(0) as Iterable<bigint | null>) {
      if (time === null || time >= ALL_TIME.to) throw badInput(name, `has a ${TIMESTAMP} that is null, or past 2262`);
      yield time;
    }
  }
}

/** Undefined if the files have no rows. */
export function streamOf(name: string, files: Iterable<OldFile>): IncomingStream | undefined {
  let stream: IncomingStream | undefined;
  for (const { name: file, parts, reader } of files) {
    for (const part of parts) {
      if (stream && part.first < stream.last)
        throw badInput(
          file,
          `has rows out of time order. To sort it as a plain table, name its time column${hint({ field: 'time', value: TIMESTAMP })}`,
        );
      const bytes = (stream?.bytes ?? 0) + Math.round((reader.size * part.rows) / reader.footer.rows);
      stream = { name, ...joinSpans(stream, part), rows: (stream?.rows ?? 0) + part.rows, bytes };
    }
  }
  return stream;
}

/** `extend` may add columns. */
export function storeOldFile(
  { name, reader, parts }: OldFile,
  fileKeys: ReadonlyMap<string, string>,
  [editor, key]: [Editor, StreamKey],
  { step }: Importing,
  extend = (table: Table): Table => table,
): void {
  readingInput(name, () => {
    const fields = reader.fields().map(withCurrentType);
    const series = fields.flatMap((field) => {
      const kind = kindOf(field);
      return kind ? { column: { kind, field, metadata: metadataOf(field) } } : [];
    });
    const format = series.some(({ column }) => column.kind === 'gaugeHistogram') ? '2' : '1';
    const keys = new Map(fileKeys).set(FORMAT_KEY, format);
    const index = namesIndex(series, keys);

    let [writer, chunks, done]: [ParquetWriter | undefined, Uint8Array[], number] = [undefined, [], 0];
    for (const { table, part, isLast } of cutInto(reader.tables(), parts)) {
      writer ??= new ParquetWriter((bytes) => chunks.push(bytes), keys);
      writer.add(extend(new Table({ fields }, table.children)));
      step(`Converting ${key.stream}`, (done += table.numRows) / reader.footer.rows);
      if (!isLast) continue;
      writer.finish();
      addChecked(editor, key, { ...part, bytes: Buffer.concat(chunks), index });
      [writer, chunks] = [undefined, []];
    }
  });
}

function withCurrentType(field: Field): Field {
  const metadata = metadataOf(field);
  const isHistogram = kindOf(field) === 'histogram' && POWER_KEYS.every((power) => metadata.has(power));
  return isHistogram ? { ...field, metadata: new Map(metadata).set('metric_type', 'counter_histogram') } : field;
}

/** As Rezolus's own conversion has it. */
export function withProducerVersion(metadata: ReadonlyMap<string, string>): Map<string, string> {
  const version = metadata.get('producer_version') ?? metadata.get('version');
  return version === undefined ? new Map(metadata) : new Map(metadata).set('producer_version', version);
}
