import { field, int64 } from '@uwdata/flechette';
import type { Row, Segment } from '../../archive/records.ts';
import { messageOf } from '../../common/errors.ts';
import { unusedName } from '../../common/words.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import { encode } from '../../parquet/codec.ts';
import { type ColumnData, tableOf } from '../../parquet/columns.ts';
import { consuming, type EncodeContext, type Encoder } from '../encoder.ts';
import { type Cells, cellsOf } from './cells.ts';
import { asBuffer, compactText, requireObject } from './members.ts';
import { plainColumn } from './plain-values.ts';
import { typeValues } from './values.ts';

const TIME = '_ts';
const WALL_OFFSET = '_wall_offset';
const isReserved = (name: string): boolean => name === TIME || name === WALL_OFFSET;
const checkedObject = ({ bytes }: Row): Buffer => requireObject(asBuffer(bytes));

/** A row is one UTF-8 JSON object. A segment has the two time columns, then a column for each top-level key. */
export const jsonEncoder: Encoder = {
  name: JSON_ENCODER,
  version: JSON_ENCODER,
  timeColumn: TIME,
  check: (row) => void checkedObject(row),
  encode: (context, rows) => encodeObjects(context, rows, checkedObject),
  anchors: () => [],
  companionsOf: (_chosen, fields) => fields.filter(({ name }) => isReserved(name)),
};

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

  const columns = [
    { field: field(TIME, int64(), false), values: readable.map(({ ts }) => ts) },
    { field: field(WALL_OFFSET, int64(), false), values: readable.map(({ wallOffset }) => wallOffset) },
    ...keyColumns(objects),
  ];
  return { ...consuming(rows), bytes: encode(tableOf(columns, readable.length)) };
}

function keyColumns(objects: readonly Buffer[]): ColumnData[] {
  const { text, cellsByKey } = cellsOf(objects);
  return [...cellsByKey].map(([key, cells]) => {
    const plain = plainColumn(text, cells, objects.length);
    const { type, values, isJson } = plain
      ? { type: plain.type, values: plain, isJson: false }
      : typeValues(textsOf(text, cells));
    const isTaken = (name: string): boolean => isReserved(name) || (name !== key && cellsByKey.has(name));
    const name = unusedName(key, isTaken, (n) => `${key}#${n}`);
    const metadata = new Map<string, string>();
    if (isJson) metadata.set('cambium.encoding', 'json');
    if (name !== key) metadata.set('cambium.key', key);
    return { field: field(name, type, true, metadata), values };
  });
}

function textsOf(text: Buffer, { rows, starts, ends }: Cells): string[] {
  const texts: string[] = [];
  rows.forEach((row, cell) => (texts[row] = compactText(text, starts[cell] ?? 0, ends[cell] ?? 0)));
  return texts;
}
