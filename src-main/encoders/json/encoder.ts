import { Batch, Column, type Field, field, int64, type Table, utf8 } from '@uwdata/flechette';
import type { Row, Segment } from '../../archive/records.ts';
import { sortedEntries } from '../../common/collections.ts';
import { messageOf } from '../../common/errors.ts';
import { isRecord, parseJson } from '../../common/json.ts';
import { claimName, unusedName } from '../../common/words.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import { LIMITS } from '../../contract/limits.ts';
import { encode, readFields } from '../../parquet/codec.ts';
import { type ColumnData, metadataOf, tableOf } from '../../parquet/columns.ts';
import { readFooter } from '../../parquet/footer.ts';
import { plainText } from '../digest.ts';
import { consuming, type Encoder } from '../encoder.ts';
import type { EncodeContext } from '../module.ts';
import { type Cells, cellsOf } from './cells.ts';
import { asBuffer, compactText, forEachMember, requireObject, stringOf } from './members.ts';
import { plainColumn } from './plain-values.ts';
import { exactNumber, typeValues } from './values.ts';

const TIME = '_ts';
const WALL_OFFSET = '_wall_offset';
const SURPLUS = '_more';
const ENCODING = 'cambium.encoding';
const KEY = 'cambium.key';
/** Rezolus's fields have this key too. */
export const UNIT = 'unit';
const [TIME_FIELD, WALL_OFFSET_FIELD] = [field(TIME, int64(), false), field(WALL_OFFSET, int64(), false)];
const isReserved = (name: string): boolean => name === TIME || name === WALL_OFFSET;
export const isJsonColumn = (column: Field): boolean => metadataOf(column).has(ENCODING);
export const asJsonColumn = (column: Field): Field =>
  field(column.name, utf8(), true, new Map(metadataOf(column)).set(ENCODING, 'json'));
const checkedObject = ({ bytes }: Row): Buffer => requireObject(asBuffer(bytes));

/** A row is one UTF-8 JSON object. A segment has the two time columns, then a column for each top-level key. */
export const jsonEncoder: Encoder = {
  name: JSON_ENCODER,
  version: JSON_ENCODER,
  timeColumn: TIME,
  offsetColumn: WALL_OFFSET,
  keepsEveryRow: true,
  check: (row) => void checkedObject(row),
  encode: (context, rows) => encodeObjects(context, rows, checkedObject),
  anchors: () => [],
  companionsOf: (_chosen, fields) => fields.filter(({ name }) => isReserved(name)),

  describe(field, plain) {
    const metadata = metadataOf(field);
    return isReserved(field.name)
      ? undefined
      : {
          ...plain,
          metric: metadata.get(KEY) ?? field.name,
          unit: metadata.get(UNIT) ?? null,
          isJson: isJsonColumn(field),
        };
  },

  keyOf(field) {
    const metadata = metadataOf(field);
    const isKey = !isReserved(field.name) && metadata.get(ENCODING) !== 'json-members';
    // An imported column's own metadata, such as its unit, tells it from another of that name.
    const own = sortedEntries(metadata).filter(([name]) => name !== KEY && name !== ENCODING);
    const key = metadata.get(KEY) ?? field.name;
    return isKey ? (own.length > 0 ? JSON.stringify([key, own]) : key) : undefined;
  },

  meaningOf(field) {
    const metadata = metadataOf(field);
    const identity = isReserved(field.name) ? field.name : `key ${metadata.get(KEY) ?? field.name}`;
    const isJson = metadata.get(ENCODING) === 'json';
    const textOf = (value: unknown): string => (isJson ? jsonText(String(value)) : plainText(value));
    return metadata.get(ENCODING) === 'json-members' ? { identity, textOf, membersOf } : { identity, textOf };
  },
};

/** A value is JSON text only because of its neighbours in that segment, so it must compare as it would without them. */
function jsonText(json: string): string {
  const value = json.startsWith('"') ? stringOf(json) : exactNumber(json);
  return value === undefined ? json : plainText(value);
}

/** Which keys share a column depends on the segment too. */
function membersOf(value: unknown): [string, string][] {
  const object = Buffer.from(String(value));
  if (!isRecord(parseJson(String(value)))) return [['', String(value)]];
  const members: [string, string][] = [];
  forEachMember(object, (keyStart, keyEnd, start, end) => {
    const key = stringOf(object.toString('utf8', keyStart, keyEnd));
    members.push([`key ${key}`, jsonText(object.toString('utf8', start, end))]);
  });
  return members;
}

/** `objectOf` gives a row as one valid JSON object, or throws the reason why it cannot. */
export function encodeObjects(
  context: Pick<EncodeContext, 'skipRow'>,
  rows: readonly Row[],
  objectOf: (row: Row) => Buffer,
): Segment | undefined {
  const objects: Buffer[] = [];
  const readable = rows.filter((row) => {
    try {
      return objects.push(objectOf(row));
    } catch (error) {
      context.skipRow(row, messageOf(error));
      return false;
    }
  });
  if (readable.length === 0) return undefined;

  const [times, offsets] = [new BigInt64Array(readable.length), new BigInt64Array(readable.length)];
  readable.forEach(({ ts, wallOffset }, row) => {
    times[row] = ts;
    offsets[row] = wallOffset;
  });
  const columns = [...ownColumns(times, offsets), ...keyColumns(objects)];
  return { ...consuming(rows), bytes: encode(tableOf(columns, readable.length)) };
}

/** The fields of a segment whose columns keep the types that they were given. */
export function typedFields(given: readonly Field[]): Field[] {
  const names = new Set(given.map(({ name }) => name));
  const fields = given.map((own) => {
    if (!isReserved(own.name)) return own;
    return { ...own, name: claimName(own.name, names), metadata: new Map(metadataOf(own)).set(KEY, own.name) };
  });
  return [TIME_FIELD, WALL_OFFSET_FIELD, ...fields];
}

/** Its first two columns. */
export const timeColumns = (times: BigInt64Array): Table =>
  tableOf(ownColumns(times, new BigInt64Array(times.length)), times.length);

function ownColumns(times: BigInt64Array, offsets: BigInt64Array): ColumnData[] {
  const columnOf = (values: BigInt64Array): Column<unknown> =>
    new Column([new Batch({ type: int64(), length: values.length, nullCount: 0, validity: new Uint8Array(), values })]);
  return [
    { field: TIME_FIELD, values: columnOf(times) },
    { field: WALL_OFFSET_FIELD, values: columnOf(offsets) },
  ];
}

function keyColumns(objects: readonly Buffer[]): ColumnData[] {
  const { text, cellsByKey } = cellsOf(objects);
  const keyed = [...cellsByKey];
  const surplus = keyed.splice(LIMITS.jsonColumns);
  const columns: ColumnData[] = keyed.map(([key, cells]) => {
    const plain = plainColumn(text, cells, objects.length);
    const { type, values, isJson } = plain
      ? { type: plain.type, values: plain, isJson: false }
      : typeValues(textsOf(text, cells));
    const isTaken = (name: string): boolean => isReserved(name) || (name !== key && cellsByKey.has(name));
    const name = unusedName(key, isTaken, (n) => `${key}#${n}`);
    const metadata = new Map<string, string>();
    if (isJson) metadata.set(ENCODING, 'json');
    if (name !== key) metadata.set(KEY, key);
    return { field: field(name, type, true, metadata), values };
  });
  const name = unusedName(
    SURPLUS,
    (taken) => cellsByKey.has(taken),
    (n) => `${SURPLUS}#${n}`,
  );
  return surplus.length > 0 ? [...columns, surplusColumn(name, text, surplus)] : columns;
}

/** Rows that use ids as keys would otherwise make a segment that takes minutes to write. */
function surplusColumn(name: string, text: Buffer, surplus: readonly [string, Cells][]): ColumnData {
  const members: string[][] = [];
  for (const [key, { rows, starts, ends }] of surplus) {
    rows.forEach((row, cell) =>
      (members[row] ??= []).push(`${JSON.stringify(key)}:${compactText(text, starts[cell] ?? 0, ends[cell] ?? 0)}`),
    );
  }
  const metadata = new Map([[ENCODING, 'json-members']]);
  return { field: field(name, utf8(), true, metadata), values: members.map((own) => `{${own.join()}}`) };
}

function textsOf(text: Buffer, { rows, starts, ends }: Cells): string[] {
  const texts: string[] = [];
  rows.forEach((row, cell) => (texts[row] = compactText(text, starts[cell] ?? 0, ends[cell] ?? 0)));
  return texts;
}

export function isJsonSegment(segment: Uint8Array): boolean {
  readFooter(segment);
  const [first, second] = readFields(segment);
  return first?.name === TIME && second?.name === WALL_OFFSET;
}

export function isJsonRow(row: Row): boolean {
  try {
    return checkedObject(row).length > 0;
  } catch {
    return false;
  }
}
