// Lists metrics from footers alone, where it can.

import { getOrAdd } from '../common/collections.ts';
import type { Range } from '../common/span.ts';
import type { KnownMetric, MetricInfo } from '../contract/metrics.ts';
import { occupantIndex, occupantsIn } from '../stream/occupants.ts';
import { type Column, timeIndex } from '../stream/outline.ts';
import { type Labels, metricKindOf, type SeriesStream, shownLabels } from './series-stream.ts';

const MOST_VALUES = 100;

interface Tally extends Omit<MetricInfo, 'labels' | 'varying'> {
  values: Map<string, Set<string>>;
  varying: Set<string>;
}

/** By name. `sources` has each one's streams, and `rangesOf` says what to look at of each. */
export function metricsIn(
  sources: readonly SeriesStream[][],
  rangesOf: (stream: SeriesStream) => Range[],
): KnownMetric[] {
  const tallies = new Map<string, Tally>();
  for (const streams of sources) {
    const { encoder, source } = streams[0]?.reader ?? {};
    const descriptions = source && encoder?.descriptionsIn?.(source.metadata);
    const firsts = new Map<Tally, Labels>();
    for (const stream of streams) {
      for (const [column, labels] of seriesIn(stream, rangesOf(stream))) {
        const [{ metric: name, unit }, kind = 'gauge'] = [column, metricKindOf(column)];
        const tally = getOrAdd(tallies, `${name}\0${kind}`, () => {
          return {
            name,
            kind,
            unit,
            description: null,
            series: 0,
            values: new Map<string, Set<string>>(),
            varying: new Set<string>(),
          };
        });
        tally.series++;
        tally.description ??= descriptions?.get(name) ?? null;
        const first = getOrAdd(firsts, tally, () => labels);
        for (const key of [...labels.keys(), ...first.keys()]) {
          const [known, value] = [getOrAdd(tally.values, key, () => new Set<string>()), labels.get(key)];
          if (value !== undefined && known.size < MOST_VALUES) known.add(value);
          if (labels.get(key) !== first.get(key)) tally.varying.add(key);
        }
      }
    }
  }
  return [...tallies]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, tally]) => ({
      ...tally,
      labels: [...tally.values.keys()].sort(),
      varying: [...tally.varying].sort(),
      values: new Map(Array.from(tally.values, ([key, known]) => [key, [...known]])),
    }));
}

function* seriesIn(stream: SeriesStream, ranges: readonly Range[]): Generator<[Column, Labels]> {
  const { reader } = stream;
  const [seen, schemas] = [new Set<string>(), new Set<readonly Column[]>()];
  for (const [piece, outline] of ranges.values().flatMap((range) => reader.pieces(range))) {
    const isLong = occupantIndex(reader, outline.columns) >= 0;
    if ((schemas.has(outline.columns) && !isLong) || timeIndex(reader, outline.columns) < 0) continue;
    schemas.add(outline.columns);
    for (const column of outline.columns.filter((each) => metricKindOf(each) && stream.isChosen(each))) {
      for (const occupant of isLong ? occupantsIn(reader, piece, outline, column) : [undefined]) {
        const id = `${column.seriesId} ${occupant}`;
        if (!seen.has(id)) yield [column, shownLabels(stream.labelsOf(column, occupant))];
        seen.add(id);
      }
    }
  }
}
