import { decode } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import type { Support } from '../encoder.ts';
import { labelText, OCCUPANT, TIMESTAMP } from './columns.ts';
import { COLUMN_OCCUPANTS_KEY, fromRanges, OCCUPANTS_KEY } from './long-rows.ts';
import { OCCUPANTS } from './rows.ts';

/** A long table's labels are in its occupant stream, where each occupant's first entry counts, however old it is. */
export const occupantSupport: Support = {
  supportedBy({ stream, streams }) {
    const table = stream.slice(0, -OCCUPANTS.length);
    return stream.endsWith(OCCUPANTS) && streams.has(table) ? table : undefined;
  },

  keyColumn: OCCUPANT,

  *labelsIn(fields, { children, numRows }) {
    const occupants = children[fields.findIndex(({ name }) => name === OCCUPANT)];
    const columns = fields.flatMap((field, index) =>
      field.name === OCCUPANT || field.name === TIMESTAMP ? [] : { field, values: children[index] },
    );
    for (let row = 0; occupants && row < numRows; row++) {
      const labels = new Map<string, string>();
      for (const { field, values } of columns) {
        const value: unknown = values?.at(row) ?? null;
        if (value !== null) labels.set(field.name, labelText(field, value));
      }
      yield [occupants.at(row) as bigint, labels];
    }
  },

  occupantsOf(keys, { name }, rows) {
    const list = keys.get(COLUMN_OCCUPANTS_KEY + name) ?? keys.get(OCCUPANTS_KEY);
    return list === '' ? [] : fromRanges(list ?? '', rows);
  },

  neededBy(supported) {
    const unlabelled = new Set<bigint>();
    for (const segment of supported) {
      const { keys, rows } = readFooter(segment);
      for (const occupant of fromRanges(keys.get(OCCUPANTS_KEY) ?? '', rows) ?? occupantsIn(segment))
        unlabelled.add(occupant);
    }
    return (segment) => {
      const before = unlabelled.size;
      if (before > 0) for (const occupant of occupantsIn(segment)) unlabelled.delete(occupant);
      return unlabelled.size < before;
    };
  },
};

function* occupantsIn(segment: Uint8Array): Generator<bigint> {
  for (const table of decode(segment)) {
    if (table.names.includes(OCCUPANT)) yield* table.getChild(OCCUPANT) as Iterable<bigint>;
  }
}
