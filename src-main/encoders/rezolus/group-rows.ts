import type { Row } from '../../archive/records.ts';
import { unusedName } from '../../common/words.ts';
import type { EncodeContext } from '../module.ts';
import * as columns from './columns.ts';
import {
  isWellFormed,
  type Kind,
  type Member,
  type Metadata,
  parseGroupRow,
  type Value,
  type Window,
} from './payload.ts';
import { anchored, members } from './rows.ts';

/** A name that comes to mean another metric starts a new column: `5`, then `5#2`. */
export function draftGroup(context: EncodeContext, input: readonly Row[]): columns.Draft {
  const rows: Row[] = [];
  const windows: (Window | undefined)[] = [];
  const all = new Map<string, columns.ValueColumn>();
  const current = new Map<string, { column: columns.ValueColumn; member: Member }>();

  function columnFor(kind: Kind, member: Member, value: Value | undefined): columns.ValueColumn {
    const previous = current.get(member.name);
    if (previous?.member === member && !columns.isHistogram(kind)) return previous.column;

    const metadata = columns.withMetricType(member.metadata, kind);
    if (typeof value === 'object' && !metadata.has('grouping_power')) {
      for (const [key, power] of columns.powersOf(value)) metadata.set(key, power);
    }
    let column = previous?.column;
    if (column?.kind !== kind || !isSameMetric(column.metadata, metadata)) {
      const name = unusedName(member.name, (taken) => all.has(taken));
      column = new columns.ValueColumn(name, kind, metadata);
      all.set(name, column);
    }
    current.set(member.name, { column, member });
    return column;
  }

  for (const [row, { values, window }, schema] of anchored(context, input, parseGroupRow)) {
    for (const [kind, member, stored] of members(schema, values)) {
      const value = stored !== undefined && isWellFormed(stored) ? stored : undefined;
      const column = columnFor(kind, member, value);
      if (value !== undefined && column.put(rows.length, kind, value)) column.learnPowers(value);
      else if (stored !== undefined) context.dropValue(row, member.name);
    }
    rows.push(row);
    windows.push(window);
  }

  const frame = [
    columns.wideTimestampColumn(rows),
    columns.wallOffsetColumn(rows),
    ...columns.windowColumns('', rows, windows),
  ];
  return {
    rows: rows.length,
    columns: [...frame, ...all.values()],
    series: [...all.values()].map((column) => ({ column })),
  };
}

/** A histogram's configuration counts only where both sides have it. */
function isSameMetric(a: Metadata, b: Metadata): boolean {
  const agree = (key: string): boolean =>
    a.get(key) === b.get(key) || (columns.POWER_KEYS.includes(key) && !(a.has(key) && b.has(key)));
  return a.keys().every(agree) && b.keys().every(agree);
}
