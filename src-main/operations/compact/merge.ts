// Makes one segment of a run.

import type { Table } from '@uwdata/flechette';
import type { Segment } from '../../archive/records.ts';
import { spanOf } from '../../common/span.ts';
import { rebuildSegment } from '../../encoders/rewrite.ts';
import { checkDecodes, decode, readFields } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import { decodeRuns, type Opened } from '../../parquet/gather.ts';
import { checkPages } from '../../parquet/pages.ts';
import { ColumnUnion, conform, placesIn } from '../../parquet/union.ts';
import { blame, inspect, type Piece } from '../content/piece.ts';
import { check } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';
import { isWorthCopying, type Merging, RunFit } from './fit.ts';

type Part = Opened & { piece: Piece };

/** `rows` adds up the catalog's, which count input rows and need not be Parquet's. */
export function mergeRun(run: readonly Piece[], merging: Merging, advance: (bytes: number) => void): Segment {
  const fit = new RunFit(merging);
  const parts = run.map((piece) => {
    const part = inspect(piece, (file) => ({ piece, file, footer: readFooter(file) }));
    check(fit.take(part) === undefined, `the segments of ${merging.stream} no longer fit together`);
    advance(piece.bytes);
    return part;
  });
  const throwIfCancelled = (): void => advance(0);

  const union = new ColumnUnion();
  for (const schema of fit.schemas) union.addSchema(schema);
  const columns = union.resolve(() => tablesOf(parts, throwIfCancelled));
  const [only = []] = fit.schemas;
  const isOneSchema = fit.schemas.length === 1;
  const fields = isOneSchema ? only : columns.map(({ field, name }) => ({ ...field, name }));
  const shaped = (table: Table): Table => (isOneSchema ? table : conform(table, columns));
  const content = { fields, tables: () => tablesOf(parts, throwIfCancelled).map(shaped) };

  const merged = rebuildSegment(merging.encoder, merging.stream, content, fit.keys ?? new Map(), (writer) => {
    const copies = (part: Part): boolean => {
      if (!isWorthCopying(part.footer)) return false;
      const places = isOneSchema ? [...fields.keys()] : placesIn(readFields(part.file), columns);
      return places !== undefined && writer.copy(part, { fields, places });
    };
    for (const table of tablesOf(parts, throwIfCancelled, copies)) writer.add(shaped(table));
  });

  // What was copied has been decoded already.
  const footer = readFooter(merged.bytes);
  if (parts.some((part) => isWorthCopying(part.footer))) checkPages(merged.bytes, footer);
  else checkDecodes(merged.bytes);
  const { rows } = footer;
  check(rows === fit.rows, `a merged segment of ${merging.stream} has ${rows} rows instead of ${fit.rows}`);
  return { first: 0n, last: 0n, ...spanOf(run), rows: totalRows(run), ...merged };
}

/** The rows in order, but for those of the parts that `copies` takes. */
function* tablesOf(
  parts: readonly Part[],
  throwIfCancelled: () => void,
  copies?: (part: Part) => boolean,
): Generator<Table> {
  for (const [some, together] of decodeRuns(parts)) {
    if (together) yield together;
    for (const part of together ? [] : some) {
      try {
        if (!copies?.(part)) yield* decode(part.file);
      } catch (error) {
        throw blame(part.piece, error);
      }
    }
    throwIfCancelled();
  }
}
