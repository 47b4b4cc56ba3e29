// Looks at one measure more closely: its course, and where its change lies.

import { sum } from '../../common/collections.ts';
import { spellBy, spellSelector } from '../../common/promql/expression.ts';
import { HOST_LABELS } from '../../contract/boards.ts';
import type { Request } from '../../contract/calls.ts';
import type { ChangeDetails, Part } from '../../contract/comparison.ts';
import { labelText } from '../../contract/labels.ts';
import { type Measured, measureAll, withOneUnitEach } from '../../metrics/comparison/measure.ts';
import type { Samples } from '../../metrics/samples.ts';
import { shownLabels } from '../../metrics/series-stream.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { slotsPerBlock } from './compare.ts';
import { matchingOf } from './matching.ts';
import { eachOf, openSides, type Pair } from './sides.ts';

const [MOST_SLOTS_PER_BLOCK, MOST_PARTS, LEAST_SHARE] = [40, 4, 0.01];
/** Parts are shares of a change if together they come this close to it. A related metric may count something else. */
const TOLERANCE = 0.25;

export function changeDetails(archives: Pair<ArchiveReader>, request: Request<'changeDetails'>): ChangeDetails {
  const { metric, labels: wanted, measure } = request;
  const open = openSides(archives, request);
  const { labelsOf } = matchingOf(open, request);
  const related =
    open[0].streams
      .values()
      .map(({ reader }) => reader.encoder?.breakdownsOf?.(metric))
      .find(Boolean) ?? [];
  const ofSources = new Set(open.flatMap(({ sources }) => sources).flatMap(({ labels }) => [...labels.keys()]));

  /** The whole has no label, and each part has one, whose key is its breakdown's title. */
  function groupsOf(series: Samples): Map<string, string>[] {
    const [own, kept] = [shownLabels(series.labels), labelsOf(series)];
    if (series.metric === metric) {
      if (kept.size !== wanted.size || [...wanted].some(([key, value]) => kept.get(key) !== value)) return [];
      const summed = [...own.keys()].filter(
        (key) => !kept.has(key) && (!ofSources.has(key) || open[0].sources.length > 1),
      );
      return [
        new Map<string, string>(),
        ...summed.map((key) => new Map([[`By ${key}`, labelText({ labels: own }, [key])]])),
      ];
    }
    // A task's CPU time has no `state`, say, and is still the nearest that there is.
    if ([...wanted].some(([key, value]) => own.has(key) && own.get(key) !== value)) return [];
    return related.flatMap(({ metric: name, label, title }) =>
      name === series.metric ? new Map([[title, own.get(label) ?? '']]) : [],
    );
  }

  const asStored = eachOf(open, (each) =>
    measureAll(each.streams, each.side, {
      metrics: [metric, ...related.map((other) => other.metric)],
      groupsOf,
      slotsPerBlock: slotsPerBlock(each, MOST_SLOTS_PER_BLOCK),
    }).filter((own) => own.measure === measure),
  );
  const measured = withOneUnitEach(...asStored);
  const wholes = eachOf(measured, (side) => side.find(({ labels }) => labels.size === 0));
  const titles = new Set([
    ...related.map(({ title }) => title),
    ...measured.flat().flatMap(({ labels }) => [...labels.keys()]),
  ]);
  const hosts = HOST_LABELS.filter((key) =>
    measured.some((side) => side.filter(({ labels }) => labels.has(`By ${key}`)).length > 1),
  );
  const [by, selector] = [spellBy(hosts), spellSelector(metric, wanted)];
  return {
    expression: {
      rate: `sum${by}(irate(${selector}[5s]))`,
      mean: `avg${by}(${selector})`,
      p50: `histogram_quantile${by}(0.5, ${selector})`,
      p99: `histogram_quantile${by}(0.99, ${selector})`,
    }[measure],
    trends: eachOf(wholes, (whole) => whole?.trend ?? new Float64Array()),
    breakdowns: [...titles]
      .map((title) => ({ title, parts: partsOf(measured, wholes, title) }))
      .filter(({ parts }) => parts.length > 0),
  };
}

/** Those that changed most. */
function partsOf(measured: Pair<Measured[]>, [wholeA, wholeB]: Pair<Measured | undefined>, title: string): Part[] {
  const addsUp = (wholeA ?? wholeB)?.measure === 'rate';
  const [ofA, ofB] = eachOf(
    measured,
    (side) =>
      new Map(
        side.flatMap(({ labels, value }) => (labels.has(title) ? [[labels.get(title) ?? '', value] as const] : [])),
      ),
  );
  const parts = [...new Set([...ofA.keys(), ...ofB.keys()])].map((name) => {
    const [a = null, b = null] = [ofA.get(name), ofB.get(name)];
    return { name, a, b, change: addsUp || (a !== null && b !== null) ? (b ?? 0) - (a ?? 0) : 0 };
  });
  // Names that are all new, such as process ids, say nothing of where.
  if (parts.length < 2 || (wholeA && wholeB && parts.length === ofA.size + ofB.size)) return [];
  const [total, whole] = [sum(parts, ({ change }) => change), (wholeB?.value ?? 0) - (wholeA?.value ?? 0)];
  const hasShares = addsUp && Math.abs(total - whole) < TOLERANCE * Math.abs(whole);
  return parts
    .sort((x, y) => Math.abs(y.change) - Math.abs(x.change))
    .map(({ change, ...part }) => ({ ...part, share: hasShares ? change / total : null }))
    .filter(({ a, b, share }) => (share === null ? a !== b : Math.abs(share) >= LEAST_SHARE))
    .slice(0, MOST_PARTS);
}
