import { CambiumError } from '../common/errors.ts';
import { formatSize } from '../common/words.ts';

/** The most that Cambium reads or writes. docs/limits.md lists these too. */
export const LIMITS = {
  /** One row, or one entry of the caller store. */
  rowBytes: 32e6,
  /** Rows that were handed to a writer and are not yet durable. */
  waitingBytes: 256e6,
  documentBytes: 32e6,
  /** A source's labels, or its metadata. */
  metadataBytes: 64e6,
  /** A segment as it is stored, or its index. */
  segmentBytes: 500e6,
  /** One signed receipt, without the content that it signs. */
  receiptBytes: 1e6,
  noteCharacters: 10_000,
  /** One frame of replication, which the protocol sets. */
  frameBytes: 64 * 2 ** 20,
  /** The segments that one query unpacks, and the rows that it returns unless it is given a limit or a file. */
  queryBytes: 8e9,
  queryRows: 10_000,
  /** The samples that one expression reads of one source, and the points that it answers with. */
  querySamples: 100e6,
  queryPoints: 5e6,
  /** In one stream. More means a bucket far shorter than the time between rows. */
  coverageGaps: 1e6,
  /** That one import makes. */
  importedStreams: 100_000,
  /** Different headers in one CSV file. */
  tablesInFile: 1000,
  /** Keys that get a column in one JSON segment. The rest share one. */
  jsonColumns: 5000,
};

export const overLimit = (what: string, bytes: number, limit: number): CambiumError =>
  new CambiumError('limit', `${what} has ${formatSize(bytes)}, and the limit is ${formatSize(limit)}.`);
