import { decode } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import type { Support } from '../encoder.ts';
import { OCCUPANT } from './columns.ts';
import { fromRanges, OCCUPANTS_KEY } from './long-rows.ts';
import { OCCUPANTS } from './rows.ts';

/** A long table's labels are in its occupant stream, where each occupant's first entry counts, however old it is. */
export const occupantSupport: Support = {
  supportedBy({ stream, streams }) {
    const table = stream.slice(0, -OCCUPANTS.length);
    return stream.endsWith(OCCUPANTS) && streams.has(table) ? table : undefined;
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
