// Chooses the labels by which two sides' series are matched.

import { HOST_LABELS, RUN_LABELS } from '../../contract/boards.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { hostsFirst } from '../../contract/labels.ts';
import { metricsIn } from '../../metrics/catalog.ts';
import type { Samples } from '../../metrics/samples.ts';
import { eachOf, type OpenSide, type Pair, type SidesRequest } from './sides.ts';

/** These say where a series came from, not what it measures. */
const ORIGIN_LABELS = [...HOST_LABELS, 'source', 'sampler'];

export interface Matching {
  /** A series' labels without those which are summed away, and with its host first. */
  labelsOf: (series: Pick<Samples, 'metric' | 'labels'>) => Map<string, string>;
  /** Each side's hosts, where they are added up because the other side has none by their names. */
  pooled: Pair<string[]>;
  /** The labels that the request names, and no series has. */
  unknown: string[];
}

export function matchingOf(sides: Pair<OpenSide>, { ignoreLabels = [], keepLabels = [] }: SidesRequest): Matching {
  const sources = eachOf(sides, (side) => side.sources);
  const ofSources = new Set(sources.flat().flatMap(({ labels }) => [...labels.keys()]));
  const hosts = hostKeys(
    sources,
    [...ofSources].filter((key) => !ignoreLabels.includes(key)),
  );
  const [kept, ignored] = [new Set([...hosts, ...keepLabels]), new Set([...RUN_LABELS, ...ofSources, ...ignoreLabels])];
  const known = eachOf(
    sides,
    ({ streams, side }) => new Map(metricsIn([streams], () => [side]).map(({ name, values }) => [name, values])),
  );

  function isMatched(metric: string, key: string): boolean {
    if (kept.has(key) || ignored.has(key)) return kept.has(key);
    const counts = known.flatMap((side) => (side.has(metric) ? (side.get(metric)?.get(key)?.length ?? 0) : []));
    // Layouts differ in their labels, and a side's only host merely names the run.
    return !counts.includes(0) && (!ORIGIN_LABELS.includes(key) || counts.some((count) => count > 1));
  }
  const nodesOf = (place: 0 | 1): string[] =>
    [...known[place]].flatMap(([metric, values]) => {
      const nodes = values.get('node') ?? [];
      return nodes.length > 1 && !isMatched(metric, 'node') ? nodes : [];
    });
  const keys = new Set(known.flatMap((side) => [...side.values()].flatMap((values) => [...values.keys()])));

  return {
    labelsOf: ({ metric, labels }) =>
      new Map(
        hostsFirst([...labels.keys()], [...hosts, ...HOST_LABELS])
          .filter((key) => isMatched(metric, key))
          .map((key) => [key, labels.get(key) ?? '']),
      ),
    pooled: eachOf(sources, (own, place) =>
      own.length > 1 && hosts.length === 0 ? own.map(({ name }) => name) : [...new Set(nodesOf(place))],
    ),
    unknown: [...ignoreLabels, ...keepLabels].filter(
      (key) => !keys.has(key) && !ofSources.has(key) && !RUN_LABELS.includes(key),
    ),
  };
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
