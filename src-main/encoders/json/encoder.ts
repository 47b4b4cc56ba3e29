import { field, int64 } from '@uwdata/flechette';
import { LosslessNumber, parse } from 'lossless-json';
import type { Row } from '../../archive/records.ts';
import { getOrAdd } from '../../common/collections.ts';
import { messageOf } from '../../common/errors.ts';
import { isRecord } from '../../common/json.ts';
import { unusedName } from '../../common/words.ts';
import { encode } from '../../parquet/codec.ts';
import { type ColumnData, tableOf } from '../../parquet/columns.ts';
import { consuming, type Encoder } from '../encoder.ts';
import { typeValues } from './values.ts';

const TIME = '_ts';
const WALL_OFFSET = '_wall_offset';
const isReserved = (name: string): boolean => name === TIME || name === WALL_OFFSET;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A row is one UTF-8 JSON object. A segment has the two time columns, then a column for each top-level key. */
export const jsonEncoder: Encoder = {
  version: 'json/1',
  timeColumn: TIME,

  encode(context, rows) {
    const readable: Row[] = [];
    const valuesByKey = new Map<string, unknown[]>();
    for (const row of rows) {
      let object: Record<string, unknown>;
      try {
        object = parseRow(row);
      } catch (error) {
        context.skipRow(row, `it is not a JSON object (${messageOf(error)})`);
        continue;
      }
      for (const [key, value] of Object.entries(object)) {
        const values = getOrAdd(valuesByKey, key, () => []);
        if (value !== null) values[readable.length] = value;
      }
      readable.push(row);
    }
    if (readable.length === 0) return undefined;

    const columns = [
      { field: field(TIME, int64(), false), values: readable.map(({ ts }) => ts) },
      { field: field(WALL_OFFSET, int64(), false), values: readable.map(({ wallOffset }) => wallOffset) },
      ...keyColumns(valuesByKey),
    ];
    return { ...consuming(rows), bytes: encode(tableOf(columns, readable.length)) };
  },

  namesOf: ({ name }) => [name],
  companionsOf: (_chosen, fields) => fields.filter(({ name }) => isReserved(name)),
};

function parseRow({ bytes }: Row): Record<string, unknown> {
  const value = parse(utf8.decode(bytes), null, { onDuplicateKey: ({ newValue }) => newValue });
  if (!isRecord(value) || value instanceof LosslessNumber) throw new Error('it is another kind of JSON value');
  return value;
}

function keyColumns(valuesByKey: Map<string, unknown[]>): ColumnData[] {
  return [...valuesByKey].map(([key, parsed]) => {
    const { type, values, isJson } = typeValues(parsed);
    const isTaken = (name: string): boolean => isReserved(name) || (name !== key && valuesByKey.has(name));
    const name = unusedName(key, isTaken, (n) => `${key}#${n}`);
    const metadata = new Map<string, string>();
    if (isJson) metadata.set('cambium.encoding', 'json');
    if (name !== key) metadata.set('cambium.key', key);
    return { field: field(name, type, true, metadata), values };
  });
}
