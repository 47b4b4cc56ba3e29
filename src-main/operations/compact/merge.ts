// Makes one segment of a run.

import type { Field, Table } from '@uwdata/flechette';
import type { Segment } from '../../archive/records.ts';
import { spanOf } from '../../common/span.ts';
import { rebuildSegment } from '../../encoders/rewrite.ts';
import { checkDecodes, decode, readFields } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import { decodeRuns, type Opened } from '../../parquet/gather.ts';
import { checkPages } from '../../parquet/pages.ts';
import { isRepackable } from '../../parquet/plain/repack.ts';
import { blame, inspect, type Piece } from '../../stream/piece.ts';
import { unite } from '../../stream/schema.ts';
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

  const [only = []] = fit.schemas;
  const isOneSchema = fit.schemas.length === 1;
  const fieldsOf = ({ file, footer }: Part): Field[] => (isOneSchema ? only : readFields(file, footer));
  // No name changes its type within a run, so no values need be read.
  const schema = unite(fit.schemas.map((own) => ({ fields: own, encoder: undefined, read: () => [] })));
  const fields = isOneSchema ? only : schema.fields;
  const shaped = ([table, part]: [Table, Part]): Table => (isOneSchema ? table : schema.conform(table, fieldsOf(part)));
  const content = { fields, tables: () => tablesOf(parts, throwIfCancelled).map(shaped) };

  const merged = rebuildSegment(merging.encoder, merging.stream, content, fit.keys ?? new Map(), (writer) => {
    const inOrder = [...fields.keys()];
    const copies = (part: Part): boolean => {
      const mapping = { fields, places: isOneSchema ? inOrder : schema.placesIn(fieldsOf(part)) };
      return isWorthCopying(part.footer) ? writer.copy(part, mapping) : writer.repack(part, mapping);
    };
    for (const rows of tablesOf(parts, throwIfCancelled, copies)) writer.add(shaped(rows));
  });

  // What was copied has been decoded already.
  const footer = readFooter(merged.bytes);
  if (parts.some((part) => isWorthCopying(part.footer))) checkPages(merged.bytes, footer);
  else checkDecodes(merged.bytes);
  const { rows } = footer;
  check(rows === fit.rows, `a merged segment of ${merging.stream} has ${rows} rows instead of ${fit.rows}`);
  return { first: 0n, last: 0n, ...spanOf(run), rows: totalRows(run), ...merged };
}

/** The rows in order, each batch with a part that has its columns, but for those of the parts that `copies` takes. */
function* tablesOf(
  parts: readonly Part[],
  throwIfCancelled: () => void,
  copies?: (part: Part) => boolean,
): Generator<[Table, Part]> {
  for (const [some, together] of decodeRuns(parts, ({ footer }) => !copies || !isRepackable(footer))) {
    if (together && some[0]) yield [together, some[0]];
    for (const part of together ? [] : some) {
      try {
        if (!copies?.(part)) for (const table of decode(part.file)) yield [table, part];
      } catch (error) {
        throw blame(part.piece, error);
      }
    }
    throwIfCancelled();
  }
}
