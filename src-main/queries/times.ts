// The times of a stream's rows. Live rows need no encoder for this.

import { timeIndex } from '../stream/outline.ts';
import type { Run, StreamReader } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';

/** In order. Undefined where nothing says which column is time, and empty or short where the segment is damaged. */
export function timesIn(archive: ArchiveReader, reader: StreamReader, run: Run): Iterable<bigint> | undefined {
  if (run.first === reader.stream.firstLive) return archive.snapshot.liveTimes(reader.place);
  const [piece] = run.pieces();
  const outline = piece && reader.outline(piece);
  if (!piece || !outline) return reader.encoder ? [] : undefined;
  const index = timeIndex(reader, outline.columns);
  if (index < 0) return undefined;
  const times = reader.values(piece, index);
  return times.every((time) => typeof time === 'bigint') ? BigInt64Array.from(times).sort() : undefined;
}
