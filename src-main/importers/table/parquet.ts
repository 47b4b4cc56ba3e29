// Any Parquet file, read by DuckDB.

import { type DataType, type Field, Type } from '@uwdata/flechette';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { quoted } from '../../common/sql-text.ts';
import { checkedSize } from '../../parquet/codec.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import { badInput, readingInput } from '../importing.ts';
import { explainingDuck, forEachChunk, pathLiteral } from './duck.ts';
import { type RowFile, SAMPLE_ROWS, type Text } from './row-file.ts';

export interface ParquetFile extends RowFile {
  /** By the name that DuckDB gives each column. */
  readonly types: ReadonlyMap<string, { sql: string; field: Field | undefined }>;
}

/** DuckDB reads a longer decimal as a double. */
const MOST_DIGITS = 38;
const isTooFine = (type: DataType): boolean =>
  type.typeId === Type.Decimal
    ? type.precision > MOST_DIGITS
    : 'children' in type && type.children.some((child) => isTooFine(child.type));

const asText = (name: string): string => `${quoted(name)}::VARCHAR`;

export function parquetFile(path: string, duck: DuckDb): Promise<ParquetFile> {
  using raw = new RawFile(path);
  const {
    footer: { rows, decodedBytes },
    fields,
  } = readingInput(path, () => {
    const reader = new ParquetReader(raw);
    // DuckDB would hand over text that is repeated past the limit, until memory ran out.
    const repeating = reader.repeatingColumns();
    if (repeating.length > 0) for (const group of reader.rowGroups(repeating)) checkedSize(group);
    return { footer: reader.footer, fields: reader.fields() };
  });
  const tooFine = fields.find(({ type }) => isTooFine(type));
  if (tooFine)
    throw badInput(path, `has decimals of over ${MOST_DIGITS} digits in ${tooFine.name}, which would be rounded`);
  const from = `FROM read_parquet(${pathLiteral(path)}, hive_partitioning = false)`;

  return explainingDuck(path, async () => {
    const described = (await duck.connection.runAndReadAll(`DESCRIBE ${from}`)).getRows() as string[][];
    const types = new Map(described.map(([name = '', sql = ''], index) => [name, { sql, field: fields[index] }]));
    const columns = [...types.keys()];
    const first = `SELECT ${columns.map((name) => `left(${asText(name)}, 200)`).join()} ${from} LIMIT ${SAMPLE_ROWS}`;
    return {
      path,
      format: 'parquet',
      columns,
      types,
      sample: (await duck.connection.runAndReadAll(first)).getRows() as Text[][],

      read: (wanted, visitor) =>
        explainingDuck(path, () => {
          const object = visitor.needsObjects ? `to_json(struct_pack(${columns.map(quoted).join()}))::VARCHAR` : "''";
          let line = 0;
          return forEachChunk(duck, `SELECT ${[...wanted.map(asText), object].join()} ${from}`, (chunk) => {
            for (const cells of chunk.getRows() as Text[][]) {
              const json = cells.pop() ?? '';
              visitor.row(++line, cells, decodedBytes / rows, () => json);
            }
            visitor.progress(line / rows);
          });
        }),
    };
  });
}
