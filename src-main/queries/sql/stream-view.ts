// The view that makes the streams of one name into a table.

import { isDeepStrictEqual } from 'node:util';
import { type Field, Type } from '@uwdata/flechette';
import { getOrAdd } from '../../common/collections.ts';
import { ALL_TIME, type Range, touches } from '../../common/span.ts';
import { literal, quoted, seriesColumn } from '../../common/sql-text.ts';
import { claimFolded } from '../../common/words.ts';
import { isJsonColumn } from '../../encoders/json/encoder.ts';
import { decode } from '../../parquet/codec.ts';
import { isUint64 } from '../../parquet/columns.ts';
import { isNumeric } from '../../parquet/widening.ts';
import { writeInMemory } from '../../parquet/writer.ts';
import { labelKeysOf, occupantIndex, occupantsOf } from '../../stream/occupants.ts';
import { type Column, type Outline, timeIndex } from '../../stream/outline.ts';
import type { Piece } from '../../stream/piece.ts';
import type { StreamReader } from '../../stream/reader.ts';
import { type Schema, unite } from '../../stream/schema.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { filled, folded, type Relation } from './definitions.ts';

/** Every table gets these, and they keep their names whatever is stored. */
const ADDED = ['_time', '_source'];

const NO_TIME: Range = { from: 0n, to: 0n };

/** The pieces of one source with one schema. */
interface Group {
  reader: StreamReader;
  outline: Outline;
  pieces: Piece[];
}

export interface StreamView {
  relation: Relation;
  range: Range;
  groups: Group[];
  schema: Schema;
  /** The columns that the query asks for by `seriesColumn`. They are null where a piece lacks the series. */
  series: readonly string[];
}

const isSeries = ({ seriesId }: Column, name: string): boolean =>
  seriesId !== undefined && seriesColumn(seriesId) === name;

export const namedBySeries = ({ groups, series }: StreamView): Column[] =>
  series.flatMap((name) => groups.flatMap(({ outline }) => outline.columns.find((each) => isSeries(each, name)) ?? []));

/** Writes a piece's file, with `convert` applied to it, and returns its path. Or nothing, to have it left out. */
export type Unpack = (
  reader: StreamReader,
  piece: Piece,
  convert?: (file: Uint8Array) => Uint8Array,
) => string | undefined;

export function planView(
  archive: ArchiveReader,
  relation: Relation,
  range: Range,
  series: readonly string[] = [],
): StreamView {
  const groupsWithin = (rangeOf: (reader: StreamReader) => Range): Group[] =>
    relation.keys.flatMap((key) => {
      const [reader, own] = [archive.of(key), new Map<Outline['fields'], Group>()];
      for (const [piece, outline] of reader.pieces(reader.stream.supports === null ? rangeOf(reader) : ALL_TIME))
        getOrAdd(own, outline.fields, () => ({ reader, outline, pieces: [] })).pieces.push(piece);
      return [...own.values()];
    });
  const inRange = groupsWithin(() => range);
  // A table without rows in the range should still have its columns.
  const groups =
    inRange.length > 0 ? inRange : groupsWithin(({ stream }) => ({ from: stream.first, to: stream.first + 1n }));
  const stored = groups.flatMap(({ reader, outline, pieces }) =>
    pieces.map((piece) => reader.schemaOf(piece, outline)),
  );
  const schema = unite(stored, { fold: folded, reserved: ADDED });
  return { relation, range: inRange.length > 0 ? range : NO_TIME, groups, schema, series };
}

/** It has every column of the view, but only the pieces that touch `wanted`. */
export function defineView(archive: ArchiveReader, view: StreamView, wanted: Range, unpack: Unpack): string[] {
  const { relation, groups, schema, series } = view;
  const taken = new Set([...ADDED, ...schema.columns.map(({ name }) => name)].map(folded));
  const labelNames = new Map<string, string>();
  const nameOf = (key: string): string => getOrAdd(labelNames, key, () => claimFolded(key, taken));
  const readers = new Set(groups.map(({ reader }) => reader));
  const labels = new Map(readers.values().map((reader) => [reader, labelTable(archive, reader, nameOf)]));

  const selects: string[] = [];
  const used = new Set<string>();
  const add = (group: Group, range: Range): void => {
    const select = selectFrom(group, { schema, range, series }, labels.get(group.reader), unpack);
    if (!select) return;
    for (const [name] of select.values) used.add(name);
    selects.push(`SELECT ${select.values.map(([name, sql]) => `${sql} AS ${quoted(name)}`).join()} ${select.from}`);
  };
  const unwanted: Group[] = [];
  for (const group of groups) {
    const pieces = group.pieces.filter((piece) => group.reader.stream.supports !== null || touches(wanted, piece));
    if (pieces.length > 0) add({ ...group, pieces }, view.range);
    else unwanted.push(group);
  }
  // Where only unwanted pieces have a column, one of them gives it its type, and no rows.
  for (const { reader, outline, pieces } of unwanted) {
    const places = schema.placesIn(outline.fields);
    const hasNewColumn = schema.columns.some(({ name }, index) => places[index] !== undefined && !used.has(name));
    const hasNewLabel = labels.get(reader)?.values.some(([name]) => !used.has(name));
    if (hasNewColumn || hasNewLabel) add({ reader, outline, pieces: pieces.slice(0, 1) }, NO_TIME);
  }

  const names = [...schema.columns.map(({ name }) => name), ...labelNames.values(), ...ADDED].filter((name) =>
    used.has(name),
  );
  const asked = series.map((name) => (used.has(name) ? quoted(name) : `NULL AS ${quoted(name)}`));
  const body =
    selects.length > 0
      ? `SELECT ${[...names.map(quoted), ...asked].join()} FROM (${balancedUnion(selects)})`
      : 'SELECT NULL::VARCHAR AS _source WHERE false';
  return [
    ...labels.values().flatMap((own) => own?.statements ?? []),
    `CREATE OR REPLACE VIEW ${quoted(relation.name)} AS ${body}`,
  ];
}

type Named = readonly [name: string, sql: string];

/** The group's files, the fields that those have, and where each of the schema's columns is among them. */
function unpacked(
  { reader, outline, pieces }: Group,
  schema: Schema,
  unpack: Unpack,
): { files: string[]; fields: readonly Field[]; places: (number | undefined)[] } {
  const stored = schema.placesIn(outline.fields);
  const jsonPlaces = new Set(
    stored.filter((_, index) => schema.columns[index] && isJsonColumn(schema.columns[index].field)),
  );
  // DuckDB spells floats, times and nested values as text in its own way, so those are converted as an export does it.
  const mustConvert = schema
    .toConvert(outline.fields)
    .some((field) => jsonPlaces.has(outline.fields.indexOf(field)) && !PLAIN_TYPES.has(field.type.typeId));
  const convert = (file: Uint8Array): Uint8Array =>
    writeInMemory(new Map(), (writer) =>
      decode(file).forEach((table) => writer.add(schema.conform(table, outline.fields))),
    );
  const files = pieces.flatMap((piece) => unpack(reader, piece, mustConvert ? convert : undefined) ?? []);
  if (mustConvert) return { files, fields: schema.fields, places: [...stored.keys()] };
  return { files, fields: outline.fields, places: stored };
}

function selectFrom(
  group: Group,
  { schema, range, series }: Pick<StreamView, 'schema' | 'range' | 'series'>,
  labels: LabelTable | undefined,
  unpack: Unpack,
): { values: Named[]; from: string } | undefined {
  const { reader, outline } = group;
  const { files, fields, places } = unpacked(group, schema, unpack);
  if (files.length === 0) return undefined;

  const [time = -1, occupant = -1] = [timeIndex, occupantIndex].map(
    (find) => places[schema.placesIn(outline.fields).indexOf(find(reader, outline.columns))],
  );
  const nanoseconds = fields[time]?.type.typeId === Type.Timestamp ? `epoch_ns(c${time})` : `c${time}`;
  const isCut = time >= 0 && reader.stream.supports === null;
  const conditions = [
    String(range.from < range.to),
    ...(isCut && range.from > ALL_TIME.from ? [`${nanoseconds} >= ${range.from}`] : []),
    ...(isCut && range.to < ALL_TIME.to ? [`${nanoseconds} < ${range.to}`] : []),
  ];
  const joined = occupant < 0 ? undefined : labels;
  const valueAt = (name: string, index: number): Named[] => {
    const [place, own, united] = [places[index], fields[places[index] ?? -1], schema.columns[index]];
    return own && united ? [[name, valueOf(`c${place}`, own, united.field)]] : [];
  };
  return {
    values: [
      ...schema.columns.flatMap(({ name }, index) => valueAt(name, index)),
      ...series.flatMap((name) =>
        valueAt(
          name,
          schema.placesIn(outline.fields).indexOf(outline.columns.findIndex((each) => isSeries(each, name))),
        ),
      ),
      ...(time < 0 ? [] : [['_time', `make_timestamp_ns(${nanoseconds}::BIGINT)`] as const]),
      ['_source', literal(reader.source.name)],
      ...(joined?.values ?? []),
    ],
    // Columns are named by position, since DuckDB would rename those that differ only by case.
    from: `FROM read_parquet([${files.map(literal).join()}], hive_partitioning = false) AS stored(${fields.map((_, index) => `c${index}`).join()})
           ${joined ? `LEFT JOIN ${joined.name} ON occupant = c${occupant}` : ''} WHERE ${conditions.join(' AND ')}`,
  };
}

const PLAIN_TYPES = new Set<number>([Type.Int, Type.Bool, Type.Utf8]);

/** Among values of several types, text comes without its quotes, so that it compares as it does in a column of text. */
function valueOf(column: string, stored: Field, united: Field): string {
  if (isJsonColumn(stored)) return `if(${column}[1] = '"', ${column} ->> '$', ${column})`;
  if (isJsonColumn(united)) return `${column}::VARCHAR`;
  const { type } = united;
  if (isDeepStrictEqual(type, stored.type) || !isNumeric(type)) return column;
  return `${column}::${type.typeId === Type.Float ? 'DOUBLE' : isUint64(type) ? 'UBIGINT' : 'BIGINT'}`;
}

/** A chain of a thousand would pass DuckDB's limit on nesting. */
function balancedUnion(selects: readonly string[]): string {
  const half = selects.length >> 1;
  return half === 0
    ? selects.join()
    : `(${balancedUnion(selects.slice(0, half))}) UNION ALL BY NAME (${balancedUnion(selects.slice(half))})`;
}

interface LabelTable {
  name: string;
  values: Named[];
  statements: string[];
}

function labelTable(
  archive: ArchiveReader,
  reader: StreamReader,
  nameOf: (key: string) => string,
): LabelTable | undefined {
  const occupants = occupantsOf(archive.supportOf(reader));
  if (!occupants) return undefined;
  const keys = labelKeysOf(occupants);
  const name = `labels.${quoted(`${reader.source.id} ${Buffer.from(reader.stream.name).toString('hex')}`)}`;
  const rows = [...occupants].map(([occupant, labels]) => [
    String(occupant),
    ...keys.map((key) => literal(labels.get(key))),
  ]);
  return {
    name,
    values: keys.map((key, index) => [nameOf(key), `l${index}`]),
    statements: filled(name, ['occupant UBIGINT', ...keys.map((_, index) => `l${index} VARCHAR`)], rows),
  };
}
