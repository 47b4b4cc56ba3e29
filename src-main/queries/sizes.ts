import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { ALL_TIME } from '../common/span.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { ColumnSizes, Sizes } from '../contract/tables.ts';
import { sourceKeyOf } from '../contract/totals.ts';
import { readFooter } from '../parquet/footer.ts';
import { columnBytes } from '../parquet/project.ts';
import { infoOf } from '../stream/outline.ts';
import type { StreamReader } from '../stream/reader.ts';
import { unite } from '../stream/schema.ts';
import type { ArchiveReader } from './archive-reader.ts';

export function sizesOf(snapshot: Snapshot, sources: readonly SourceInfo[]): Sizes {
  const streams = sources.flatMap((source) => {
    const totals = new Map(source.streams.map((stream) => [stream.name, stream]));
    const entries = new Map(snapshot.callerStore.totals(source.id).map(({ name, bytes }) => [name, bytes]));
    return [...new Set([...totals.keys(), ...entries.keys()])].map((stream) => ({
      ...sourceKeyOf(source),
      stream,
      sealed: totals.get(stream)?.bytes ?? 0,
      live: totals.get(stream)?.liveBytes ?? 0,
      indexes: snapshot.indexBytes({ sourceId: source.id, stream }),
      callerStore: entries.get(stream) ?? 0,
    }));
  });
  const [{ bytes: pageBytes, freeBytes }, bytes] = [snapshot.size(), snapshot.bytesOnDisk()];
  const walOverhead = Math.max(0, bytes - pageBytes);
  return { bytes, freeBytes, walOverhead, documentBytes: snapshot.documents.bytes(), streams };
}

export function columnSizes(archive: ArchiveReader, reader: StreamReader): ColumnSizes {
  const sealed = { ...ALL_TIME, to: reader.stream.seal ?? ALL_TIME.from };
  const pieces = [...reader.pieces(sealed)];
  const schema = unite(pieces.map(([piece, outline]) => reader.schemaOf(piece, outline)));
  const totals = schema.columns.map(() => 0);
  for (const [piece, { fields }] of pieces) {
    const sizes = reader.unlessDamaged(piece, (bytes) => columnBytes(readFooter(bytes)));
    schema
      .placesIn(fields)
      .forEach((place = -1, index) => (totals[index] = (totals[index] ?? 0) + (sizes?.[place] ?? 0)));
  }
  const sized = schema.columns.map((column, index) => ({ ...infoOf(column), bytes: totals[index] ?? 0 }));
  return {
    columns: sized,
    otherBytes: reader.stream.bytes - sum(sized, ({ bytes }) => bytes),
    ...archive.lacking(sealed),
  };
}
