// The table of every counter's and gauge's stored values, filled with only what the query can see.

import { getOrAdd, sortedEntries } from '../../common/collections.ts';
import type { Range } from '../../common/span.ts';
import { literal } from '../../common/sql-text.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { MetricKind } from '../../contract/metrics.ts';
import { metricsIn } from '../../metrics/catalog.ts';
import { Evaluation } from '../../metrics/evaluation.ts';
import { Selection } from '../../metrics/selection.ts';
import { within } from '../../metrics/series.ts';
import { shownLabels } from '../../metrics/series-stream.ts';
import type { ReadContext } from '../../stream/reader.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { filled, folded, mapLiteral, type Relation } from './definitions.ts';
import { PointFiles } from './point-files.ts';
import { narrowed, type Syntax, type TableName } from './syntax.ts';
import type { Workbench } from './workbench.ts';

/** A stream of the same name wins. */
export const samplesName = (relations: readonly Relation[]): TableName => ({
  name: 'samples',
  schema: relations.some(({ name }) => folded(name) === 'samples') ? 'cambium' : undefined,
});

const isNumber = ({ kind }: { kind: MetricKind }): boolean => kind === 'counter' || kind === 'gauge';

export interface SamplesPlan {
  sources: readonly SourceInfo[];
  metrics: ReadonlySet<string>;
  wanted: Range;
}

export async function planSamples(
  archive: ArchiveReader,
  table: TableName,
  { sources, range }: { sources: readonly SourceInfo[]; range: Range },
  syntax: Syntax,
): Promise<SamplesPlan> {
  // From the whole range, since a JSON key is no metric in a segment where it has text too.
  const all = metricsIn(
    sources.map((source) => archive.streamsOf(source)),
    () => [range],
  );
  return {
    sources,
    metrics: await syntax.valuesOf(table, 'metric', new Set(all.filter(isNumber).map(({ name }) => name))),
    wanted: narrowed(range, await syntax.rangeOf(table, { timestamp: 'time', areCertain: true })),
  };
}

/** It holds one stream's series in memory at a time. */
export function defineSamples(
  archive: ArchiveReader,
  { sources, metrics, wanted }: SamplesPlan,
  workbench: Workbench,
  context: ReadContext,
): string[] {
  const points = new PointFiles(workbench);
  const described: string[][] = [];
  for (const stream of metrics.size === 0 ? [] : sources.flatMap((source) => archive.streamsOf(source))) {
    context.step(`Reading ${stream.reader.stream.name}`, 1);
    const selections = [...metrics].map(
      (metric) => new Selection({ type: 'selector', metric, matchers: [], from: 0, to: 0 }, 'values'),
    );
    const { frame } = new Evaluation([stream], selections, { range: wanted }, context.throwIfCancelled);
    // Most series of a stream share one array of times.
    const exact = new Map<Float64Array, BigInt64Array>();
    for (const samples of selections.flatMap(({ series }) => series).filter(isNumber)) {
      context.throwIfCancelled();
      const { times, values } = within(samples, frame);
      const own = getOrAdd(exact, samples.times, () => BigInt64Array.from(times, (time) => frame.clock.timeOf(time)));
      points.add(described.length, own, values);
      const labels = mapLiteral(new Map(sortedEntries(shownLabels(samples.labels))));
      described.push([String(described.length), literal(stream.reader.source.name), literal(samples.metric), labels]);
    }
  }
  const columns = ['series BIGINT', 'source VARCHAR', 'metric VARCHAR', 'labels MAP(VARCHAR, VARCHAR)'];
  return [
    ...filled('labels.series', columns, described),
    `CREATE OR REPLACE VIEW cambium.samples AS SELECT make_timestamp_ns(time) AS time, source, metric, labels, value
     FROM read_parquet([${points.finish().map(literal).join()}], hive_partitioning = false) JOIN labels.series USING (series)`,
  ];
}
