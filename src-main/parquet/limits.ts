// What a Parquet file may claim. It is checked before anything is decoded. docs/limits.md lists these too.

import { CambiumError } from '../common/errors.ts';
import { formatCount, formatSize } from '../common/words.ts';

export const PARQUET_LIMITS = {
  footerBytes: 100e6,
  columns: 100_000,
  nesting: 32,
  decodedBytes: 16e9,
  /** Text that a dictionary or a shared prefix stands for, and that takes no room of its own in the file. */
  repeatedBytes: 1e9,
  /** A row, or one page of one column, is decoded in one piece. */
  pieceBytes: 256e6,
};

export function requireWithin(limit: keyof typeof PARQUET_LIMITS, claimed: number, what: string): void {
  if (claimed <= PARQUET_LIMITS[limit]) return;
  const say = limit.endsWith('Bytes') ? formatSize : formatCount;
  throw new CambiumError('limit', `it claims ${say(claimed)} ${what}, and the limit is ${say(PARQUET_LIMITS[limit])}`);
}

/** WebAssembly memory never shrinks, so a file is decoded in batches of about this size. */
export const BATCH_BYTES = 24 * 2 ** 20;
