import { field, int64 } from '@uwdata/flechette';
import type { Row, Segment } from '../../archive/records.ts';
import { messageOf } from '../../common/errors.ts';
import { unusedName } from '../../common/words.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import { encode } from '../../parquet/codec.ts';
import { type ColumnData, tableOf } from '../../parquet/columns.ts';
import { consuming, type EncodeContext, type Encoder } from '../encoder.ts';
import { forEachMember, objectText } from './members.ts';
import { typeValues } from './values.ts';

const TIME = '_ts';
const WALL_OFFSET = '_wall_offset';
const isReserved = (name: string): boolean => name === TIME || name === WALL_OFFSET;

/** A row is one UTF-8 JSON object. A segment has the two time columns, then a column for each top-level key. */
export const jsonEncoder: Encoder = {
  name: JSON_ENCODER,
  version: JSON_ENCODER,
  timeColumn: TIME,
  check: ({ bytes }) => void objectText(bytes),
  encode: (context, rows) => encodeObjects(context, rows, ({ bytes }) => objectText(bytes)),
  anchors: () => [],
  companionsOf: (_chosen, fields) => fields.filter(({ name }) => isReserved(name)),
};

/** `textOf` gives a row's JSON object, or throws the reason why it has none. */
export function encodeObjects(
  context: Pick<EncodeContext, 'skipRow'>,
  rows: readonly Row[],
  textOf: (row: Row) => string,
): Segment | undefined {
  const readable: Row[] = [];
  const valuesByKey = new Map<string, string[]>();
  const put = (key: string, value: string): void => {
    let values = valuesByKey.get(key);
    if (!values) valuesByKey.set(key, (values = []));
    if (value !== 'null') values[readable.length] = value;
    // Of a repeated key, the last value counts.
    else if (values.length > readable.length) values.pop();
  };
  for (const row of rows) {
    let text: string;
    try {
      text = textOf(row);
    } catch (error) {
      context.skipRow(row, messageOf(error));
      continue;
    }
    forEachMember(text, put);
    readable.push(row);
  }
  if (readable.length === 0) return undefined;

  const columns = [
    { field: field(TIME, int64(), false), values: readable.map(({ ts }) => ts) },
    { field: field(WALL_OFFSET, int64(), false), values: readable.map(({ wallOffset }) => wallOffset) },
    ...keyColumns(valuesByKey),
  ];
  return { ...consuming(rows), bytes: encode(tableOf(columns, readable.length)) };
}

function keyColumns(valuesByKey: Map<string, string[]>): ColumnData[] {
  return [...valuesByKey].map(([key, texts]) => {
    const { type, values, isJson } = typeValues(texts);
    const isTaken = (name: string): boolean => isReserved(name) || (name !== key && valuesByKey.has(name));
    const name = unusedName(key, isTaken, (n) => `${key}#${n}`);
    const metadata = new Map<string, string>();
    if (isJson) metadata.set('cambium.encoding', 'json');
    if (name !== key) metadata.set('cambium.key', key);
    return { field: field(name, type, true, metadata), values };
  });
}
