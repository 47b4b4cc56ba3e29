// What Rezolus needs of a segment that was cut, merged or projected.

import { isDeepStrictEqual } from 'node:util';
import { type Field, type Table, Type } from '@uwdata/flechette';
import { ascending } from '../../common/collections.ts';
import { MILLISECOND } from '../../common/duration.ts';
import { later } from '../../common/span.ts';
import { metadataOf } from '../../parquet/columns.ts';
import { plainMeaning } from '../digest.ts';
import type { ColumnMeaning, Encoder } from '../encoder.ts';
import type { FileKeys } from '../module.ts';
import { INTERVAL_KEY, kindOf, labelText, LAYOUT_KEY, OCCUPANT, POWER_KEYS, type Series } from './columns.ts';
import { COLUMN_OCCUPANTS_KEY, occupantKeys, OCCUPANTS_KEY } from './long-rows.ts';
import { namesIndex } from './names-index.ts';
import { OCCUPANTS } from './rows.ts';

const withoutOccupantLists = (keys: FileKeys): Map<string, string> =>
  new Map([...keys].filter(([key]) => key !== OCCUPANTS_KEY && !key.startsWith(COLUMN_OCCUPANTS_KEY)));

export const rewriting: Required<Pick<Encoder, 'derive' | 'mergeKeys' | 'thinnedKeys' | 'canShare' | 'meaningOf'>> = {
  derive(stream, content, keys) {
    if (stream.endsWith(OCCUPANTS)) return { keys, index: undefined };
    const isLong = keys.get(LAYOUT_KEY) === 'long';
    const columns = content.fields.flatMap((field, index) => {
      const kind = kindOf(field);
      return kind ? { column: { kind, field, metadata: metadataOf(field) }, index, present: new Set<bigint>() } : [];
    });
    const occupants: bigint[] = [];
    for (const table of isLong ? content.tables() : []) {
      const own = [...(table.getChild(OCCUPANT) as Iterable<bigint>)];
      for (const occupant of own) occupants.push(occupant);
      for (const { index, present } of columns) addPresent(present, table, index, own);
    }
    const series = columns.map(({ column, present }): Series =>
      isLong ? { column, occupants: [...present].sort(ascending) } : { column },
    );
    const renewed = isLong ? new Map([...withoutOccupantLists(keys), ...occupantKeys(occupants, series)]) : keys;
    return { keys: renewed, index: namesIndex(series, renewed) };
  },

  mergeKeys(run, next) {
    const kept = withoutOccupantLists(run);
    return isDeepStrictEqual(kept, withoutOccupantLists(next)) ? kept : undefined;
  },

  // Rezolus would otherwise work out the interval from the rows, and find no two samples near enough for a rate.
  thinnedKeys: (keys, every) => new Map(keys).set(INTERVAL_KEY, String(later(1n, every / MILLISECOND))),

  // Rezolus drops a whole table if one segment holds a histogram under two configurations.
  canShare(fields) {
    const histograms = fields.filter(({ type }) => type.typeId === Type.List);
    const byMetric = Map.groupBy(histograms, (field) => metadataOf(field).get('metric') ?? field.name);
    const configurationOf = (field: Field): string => POWER_KEYS.map((key) => metadataOf(field).get(key)).join();
    return byMetric.values().every((alike) => new Set(alike.map(configurationOf)).size === 1);
  },

  meaningOf(field): ColumnMeaning {
    const encoding = metadataOf(field).get('label_encoding');
    // The number in `5#2` is local to its segment, and so is the type of an occupant's label.
    if (!encoding) return plainMeaning(field, field.name.replace(/#\d+(?=:|$)/, ''));
    return {
      ...plainMeaning({ ...field, metadata: new Map() }),
      textOf: (value) => JSON.stringify(labelText(field, value)),
    };
  },
};

/** Adds the occupants that have a value in the column. */
function addPresent(present: Set<bigint>, table: Table, column: number, occupants: readonly bigint[]): void {
  const [batch] = table.getChildAt(column).data;
  occupants.forEach((occupant, row) => {
    if (batch && (batch.nullCount === 0 || batch.isValid(row))) present.add(occupant);
  });
}
