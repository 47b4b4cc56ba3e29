// Puts series' labels into words, for the window, the command line and reports.

import { formatQuantity } from '../common/quantities.ts';
import { HOST_LABELS } from './boards.ts';
import type { SourceInfo } from './catalog.ts';
import type { Chart, HeatMap, Line } from './metrics.ts';

interface Labelled {
  labels: ReadonlyMap<string, string>;
}

export const COLOURS = 8;

export interface NamedLine extends Line {
  name: string;
  /** Counted from 0. */
  colour: number;
  isDashed: boolean;
}

/** The keys of the labels that tell these series apart. */
export function tellingKeys(series: readonly Labelled[]): string[] {
  const keys = new Set(series.flatMap(({ labels }) => [...labels.keys()]));
  return [...keys].filter((key) => series.some(({ labels }) => labels.get(key) !== series[0]?.labels.get(key)));
}

/** A name that is cut short should still say whose it is. */
export const hostsFirst = (keys: readonly string[], hosts: readonly string[] = HOST_LABELS): string[] =>
  keys.toSorted((a, b) => Number(hosts.includes(b)) - Number(hosts.includes(a)));

export const labelText = ({ labels }: Labelled, keys: readonly string[] = [...labels.keys()]): string =>
  keys.flatMap((key) => (labels.has(key) ? `${key}=${labels.get(key)}` : [])).join(' ');

/** As short as they can be: a word speaks for itself, and a number needs its key. */
function shortNames(series: readonly Labelled[], telling = tellingKeys(series)): string[] {
  const own = [...(series[0]?.labels.keys() ?? [])];
  const keys =
    telling.length > 0
      ? hostsFirst(telling)
      : own.filter((key) => key === 'quantile' || (own.length === 1 && key !== 'stream'));
  const wordOf = (key: string, value = ''): string => {
    if (key === 'quantile') return `p${Number((100 * Number(value)).toPrecision(12))}`;
    return /^(\d+|true|false)$/.test(value) ? `${key}=${value}` : value;
  };
  const whole = series.map(({ labels }) =>
    keys
      .map((key) => wordOf(key, labels.get(key)))
      .filter(Boolean)
      .join(' '),
  );
  // Cgroups' paths mostly differ only at their ends.
  const short = whole.map((name) => name.replace(/(?<=^| )\/\S*\/(?=\S)/g, ''));
  return new Set(short).size === new Set(whole).size ? short : whole;
}

/** Of two sources, the second is dashed, in the colours of the first. Sources with a line each keep their own colours. */
export function namedLines({ lines, keys }: Chart, sources: readonly SourceInfo[], title: string): NamedLine[] {
  // A source's name already tells it from the others.
  const telling = keys.filter((key) => !sources.some(({ labels }) => labels.has(key)));
  const names = shortNames(lines, telling).map((name) =>
    sources.length > 1 && sources.some((own) => own.name === name) ? '' : name,
  );
  const distinct = [...new Set(names)];
  const isPair = sources.length === 2;
  const hasOneEach = sources.length <= COLOURS && new Set(lines.map(({ sourceId }) => sourceId)).size === lines.length;
  return lines.map((line, place) => {
    const [name = '', side] = [names[place], sources.findIndex(({ id }) => id === line.sourceId)];
    return {
      ...line,
      name: [sources.length > 1 ? sources[side]?.name : '', name].join(' ').trim() || title,
      colour: hasOneEach ? side : isPair && distinct.length > 1 ? distinct.indexOf(name) : place,
      isDashed: isPair && side === 1,
    };
  });
}

export interface NamedHeatMap extends Pick<HeatMap, 'slots' | 'cells'> {
  /** Its source's, where there are several, and its group's. */
  name: string;
  rows: string[];
}

export const namedHeatMaps = (
  { heatMaps }: Chart,
  sources: readonly SourceInfo[],
  unit: string | null,
): NamedHeatMap[] =>
  heatMaps.map(({ sourceId, labels, rows, slots, cells }) => ({
    name: [sources.length > 1 ? sources.find(({ id }) => id === sourceId)?.name : '', labelText({ labels })]
      .join(' ')
      .trim(),
    rows: rowNames(rows, unit),
    slots,
    cells,
  }));

/** Its cells count a histogram's observations. They need a log scale, since the tail has few and matters most. */
export const hasBuckets = ({ heatMaps }: Chart): boolean => typeof heatMaps[0]?.rows[0] === 'number';

function rowNames(rows: HeatMap['rows'], unit: string | null): string[] {
  const names = shortNames(rows.flatMap((labels) => (typeof labels === 'number' ? [] : { labels })));
  return rows.map((row, place) => (typeof row === 'number' ? formatQuantity(row, unit) : (names[place] ?? '')));
}
