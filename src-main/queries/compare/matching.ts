// Chooses the labels by which two sides' series are matched.

import { HOST_LABELS, RUN_LABELS } from '../../contract/boards.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { Measured } from '../../metrics/comparison/measure.ts';
import type { Labels } from '../../metrics/series-stream.ts';
import { eachOf, type OpenSide, type Pair, type SidesRequest } from './sides.ts';

/** These say where a series came from, not what it measures. */
const ORIGIN_LABELS = [...HOST_LABELS, 'source'];

/** Returns a function that leaves out the labels which are summed away. */
export function matchedLabels(
  sides: Pair<OpenSide>,
  { ignoreLabels = [], keepLabels = [] }: SidesRequest,
): (labels: Labels) => Map<string, string> {
  const sources = eachOf(sides, (side) => side.sources);
  const ofSources = new Set(sources.flat().flatMap(({ labels }) => [...labels.keys()]));
  const hosts = hostKeys(
    sources,
    [...ofSources].filter((key) => !ignoreLabels.includes(key)),
  );
  const ignored = new Set([...RUN_LABELS, ...ofSources, ...ignoreLabels]).difference(
    new Set([...hosts, ...keepLabels]),
  );
  return (labels) => new Map([...labels].filter(([key]) => !ignored.has(key) && !key.startsWith('__')));
}

/** The fewest source labels that tell a side's sources apart, of those with values that both sides have. */
function hostKeys(sides: Pair<SourceInfo[]>, keys: readonly string[]): string[] {
  const namesBy = (own: readonly string[]): Pair<Set<string>> =>
    eachOf(sides, (sources) => new Set(sources.map(({ labels }) => JSON.stringify(own.map((key) => labels.get(key))))));
  const matchesBy = (own: readonly string[]): number => {
    const [a, b] = namesBy(own);
    const shared = a.intersection(b).size;
    return shared > 0 ? shared * (a.size + b.size) : 0;
  };
  return keys
    .toSorted((a, b) => matchesBy([b]) - matchesBy([a]))
    .reduce<string[]>(
      (chosen, key) => (matchesBy([...chosen, key]) > matchesBy(chosen) ? [...chosen, key] : chosen),
      [],
    );
}

/** Drops a label such as `node` where each side has one value of it for a metric, since that only names the run. */
export function withoutOrigins(sides: Pair<Measured[]>, { keepLabels = [] }: SidesRequest): Pair<Measured[]> {
  const byMetric = eachOf(sides, (side) => Map.groupBy(side, ({ metric }) => metric));
  const namesRun = (metric: string, key: string): boolean =>
    byMetric.every((side) => new Set(side.get(metric)?.map(({ labels }) => labels.get(key))).size <= 1);
  const dropped = new Map(
    [...new Set(sides.flat().map(({ metric }) => metric))].map((metric) => [
      metric,
      ORIGIN_LABELS.filter((key) => !keepLabels.includes(key) && namesRun(metric, key)),
    ]),
  );
  return eachOf(sides, (side) =>
    side.map((each) => ({
      ...each,
      labels: new Map([...each.labels].filter(([key]) => !dropped.get(each.metric)?.includes(key))),
    })),
  );
}
