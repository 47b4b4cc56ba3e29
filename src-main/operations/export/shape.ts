// A stream's columns as they are written: as stored, or readable.

import { type Field, field, Table, utf8 } from '@uwdata/flechette';
import { claimName } from '../../common/words.ts';
import { columnOf } from '../../parquet/columns.ts';
import { labelKeysOf, occupantsOf } from '../../stream/occupants.ts';
import type { Scan } from '../../stream/scan.ts';

export interface Shape {
  /** `wanted` is a column's name before it is numbered to make it distinct. */
  columns: { field: Field; storedName: string; wanted: string }[];
  /** It takes the scan's rows. */
  apply: (table: Table) => Table;
}

export function storedShape({ schema }: Scan): Shape {
  return {
    columns: schema.columns.map(({ field: stored, name }) => ({
      field: { ...stored, name },
      storedName: stored.name,
      wanted: stored.name,
    })),
    apply: (table) => table,
  };
}

/** Columns are named for what they hold, and each row of a long table gets the labels that `support` has for it. */
export function readableShape(scan: Scan, support: Scan | undefined): Shape {
  const { encoder } = scan;
  const stored = storedShape(scan);
  if (!encoder?.titlesOf) return stored;
  const titles = encoder.titlesOf(scan.schema.columns.map((column) => column.field));
  const keyPlace = stored.columns.findIndex(({ storedName }) => storedName === encoder.support?.keyColumn);
  const occupants = occupantsOf(keyPlace < 0 ? undefined : support?.reader);
  const keys = labelKeysOf(occupants);

  const taken = new Set<string>();
  const named = (own: Field, storedName: string, wanted: string): Shape['columns'][number] => ({
    field: { ...own, name: claimName(wanted, taken) },
    storedName,
    wanted,
  });
  const values = stored.columns.map((column, index) =>
    named(column.field, column.storedName, titles[index] ?? column.wanted),
  );
  const columns = values.toSpliced(keyPlace + 1, 0, ...keys.map((key) => named(field(key, utf8()), key, key)));
  return {
    columns,
    apply({ children, numRows }) {
      const rows =
        keys.length === 0 ? [] : Array.from(children[keyPlace] as Iterable<bigint>, (key) => occupants?.get(key));
      const labels = keys.map((key) =>
        columnOf(
          utf8(),
          rows.map((own) => own?.get(key)),
          numRows,
        ),
      );
      return new Table(
        { fields: columns.map((column) => column.field) },
        children.toSpliced(keyPlace + 1, 0, ...labels),
      );
    },
  };
}
