// Whether a table's files can keep their own types.

import { Type } from '@uwdata/flechette';
import type { ParquetFile } from './parquet.ts';
import type { RowFile } from './row-file.ts';
import type { Table } from './scan.ts';

export type Types = ParquetFile['types'];

/** DuckDB unites any types of one of these without loss. */
const FAMILIES = [
  /^(U?(TINYINT|SMALLINT|INTEGER)|BIGINT)$/,
  /^U(TINYINT|SMALLINT|INTEGER|BIGINT)$/,
  /^(FLOAT|DOUBLE|U?(TINYINT|SMALLINT))$/,
  /^(DOUBLE|U?(TINYINT|SMALLINT|INTEGER))$/,
];

const isParquet = (file: RowFile): file is ParquetFile => 'types' in file;

/** Undefined unless all the files are Parquet, and one type holds each column's values. */
export function commonTypes({ files }: Table): Types | undefined {
  const parquet = files.map(({ file }) => file).filter(isParquet);
  if (parquet.length < files.length) return undefined;
  const constants = new Set(parquet.flatMap((file) => [...(file.constants?.keys() ?? [])]));
  const types = new Map<string, NonNullable<ReturnType<Types['get']>>>();
  // DuckDB takes names that differ only by case for one.
  for (const uses of Map.groupBy(
    parquet.flatMap((file) => [...file.types]),
    ([name]) => name.toLowerCase(),
  ).values()) {
    const filled = uses.filter(([, { field }]) => field?.type.typeId !== Type.Null);
    const [name, type] = filled[0] ?? uses[0] ?? [];
    const kinds = [...new Set(filled.map(([, { sql }]) => sql))];
    const isUnited = kinds.length <= 1 || FAMILIES.some((family) => kinds.every((kind) => family.test(kind)));
    if (name === undefined || !type || !isUnited || constants.has(name) || uses.some(([spelling]) => spelling !== name))
      return undefined;
    types.set(name, type);
  }
  return types;
}
