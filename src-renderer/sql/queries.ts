import type { Series } from '../../src-main/contract/tables.ts';
import { labelText, metricsOf, tellingKeys } from '../rows/series.ts';

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Selects the columns of these series, under the names that a person knows them by. */
export function queryFor(stream: string, series: readonly Series[]): string {
  const columns = metricsOf(series).flatMap((metric) => {
    const stored = [...Map.groupBy(metric.series, ({ name }) => name)];
    // In a long table, the labels that differ within one column are columns themselves.
    const ownColumns = new Set(stored.flatMap(([, sharing]) => tellingKeys(sharing)));
    const keys = tellingKeys(metric.series).filter((key) => !ownColumns.has(key));
    const aliased = stored.map(([name, [first]]) => {
      const alias = `${metric.name} ${first ? labelText(first, keys) : ''}`.trim();
      return alias === name ? quoted(name) : `${quoted(name)} AS ${quoted(alias)}`;
    });
    return [...[...ownColumns].map(quoted), ...aliased];
  });
  return `SELECT ${['_time', '_source', ...new Set(columns)].join(', ')}\nFROM ${quoted(stream)}\nORDER BY _time`;
}
