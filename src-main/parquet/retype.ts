// A few column types do not survive the decoder, or the way back to Parquet. A file that has one is decoded under another
// footer, which gives its values a type that holds them exactly.

import { type DataType, DateUnit, type Field, type Table, timestamp, TimeUnit, Type } from '@uwdata/flechette';
import { CambiumError } from '../common/errors.ts';
import { metadataOf, someType } from './columns.ts';
import { type Footer, INTERVAL, type Layout, PHYSICAL, readFooter, type SchemaElement } from './footer.ts';
import { branchesOf, type ByteSource, inMemory, project, withRowGroups } from './project.ts';
import { ThriftWriter, TYPE } from './thrift.ts';

type Unit = (typeof TimeUnit)[keyof typeof TimeUnit];

export interface RawCodec {
  fieldsOf: (layout: Layout) => Field[];
  decode: (file: Uint8Array) => Iterable<Table>;
  /** The end of a footer, which asks the decoder for these types. */
  trailerFor: (fields: readonly Field[]) => Layout['trailer'];
}

/** The decoder drops an interval's months. So it is read as its 12 bytes, under this mark. */
const INTERVAL_MARK = ['cambium.type', 'interval'] as const;

export const isIntervalColumn = (field: Field): boolean =>
  field.type.typeId === Type.FixedSizeBinary &&
  field.type.stride === 12 &&
  metadataOf(field).get(INTERVAL_MARK[0]) === INTERVAL_MARK[1];

const isView = ({ typeId }: DataType): boolean => typeId === Type.Utf8View || typeId === Type.BinaryView;
const isDate64 = (type: DataType): boolean => type.typeId === Type.Date && type.unit === DateUnit.MILLISECOND;

/** Parquet has neither, so only the Arrow schema in a file asks for them. */
export const hasArrowOnlyType = ({ type }: Field): boolean => someType(type, (each) => isView(each) || isDate64(each));

export const hasLossyColumn = ({ schema }: Layout): boolean =>
  schema.some(({ type, isInterval }) => type === PHYSICAL.int96 || isInterval);

/** The layout to decode the file's row groups under. */
export function retyped(file: ByteSource, footer: Footer, codec: RawCodec): Layout {
  const schema = footer.schema.map((element) => (element.isInterval ? intervalElement(element, false) : element));
  const [asked, plain] = [codec.fieldsOf(footer), codec.fieldsOf({ schema, trailer: undefined })];
  const branches = branchesOf(footer);
  const fields = asked.map((field, column): Field => {
    const [{ type } = field, elements = []] = [plain[column], branches[column]?.elements];
    if (elements[0]?.isInterval) return { ...field, type, metadata: new Map([...metadataOf(field), INTERVAL_MARK]) };
    if (elements[0]?.type === PHYSICAL.int96)
      return { ...field, type: int96Type(project(file, footer, [column]), field, codec) };
    // Some writers store a date64 as a bare integer, which only the Arrow schema makes a date.
    const isBareDate = someType(field.type, isDate64) && !someType(type, ({ typeId }) => typeId === Type.Date);
    return elements.some(({ isInterval }) => isInterval) || (hasArrowOnlyType(field) && !isBareDate)
      ? { ...field, type }
      : field;
  });
  return { schema, trailer: codec.trailerFor(fields) };
}

/** Nanoseconds wrap around outside the years 1677 to 2262, and writers use the year 9999 for "never". */
function int96Type(column: Uint8Array, field: Field, codec: RawCodec): DataType {
  const footer = readFooter(column);
  const typeIn = (unit: Unit): DataType =>
    timestamp(unit, 'timezone' in field.type ? (field.type.timezone ?? undefined) : undefined);
  const valuesIn = (unit: Unit): (bigint | null)[] => {
    const trailer = codec.trailerFor([{ ...field, type: typeIn(unit) }]);
    const tables = codec.decode(withRowGroups(inMemory(column), { ...footer, trailer }, footer.groups));
    return [...tables].flatMap((table) => [...(table.getChildAt(0) as Iterable<bigint | null>)]);
  };
  const [micros, nanos] = [valuesIn(TimeUnit.MICROSECOND), valuesIn(TimeUnit.NANOSECOND)];
  if (micros.every((time) => time === null || BigInt.asIntN(64, time * 1000n) === time * 1000n))
    return typeIn(TimeUnit.NANOSECOND);
  if (micros.every((time, row) => time === null || BigInt.asIntN(64, time * 1000n) === nanos[row]))
    return typeIn(TimeUnit.MICROSECOND);
  throw new CambiumError('limit', `${field.name} has times that are too far apart to keep their nanoseconds`);
}

/** The layout with its marked columns declared as the intervals that they are. */
export function withIntervals<Own extends Layout>(layout: Own, fields: readonly Field[]): Own {
  if (!fields.some(isIntervalColumn)) return layout;
  const marked = new Set(
    branchesOf(layout).map(({ elements }, column) => fields[column] && isIntervalColumn(fields[column]) && elements[0]),
  );
  return { ...layout, schema: layout.schema.map((each) => (marked.has(each) ? intervalElement(each, true) : each)) };
}

function intervalElement(element: SchemaElement, isInterval: boolean): SchemaElement {
  const out = new ThriftWriter();
  out.struct(undefined, () => {
    [element.type, element.width, element.repetition].forEach((value, index) =>
      out.integer(index + 1, TYPE.i32, value),
    );
    out.binary(4, element.name);
    if (isInterval) out.integer(6, TYPE.i32, INTERVAL);
  });
  return { ...element, isInterval, raw: out.bytes };
}
