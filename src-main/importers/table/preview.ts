// What a plan shows of a table: first as its sample has it, so that a plan which has to ask can show that, and then as it was read.

import type { InputPreview } from '../../contract/imports.ts';
import { emptyPreview } from '../importing.ts';
import { membersOf } from './json-objects.ts';
import type { RowFile, Text } from './row-file.ts';
import type { Surveyed } from './survey.ts';

const PREVIEW_ROWS = 5;
const TYPE_NAMES = [
  ['integer', /INT(EGER)?$/],
  ['number', /^(DOUBLE|FLOAT|DECIMAL)/],
  ['boolean', /^BOOLEAN$/],
  ['text', /^VARCHAR$/],
] as const;

export function previewOf({ path, format, columns, sample, layout }: RowFile): InputPreview {
  const firstRows = sample.slice(0, PREVIEW_ROWS);
  return { ...emptyPreview(path, format), columns, firstRows, layout: layout ?? null };
}

export async function asRead({ staging, rows, columns }: Surveyed): Promise<InputPreview['read']> {
  const { file } = staging.files[0] ?? {};
  const cells = columns?.map(({ staged }) => `left(${staged}::VARCHAR, 200)`) ?? ['v0'];
  // Sorting every row's values for the first few would take as long as the import.
  const ids = await staging.query(`SELECT id FROM ${rows} ORDER BY id LIMIT ${PREVIEW_ROWS}`);
  const first = await staging.query(
    `SELECT ts, ${cells.join()} FROM ${rows} WHERE id <= ${Number(ids.at(-1)?.[0] ?? -1)} ORDER BY id`,
  );
  const keys = file?.columns.filter((name) => !file.nested?.includes(name)) ?? [];
  const valuesOf = (object: Text | undefined): Text[] => {
    const members = membersOf(Buffer.from(object ?? '{}'), (key) => keys.includes(key));
    return keys.map((key) => members.get(key)?.slice(0, 200) ?? null);
  };
  return {
    columns:
      columns?.map(({ name, type, unit = null, isEmpty, dropsDigits = false }) => {
        const known = TYPE_NAMES.find(([, pattern]) => pattern.test(type))?.[0];
        return { name, type: isEmpty ? null : (known ?? null), unit, dropsDigits };
      }) ?? keys.map((name) => ({ name, type: null, unit: null, dropsDigits: false })),
    rows: (first as [bigint, ...Text[]][]).map(([time, ...own]) => ({ time, cells: columns ? own : valuesOf(own[0]) })),
  };
}
