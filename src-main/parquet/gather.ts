// Decoding a file costs more than thirty rows do. So a run of small files with one schema is decoded as one, made by laying
// each column's pages end to end.

import type { Table } from '@uwdata/flechette';
import { sum } from '../common/collections.ts';
import { isUnreadable } from '../common/errors.ts';
import { lookahead, submit } from '../compute/pool.ts';
import { checkedSize, fromIpc } from './codec.ts';
import { BATCH_BYTES } from './limits.ts';
import type { Chunk, Footer } from './footer.ts';
import { assemble, endToEnd, placedFrom } from './join.ts';
import { hasArrowOnlyType, hasLossyColumn } from './retype.ts';
import { DECODE } from './tasks.ts';

export interface Opened {
  file: Uint8Array;
  footer: Footer;
}

/** Below this many bytes to a column, a row group's own description is a large part of it. */
const SMALL_CHUNK_BYTES = 1024;
const MOST_FILES = 256;

export const hasSmallChunks = ({ groups }: Footer): boolean =>
  sum(groups, ({ chunks }) => sum(chunks, ({ length }) => length - SMALL_CHUNK_BYTES)) < 0;

/** Whether one's pages can follow the other's. A dictionary belongs to its own chunk. */
function canFollow(before: Footer, next: Footer): boolean {
  const model = before.groups[0]?.chunks ?? [];
  const fits = (chunk: Chunk, leaf: number): boolean =>
    chunk.dictionaryBytes === 0 && chunk.codec === model[leaf]?.codec;
  return (
    before.schemaKey !== undefined &&
    before.schemaKey === next.schemaKey &&
    model.every(fits) &&
    next.groups.every(({ chunks }) => chunks.every(fits))
  );
}

/** Groups neighbours that `decodeRuns` decodes together. Any other file is a run by itself. */
function* inRuns<Item extends Opened>(items: Iterable<Item>, mayJoin: (item: Item) => boolean): Generator<Item[]> {
  let [run, bytes]: [Item[], number] = [[], 0];
  for (const item of items) {
    const { footer } = item;
    const isSmall =
      mayJoin(item) &&
      footer.rows > 0 &&
      footer.groups.length === 1 &&
      hasSmallChunks(footer) &&
      !hasLossyColumn(footer);
    const [first] = run;
    if (
      first &&
      (!isSmall ||
        run.length === MOST_FILES ||
        bytes + footer.decodedBytes > BATCH_BYTES ||
        !canFollow(first.footer, footer))
    ) {
      yield run;
      [run, bytes] = [[], 0];
    }
    bytes += isSmall ? footer.decodedBytes : 0;
    if (isSmall) run.push(item);
    else yield [item];
  }
  if (run.length > 0) yield run;
}

/**
 * Each run with its rows, while the next is being decoded. There are none for a run of one, or where a file is damaged:
 * decoding them one by one then shows which.
 */
export function* decodeRuns<Item extends Opened>(
  items: Iterable<Item>,
  mayJoin: (item: Item) => boolean = () => true,
): Generator<[Item[], Table | undefined]> {
  // A file that is a run by itself may be large, and gains nothing by being read early.
  const begun: [Item[], (() => Table | undefined) | undefined][] = [];
  const finished = (leaving: number): [Item[], Table | undefined][] =>
    begun.splice(0, begun.length - leaving).map(([run, finish]) => [run, finish && unlessUnreadable(finish)]);
  for (const run of inRuns(items, mayJoin)) {
    const finish = run.length > 1 ? unlessUnreadable(() => beginDecoding(run)) : undefined;
    begun.push([run, finish]);
    yield* finished(finish ? lookahead() : 0);
  }
  yield* finished(0);
}

function beginDecoding(run: readonly Opened[]): () => Table | undefined {
  if (sum(run, ({ file, footer }) => checkedSize(file, footer)) > 2 * BATCH_BYTES) return () => undefined;
  const { footer: layout } = run.reduce((first) => first);
  const columns = (layout.groups[0]?.chunks ?? []).map((model, leaf) =>
    endToEnd(run.map(({ file, footer }) => placedFrom(file, footer.groups[0]?.chunks[leaf] ?? model))),
  );
  const rows = sum(run, ({ footer }) => footer.rows);
  const file = assemble(layout, [{ rows, columns }]);
  const finish = submit(DECODE, file.length, () => ({ file, rows }));
  return () => {
    const table = fromIpc(finish());
    return table.numRows === rows && !table.schema.fields.some(hasArrowOnlyType) ? table : undefined;
  };
}

function unlessUnreadable<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (isUnreadable(error)) return undefined;
    throw error;
  }
}
