// What Rezolus's columns mean to a person.

import type { Field } from '@uwdata/flechette';
import { sortedEntries } from '../../common/collections.ts';
import { isRecord, parseExactJson } from '../../common/json.ts';
import { metadataOf } from '../../parquet/columns.ts';
import type { Encoder } from '../encoder.ts';
import { BUCKETS_SUFFIX, isHistogram, kindOf, labelsIn, POWER_KEYS, stemOf } from './columns.ts';

export const reading: Required<Pick<Encoder, 'describe' | 'titlesOf' | 'descriptionsIn'>> = {
  describe(field) {
    const kind = kindOf(field);
    if (!kind) return undefined;
    const metadata = metadataOf(field);
    const name = field.name.endsWith(BUCKETS_SUFFIX) ? field.name.slice(0, -BUCKETS_SUFFIX.length) : field.name;
    const facts = {
      metric: metadata.get('metric') ?? name,
      labels: new Map(labelsIn(metadata)),
      unit: metadata.get('unit') ?? null,
    };
    // How long each sample took is stored as a counter would be.
    if (!isHistogram(kind)) return { ...facts, kind: metadata.get('metric_type') === 'duration' ? 'gauge' : kind };
    // Rezolus turns the seconds that it scrapes from Prometheus into nanoseconds, and keeps their name.
    if (facts.metric.endsWith('_seconds')) facts.unit = 'nanoseconds';
    const upperBound = upperBoundsOf(field);
    return upperBound ? { ...facts, kind, upperBound } : { ...facts, kind: 'other' };
  },

  titlesOf(fields) {
    const titles = new Map<string, string>();
    const own = fields.map((field) => {
      const facts = reading.describe(field, { metric: field.name, labels: new Map(), unit: null, kind: 'other' });
      if (!facts) return undefined;
      const labels = sortedEntries(facts.labels).flatMap(([key, value]) =>
        key.startsWith('__') ? [] : `${key}=${value}`,
      );
      const title = labels.length > 0 ? `${facts.metric}{${labels.join()}}` : facts.metric;
      titles.set(stemOf(field), title);
      return title;
    });
    // A window goes by the name of the column that it belongs to.
    return fields.map(
      (field, index) =>
        own[index] ?? (titles.get(stemOf(field)) ?? stemOf(field)) + field.name.slice(stemOf(field).length),
    );
  },

  descriptionsIn(metadata) {
    const descriptions = parseExactJson(metadata.get('descriptions'));
    const entries = isRecord(descriptions) ? Object.entries(descriptions) : [];
    return new Map(entries.flatMap(([metric, text]) => (typeof text === 'string' ? [[metric, text]] : [])));
  },
};

/** Undefined unless it is a histogram with usable ones. Its values reach to 2^greatest. */
export function powersOf(field: Field): { power: number; greatest: number } | undefined {
  const [power = NaN, greatest = NaN] = POWER_KEYS.map((key) => Number(metadataOf(field).get(key)));
  const isUsable = Number.isInteger(power) && power >= 0 && power < Math.min(greatest, 31) && Number.isFinite(greatest);
  return isUsable ? { power, greatest } : undefined;
}

/** Buckets come in groups of 2^power. The first two groups are 1 wide, and each later one twice as wide as the last. */
function upperBoundsOf(field: Field): ((bucket: number) => bigint) | undefined {
  const power = powersOf(field)?.power;
  if (power === undefined) return undefined;
  return (bucket) => {
    const [group, place] = [bucket >> power, bucket % 2 ** power];
    return group === 0 ? BigInt(place) : (BigInt(2 ** power + place + 1) << BigInt(group - 1)) - 1n;
  };
}
