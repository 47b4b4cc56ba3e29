import { field, uint64, utf8 } from '@uwdata/flechette';
import type { Row } from '../../archive/records.ts';
import { getOrAdd, sortedEntries } from '../../common/collections.ts';
import type { ColumnData } from '../../parquet/columns.ts';
import type { EncodeContext } from '../module.ts';
import { type Draft, occupantColumn, timestampColumn } from './columns.ts';
import { parseOccupantRow } from './payload.ts';
import { parsed } from './rows.ts';

/** Labels that are all numbers in one of these spellings are stored as integers. */
const LABEL_ENCODINGS = [
  {
    name: 'decimal',
    prefix: '',
    fits: (label: string) => /^(0|[1-9]\d{0,19})$/.test(label) && BigInt(label) < 2n ** 64n,
  },
  { name: 'hex16', prefix: '0x', fits: (label: string) => /^[0-9a-f]{16}$/.test(label) },
];

/** One Parquet row each time an occupant's labels are stated, and a column for each label key. */
export function draftOccupants(context: EncodeContext, input: readonly Row[]): Draft {
  const rows: Row[] = [];
  const occupants: bigint[] = [];
  const labelsByKey = new Map<string, string[]>();
  for (const [row, entries] of parsed(input, parseOccupantRow, context.skipRow)) {
    for (const { occupant, labels } of entries) {
      for (const [key, label] of labels) getOrAdd(labelsByKey, key, () => [])[rows.length] = label;
      rows.push(row);
      occupants.push(occupant);
    }
  }
  const labelColumns = sortedEntries(labelsByKey).map(([key, labels]) => labelColumn(key, labels));
  return { rows: rows.length, columns: [timestampColumn(rows), occupantColumn(occupants), ...labelColumns] };
}

/** `labels` has holes where an occupant lacks the label. */
function labelColumn(key: string, labels: string[]): ColumnData {
  const encoding = LABEL_ENCODINGS.find(({ fits }) => labels.every(fits));
  if (!encoding) return { field: field(key, utf8()), values: labels };
  return {
    field: field(key, uint64(), true, new Map([['label_encoding', encoding.name]])),
    values: labels.map((label) => BigInt(encoding.prefix + label)),
  };
}
