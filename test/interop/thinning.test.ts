// Rezolus reads a thinned archive of any layout, and finds in it the samples that thinning promises.

import { thin } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { brokenPromises } from '../support/thinning.ts';
import { expect, test } from '../support/unit.ts';
import { dendro, REZOLUS_ARCHIVES, series, withoutRuns } from './oracles.ts';

const EVERY = 10n * SECOND;

/** Rezolus lists a histogram's buckets that are not empty, each as its index and its count. */
function valueOf(kind, [first, ...pairs]) {
  if (!kind.endsWith('Histogram')) return BigInt(first);
  const counts = [];
  for (let place = 0; place < pairs.length; place += 2) counts[pairs[place]] = BigInt(pairs[place + 1]);
  return counts;
}

const seriesIn = (file) =>
  withoutRuns(series(file, {}, '--values')).flatMap((source) =>
    source.series.map(({ name, labels, kind, config, values }) => ({
      key: JSON.stringify([source.labels, name, labels, kind, config]),
      kind: kind.toLowerCase(),
      samples: values.map(([time, ...words]) => [BigInt(time), valueOf(kind, words)]),
    })),
  );

test.for(REZOLUS_ARCHIVES)('%s', async ([name, original], { scratch }) => {
  const file = scratch.copy(original);
  const before = seriesIn(file);
  await thin({ file, every: EVERY });
  const after = seriesIn(file);
  expect(after.map(({ key }) => key)).toEqual(before.map(({ key }) => key));
  const faults = before.flatMap(({ key, kind, samples }, place) =>
    // Rezolus lists how long each sample took as a counter, though it counts nothing and only goes with its row.
    brokenPromises(key.includes('"duration"') ? 'other' : kind, samples, after[place].samples, EVERY).map(
      (fault) => `${key}: ${fault}`,
    ),
  );
  expect(faults.slice(0, 10)).toEqual([]);
  const count = (all) => all.reduce((total, { samples }) => total + samples.length, 0);
  expect(count(after)).toBeLessThan(count(before) * (name.includes('synth') ? 0.8 : 0.25));
  dendro('verify', file);
});
