// What a Parquet file may claim. It is checked before anything is decoded. docs/limits.md lists these too.

import { CambiumError } from '../common/errors.ts';
import { formatCount, formatSize } from '../common/words.ts';
import type { Footer, SchemaElement } from './footer.ts';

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

export function checkFooter({ rows, decodedBytes, schema }: Footer): void {
  requireWithin('columns', schema.filter(({ children }) => children === 0).length, 'columns');
  requireWithin('nesting', depthOf(schema), 'levels of nesting');
  requireWithin('pieceBytes', decodedBytes / Math.max(rows, 1), 'for each row');
}

function depthOf(schema: readonly SchemaElement[]): number {
  const unfinished: number[] = [];
  let deepest = 0;
  for (const { children } of schema) {
    deepest = Math.max(deepest, unfinished.length - 1);
    unfinished.push((unfinished.pop() ?? 1) - 1, children);
    while (unfinished.at(-1) === 0) unfinished.pop();
  }
  return deepest;
}
