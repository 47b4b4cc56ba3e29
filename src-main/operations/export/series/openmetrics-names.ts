// The names that metrics and labels have in OpenMetrics. Those that differ in the archives differ there too.

import { claimName, unusedName } from '../../../common/words.ts';
import type { MetricInfo, MetricKind } from '../../../contract/metrics.ts';
import type { Labels } from '../../../metrics/series-stream.ts';

/** A family owns its name with each of these endings, whether or not it has such samples. */
const ENDINGS: Record<MetricKind, string[]> = {
  gauge: [''],
  counter: ['', '_total', '_created'],
  histogram: ['', '_bucket', '_count', '_sum', '_created'],
  gaugeHistogram: ['', '_bucket', '_gcount', '_gsum'],
};

export interface Family {
  name: string;
  kind: MetricKind;
  /** Its `TYPE` and `HELP` lines. */
  heading: string;
}

const escaped = (text: string): string => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');

/** Names that start with two underscores are Prometheus's own. */
const legal = (name: string, illegal: RegExp): string => name.replace(illegal, '_').replace(/^(_{2,}|(?=\d)|$)/, '_');
const legalMetric = (name: string): string => legal(name, /[^\w:]/gu);
const legalLabel = (name: string): string => legal(name, /\W/gu);

/** Those that are legal as they are come first, so that they keep their names. */
const legalFirst = <Item>(items: readonly Item[], isLegal: (item: Item) => boolean): Item[] =>
  items.toSorted((a, b) => Number(isLegal(b)) - Number(isLegal(a)));

/** One for a whole export, since all its files may go into one Prometheus. */
export class OpenMetricsNames {
  /** Such as `load avg to load_avg`. */
  readonly changes: string[] = [];
  /** Labels that tell apart the sources, and the series, that would otherwise be one. */
  readonly extra: { source: string; series: string };
  readonly #families = new Map<string, Family>();
  readonly #labels = new Map<string, string>();

  constructor(metrics: readonly MetricInfo[]) {
    const taken = new Set<string>();
    for (const metric of legalFirst(metrics, ({ name }) => name === legalMetric(name))) this.#addFamily(metric, taken);

    const keys = [...new Set(metrics.flatMap(({ labels }) => labels))].sort();
    const given = new Set(metrics.some(({ kind }) => ENDINGS[kind].includes('_bucket')) ? ['le'] : []);
    const claim = (wanted: string): string => claimName(wanted, given, (n) => `${wanted}_${n}`);
    for (const key of legalFirst(keys, (each) => each === legalLabel(each))) {
      const name = claim(legalLabel(key));
      this.#labels.set(key, name);
      if (name !== key) this.changes.push(`the label ${key} to ${name}`);
    }
    this.extra = { source: claim('recording'), series: claim('series') };
  }

  familyOf(metric: string, kind: MetricKind): Family | undefined {
    return this.#families.get(`${kind} ${metric}`);
  }

  /** Each as `name="value"`. To Prometheus, an empty label is none. */
  pairsOf(labels: Labels): string[] {
    const pairs = [...labels].flatMap(([key, value]) => {
      const name = this.#labels.get(key);
      return name === undefined || value === '' ? [] : pairOf(name, value);
    });
    return pairs.sort();
  }

  #addFamily({ name: metric, kind, unit, description }: MetricInfo, taken: Set<string>): void {
    const stemOf = (name: string): string => (kind === 'counter' ? name.replace(/(?<=.)_total$/s, '') : name);
    const wanted = stemOf(legalMetric(metric));
    const isTaken = (name: string): boolean => ENDINGS[kind].some((ending) => taken.has(name + ending));
    const name = unusedName(wanted, isTaken, (n) => `${wanted}_${n}`);
    for (const ending of ENDINGS[kind]) taken.add(name + ending);
    if (name !== stemOf(metric)) this.changes.push(`${metric} to ${name}`);
    // A UNIT line would need the unit at the end of the name.
    const help = [description, unit && `(${unit})`].filter(Boolean).join(' ');
    const heading = `# TYPE ${name} ${kind.toLowerCase()}\n${help && `# HELP ${name} ${escaped(help)}\n`}`;
    this.#families.set(`${kind} ${metric}`, { name, kind, heading });
  }
}

export const pairOf = (name: string, value: string): string => `${name}="${escaped(value)}"`;
