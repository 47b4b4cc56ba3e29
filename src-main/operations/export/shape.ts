// A stream's columns as they are written: as stored, or readable.

import { type Field, field, Table, utf8 } from '@uwdata/flechette';
import { getOrAdd } from '../../common/collections.ts';
import { claimName } from '../../common/words.ts';
import { columnOf } from '../../parquet/columns.ts';
import { conform, placesIn } from '../../parquet/union.ts';
import type { Mapping } from '../../parquet/writer.ts';
import type { Occupants } from '../../queries/table/occupants.ts';
import type { StreamSurvey } from './stream-survey.ts';

export interface Shape {
  /** `wanted` is a column's name before it is numbered to make it distinct. */
  columns: { field: Field; storedName: string; wanted: string }[];
  apply: (table: Table) => Table;
  /** Where its columns are among a file's, if no value has to be made or converted. */
  placesIn: (fields: readonly Field[]) => Mapping['places'] | undefined;
}

export function storedShape({ columns }: StreamSurvey): Shape {
  const known = new Map<readonly Field[], { places: Mapping['places'] | undefined }>();
  return {
    columns: columns.map(({ field: stored, name }) => ({
      field: { ...stored, name },
      storedName: stored.name,
      wanted: stored.name,
    })),
    apply: (table) => conform(table, columns),
    placesIn: (fields) => getOrAdd(known, fields, () => ({ places: placesIn(fields, columns) })).places,
  };
}

/** Columns are named for what they hold, and each row of a long table gets the labels that `support` has for it. */
export function readableShape(survey: StreamSurvey, support: StreamSurvey | undefined): Shape {
  const { encoder } = survey;
  const stored = storedShape(survey);
  if (!encoder?.titlesOf) return stored;
  const titles = encoder.titlesOf(survey.columns.map((column) => column.field));
  const keyPlace = stored.columns.findIndex(({ storedName }) => storedName === encoder.support?.keyColumn);
  const occupants = occupantsIn(keyPlace < 0 ? undefined : support);
  const keys = [...new Set([...occupants.values()].flatMap((labels) => [...labels.keys()]))];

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
    placesIn: (fields) => (keys.length === 0 ? stored.placesIn(fields) : undefined),
    apply(table) {
      const { children, numRows } = stored.apply(table);
      const rows =
        keys.length === 0 ? [] : Array.from(children[keyPlace] as Iterable<bigint>, (key) => occupants.get(key));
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

/** An occupant's first entry counts. */
function occupantsIn(support: StreamSurvey | undefined): Occupants {
  const occupants: Occupants = new Map();
  for (const table of support?.tables(() => undefined) ?? [])
    for (const [occupant, labels] of support?.encoder?.support?.labelsIn(table.schema.fields, table) ?? [])
      if (!occupants.has(occupant)) occupants.set(occupant, labels);
  return occupants;
}
