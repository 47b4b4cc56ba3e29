import { literal, quoted } from '../../src-main/common/sql-text.ts';
import { labelText, tellingKeys } from '../../src-main/contract/labels.ts';
import type { Series } from '../../src-main/contract/tables.ts';
import { metricsOf } from '../rows/series.ts';

/** Selects the chosen series, under the names that a person knows them by. */
export function queryFor(stream: string, all: readonly Series[], ids: ReadonlySet<string>): string {
  const chosen = all.filter(({ id }) => ids.has(id));
  const byColumn = Map.groupBy(all, ({ name }) => name);
  // In a long table, the labels that differ within one column are columns themselves.
  const labelColumns = new Set(
    [...new Set(chosen.map(({ name }) => name))].flatMap((name) => tellingKeys(byColumn.get(name) ?? [])),
  );
  const values = metricsOf(chosen).flatMap((metric) => {
    const keys = tellingKeys(metric.series).filter((key) => !labelColumns.has(key));
    return [...Map.groupBy(metric.series, ({ name }) => name)].map(([name, [first]]) => {
      const alias = `${metric.name} ${first ? labelText(first, keys) : ''}`.trim();
      return alias === name ? quoted(name) : `${quoted(name)} AS ${quoted(alias)}`;
    });
  });
  const isEveryRow = [...byColumn.values()].every((own) => new Set(own.map(({ id }) => ids.has(id))).size === 1);
  const testOf = ({ labels }: Series): string =>
    [...labels]
      .flatMap(([key, value]) => (labelColumns.has(key) ? `${quoted(key)} = ${literal(value)}` : []))
      .join(' AND ') || 'true';
  return [
    `SELECT ${['_time', '_source', ...[...labelColumns].map(quoted), ...values].join(', ')}`,
    `FROM ${quoted(stream)}`,
    ...(isEveryRow ? [] : [`WHERE ${[...new Set(chosen.map(testOf))].join('\n   OR ')}`]),
    'ORDER BY _time',
  ].join('\n');
}
