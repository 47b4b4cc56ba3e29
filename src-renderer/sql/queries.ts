import { labelText, tellingKeys } from '../../src-main/contract/labels.ts';
import { literal, quoted, seriesColumn } from '../../src-main/common/sql-text.ts';
import type { Series } from '../../src-main/contract/tables.ts';
import { metricsOf } from '../rows/series.ts';

/** A stream's series, by what a query calls their column. That is the stored name only where it can mean nothing else. */
export function bySqlName(all: readonly Series[]): Map<string, Series[]> {
  const namesakes = Map.groupBy(all, ({ name }) => name.toLowerCase());
  const isPlain = ({ id, name, metric, labels }: Series): boolean =>
    name === metric &&
    labels.size === 0 &&
    !/^_(time|source)$/i.test(name) &&
    (namesakes.get(name.toLowerCase()) ?? []).every((other) => other.id === id);
  return Map.groupBy(all, (each) => (isPlain(each) ? each.name : seriesColumn(each.id)));
}

/** Selects the chosen series, under the names that a person knows them by. */
export function queryFor(stream: string, all: readonly Series[], ids: ReadonlySet<string>): string {
  const chosen = all.filter(({ id }) => ids.has(id));
  const columns = [...bySqlName(all)].filter(([, own]) => own.some(({ id }) => ids.has(id)));
  // In a long table, the labels that differ within one column are columns themselves.
  const labelColumns = [...new Set(columns.flatMap(([, own]) => tellingKeys(own)))];
  const keys = new Map(
    metricsOf(chosen).map(({ name, series }) => [
      name,
      tellingKeys(series).filter((key) => !labelColumns.includes(key)),
    ]),
  );
  const values = columns.map(([name, [first]]) => {
    const alias = first ? `${first.metric} ${labelText(first, keys.get(first.metric) ?? [])}`.trim() : name;
    return alias === name ? quoted(name) : `${quoted(name)} AS ${quoted(alias)}`;
  });
  const isEveryRow = columns.every(([, own]) => own.every(({ id }) => ids.has(id)));
  const testOf = ({ labels }: Series): string =>
    labelColumns
      .map((key) => `${quoted(key)} ${labels.has(key) ? `= ${literal(labels.get(key))}` : 'IS NULL'}`)
      .join(' AND ') || 'true';
  return [
    `SELECT ${['_time', '_source', ...labelColumns.map(quoted), ...values].join(', ')}`,
    `FROM ${quoted(stream)}`,
    ...(isEveryRow ? [] : [`WHERE ${[...new Set(chosen.map(testOf))].join('\n   OR ')}`]),
    'ORDER BY _time',
  ].join('\n');
}
