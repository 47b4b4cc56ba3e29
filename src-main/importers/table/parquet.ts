// Any Parquet file, read by DuckDB.

import { type DataType, TimeUnit, Type } from '@uwdata/flechette';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { claimName } from '../../common/words.ts';
import { UNIT } from '../../encoders/json/encoder.ts';
import { checkedSize } from '../../parquet/codec.ts';
import { metadataOf } from '../../parquet/columns.ts';
import { INT96 } from '../../parquet/footer.ts';
import { branchesOf } from '../../parquet/project.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import { badInput, readingInput } from '../importing.ts';
import { cellNames } from './clean-csv.ts';
import { explainingDuck, pathLiteral } from './duck.ts';
import { type Column, type RowFile, SAMPLE_ROWS, type Text } from './row-file.ts';

/** DuckDB reads a longer decimal as a double. */
const MOST_DIGITS = 38;
const isTooFine = (type: DataType): boolean =>
  type.typeId === Type.Decimal
    ? type.precision > MOST_DIGITS
    : 'children' in type && type.children.some((child) => isTooFine(child.type));

export function parquetFile(path: string, duck: DuckDb): Promise<RowFile> {
  using raw = new RawFile(path);
  const { footer, fields } = readingInput(path, () => {
    const reader = new ParquetReader(raw);
    // DuckDB would hand over text that is repeated past the limit, until memory ran out.
    const repeating = reader.repeatingColumns();
    if (repeating.length > 0) for (const group of reader.rowGroups(repeating)) checkedSize(group);
    return { footer: reader.footer, fields: reader.fields() };
  });
  const tooFine = fields.find(({ type }) => isTooFine(type));
  if (tooFine)
    throw badInput(path, `has decimals of over ${MOST_DIGITS} digits in ${tooFine.name}, which would be rounded`);
  // Only times that nanoseconds cannot hold are given a coarser unit.
  const isFine = branchesOf(footer).every(({ elements }, place) => {
    const type = fields[place]?.type;
    return elements[0]?.type !== INT96 || (type?.typeId === Type.Timestamp && type.unit === TimeUnit.NANOSECOND);
  });
  const read = `read_parquet(${pathLiteral(path)}, hive_partitioning = false${isFine ? ", int96_as = 'timestamp_ns'" : ''})`;
  // Columns are named by position, since DuckDB would rename those that differ only by case.
  const cells = cellNames(fields.length);
  const from = `${read} AS given(${cells.join()})`;
  const taken = new Set<string>();
  const names = fields.map(({ name }) => claimName(name, taken));

  return explainingDuck(path, async () => {
    const described = (await duck.connection.runAndReadAll(`DESCRIBE FROM ${from}`)).getRows() as string[][];
    const first = `SELECT ${cells.map((cell) => `left(${cell}::VARCHAR, 200)`).join()} FROM ${from} LIMIT ${SAMPLE_ROWS}`;
    return {
      path,
      format: 'parquet',
      columns: names,
      sample: (await duck.connection.runAndReadAll(first)).getRows() as Text[][],
      open: (_keyed, asText) => ({
        from,
        line: 1,
        bytes: footer.decodedBytes,
        textOf: (name) => `c${names.indexOf(name)}::VARCHAR`,
        values: () =>
          fields.map((field, place): Column => {
            const [name = '', value = '', type = ''] = [names[place], cells[place], described[place]?.[1]];
            // Arrow readers drop an interval's months.
            if (asText.includes(name) || /\bINTERVAL\b/.test(type))
              return { name, value: `${value}::VARCHAR`, type: 'VARCHAR' };
            const isEmpty = field.type.typeId === Type.Null;
            return { name, value, type: isEmpty ? 'INTEGER' : type, field, isEmpty, unit: metadataOf(field).get(UNIT) };
          }),
      }),
    };
  });
}
