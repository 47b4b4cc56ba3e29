// Any Parquet file, read by DuckDB.

import { type DataType, TimeUnit, Type } from '@uwdata/flechette';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { TIME_UNITS } from '../../common/time-values.ts';
import { claimName } from '../../common/words.ts';
import { UNIT } from '../../encoders/json/encoder.ts';
import { checkedSize } from '../../parquet/codec.ts';
import { metadataOf } from '../../parquet/columns.ts';
import { PHYSICAL } from '../../parquet/footer.ts';
import { branchesOf } from '../../parquet/project.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import { badInput, readingInput } from '../importing.ts';
import { cellNames } from './clean-csv.ts';
import { explainingDuck, MOST_DIGITS, pathLiteral } from './duck.ts';
import { type Column, MOST_PATHS, type RowFile, SAMPLE_ROWS, type Text } from './row-file.ts';

const isTooFine = (type: DataType): boolean =>
  type.typeId === Type.Decimal
    ? type.precision > MOST_DIGITS
    : 'children' in type && type.children.some((child) => isTooFine(child.type));

interface Member {
  name: string;
  value: string;
  type: DataType;
}

/** The values inside a struct, by their paths. */
const membersIn = ({ name, value, type }: Member): Member[] =>
  type.typeId === Type.Struct
    ? type.children.flatMap((child, place) => {
        const member = {
          name: `${name}.${child.name}`,
          value: `struct_extract_at(${value}, ${place + 1})`,
          type: child.type,
        };
        return child.type.typeId === Type.Struct ? membersIn(member) : member;
      })
    : [];

/** DuckDB shows no offset for a time that only the Arrow schema gives a zone, as it does for INT96. */
const textOf = ({ value, type }: Member): string =>
  type.typeId === Type.Timestamp && type.timezone
    ? `(${value}::VARCHAR || if(contains(typeof(${value}), 'ZONE') OR contains(typeof(${value}), 'TZ'), '', '+00'))`
    : `${value}::VARCHAR`;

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
    return (
      elements[0]?.type !== PHYSICAL.int96 || (type?.typeId === Type.Timestamp && type.unit === TimeUnit.NANOSECOND)
    );
  });
  const read = `read_parquet(${pathLiteral(path)}, hive_partitioning = false${isFine ? ", int96_as = 'timestamp_ns'" : ''})`;
  // Columns are named by position, since DuckDB would rename those that differ only by case.
  const cells = cellNames(fields.length);
  const from = `${read} AS given(${cells.join()})`;
  const taken = new Set<string>();
  const names = fields.map(({ name }) => claimName(name, taken));

  const outer = fields.map(({ type }, place) => ({ name: names[place] ?? '', value: cells[place] ?? '', type }));
  const inner = outer
    .flatMap(membersIn)
    .filter(({ name }) => !names.includes(name))
    .slice(0, MOST_PATHS);
  const members = [...outer, ...inner];
  const texts = new Map(members.map((member) => [member.name, textOf(member)]));
  const durations = new Map(
    members.flatMap(({ name, type }) =>
      type.typeId === Type.Duration ? [[name, TIME_UNITS[type.unit]] as const] : [],
    ),
  );

  return explainingDuck(path, async () => {
    const described = (await duck.connection.runAndReadAll(`DESCRIBE FROM ${from}`)).getRows() as string[][];
    const first = `SELECT ${members.map((member) => `left(${textOf(member)}, 200)`).join()} FROM ${from} LIMIT ${SAMPLE_ROWS}`;
    return {
      path,
      format: 'parquet',
      columns: members.map(({ name }) => name),
      nested: inner.map(({ name }) => name),
      durations,
      sample: (await duck.connection.runAndReadAll(first)).getRows() as Text[][],
      open: (_keyed, asText) => ({
        from,
        line: 1,
        bytes: footer.decodedBytes,
        textOf: (name) => texts.get(name) ?? 'NULL',
        values: () =>
          fields.map((field, place): Column => {
            const [name = '', value = '', type = ''] = [names[place], cells[place], described[place]?.[1]];
            if (asText.includes(name) && durations.has(name))
              return { name, value: `${value} || ' ${durations.get(name)}'`, type: 'VARCHAR' };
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
