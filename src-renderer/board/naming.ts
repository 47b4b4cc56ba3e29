// Names and colours for an answer's lines.

import type { SourceInfo } from '../../src-main/contract/catalog.ts';
import type { Chart } from '../../src-main/contract/metrics.ts';
import { colourOf, type PlottedLine } from '../chart/lines.ts';
import { tellingKeys } from '../rows/series.ts';

type Labels = ReadonlyMap<string, string>;

/** A word speaks for itself, and a number needs its key. */
export function nameOf(labels: Labels, keys: readonly string[]): string {
  const words = keys.map((key) => {
    const value = labels.get(key) ?? '';
    if (key === 'quantile') return `p${Number((100 * Number(value)).toPrecision(12))}`;
    return /^(\d+|true|false)$/.test(value) ? `${key}=${value}` : value;
  });
  return words.filter(Boolean).join(' ');
}

/** Of two sources, the second is dashed, in the colours of the first. */
export function plottedLines({ lines }: Chart, sources: readonly SourceInfo[], title: string): PlottedLine[] {
  const telling = tellingKeys(lines);
  const own = [...(lines[0]?.labels.keys() ?? [])];
  const keys = telling.length > 0 ? telling : own.length === 1 || own.includes('quantile') ? own : [];
  const whole = lines.map(({ labels }) =>
    nameOf(
      labels,
      keys.filter((key) => key !== 'stream' || telling.includes(key)),
    ),
  );
  // A legend has no room for a cgroup's whole path, which mostly differs only at its end.
  const short = whole.map((name) => name.replace(/(?<=^| )\/\S*\/(?=\S)/g, ''));
  const names = new Set(short).size === new Set(whole).size ? short : whole;
  const distinct = [...new Set(names)];
  const isPair = sources.length === 2;
  return lines.map((line, place) => {
    const [name = '', side] = [names[place], sources.findIndex(({ id }) => id === line.sourceId)];
    return {
      ...line,
      name: [sources.length > 1 ? sources[side]?.name : '', name].join(' ').trim() || title,
      colour: colourOf(isPair && distinct.length > 1 ? distinct.indexOf(name) : place),
      isDashed: isPair && side === 1,
    };
  });
}
