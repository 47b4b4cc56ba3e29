// Charts against rates and percentiles that are worked out here, from the samples that Rezolus's own reader finds.

import { call } from '../../src-main/api/engine.ts';
import { expect, test } from '../support/unit.ts';
import { REZOLUS_ARCHIVES, series } from './oracles.ts';

const QUANTILES = [0.5, 0.999];

const pairsOf = (samples) => samples.slice(1).map((sample, index) => [samples[index], sample]);

const ratesOf = (samples) =>
  pairsOf(samples).map(([[then, before], [now, value]]) => [
    now,
    Number(value >= before ? value - before : value) / (Number(now - then) / 1e9),
  ]);

/** A sample is its time, the number of buckets in use, and then each of those with its count. */
function bucketsOf([, , ...words]) {
  const counts = new Map();
  for (let at = 0; at < words.length; at += 2) counts.set(words[at], words[at + 1]);
  return counts;
}

function upperBound(bucket, power) {
  const [group, place] = [bucket >> power, bucket % (1n << power)];
  return group === 0n ? place : (((1n << power) + place + 1n) << (group - 1n)) - 1n;
}

const percentilesOf = (samples, [power], quantile) =>
  pairsOf(samples).flatMap(([earlier, sample]) => {
    const before = bucketsOf(earlier);
    const grown = [...bucketsOf(sample)].map(([bucket, count]) => [bucket, count - (before.get(bucket) ?? 0n)]);
    const seen = grown.filter(([, count]) => count > 0n);
    let left = Math.ceil(quantile * Number(seen.reduce((total, [, count]) => total + count, 0n)));
    const reached = seen.find(([, count]) => (left -= Number(count)) <= 0);
    return reached ? [[sample[0], Number(upperBound(reached[0], BigInt(power)))]] : [];
  });

const nameOf = (metric, labels) => JSON.stringify([metric, labels.filter(([key]) => !key.startsWith('__')).sort()]);
const isClose = (a, b) => Math.abs(a - b) <= 1e-14 * Math.abs(b);

test.for(REZOLUS_ARCHIVES.filter(([name]) => /-long/.test(name)))(
  'every rate, gauge and percentile of %s is as Rezolus has it',
  async ([, path], { scratch }) => {
    const [source] = series(scratch.copy(path, 'theirs'), {}, '--values');
    const file = scratch.copy(path);
    const kinds = new Set();

    for (const [stream, theirs] of Map.groupBy(source.series, ({ table }) => table)) {
      const place = { file, sourceId: 1, stream };
      const own = (await call('series', place)).series;
      const lines = own.map(({ id, metric, labels }) => ({ name: nameOf(metric, [...labels]), series: [id] }));
      const names = theirs.map(({ name, labels }) => nameOf(name, Object.entries(labels)));
      expect(lines.map(({ name }) => name).sort()).toEqual(names.toSorted());

      for (const quantile of QUANTILES) {
        const chart = await call('chart', { ...place, lines, quantile, points: 100_000 });
        for (const [index, { kind, values, config }] of theirs.entries()) {
          const samples = values.map((words) => words.map(BigInt));
          const wanted = {
            Counter: () => ratesOf(samples),
            Gauge: () => samples.map(([time, value]) => [time, Number(BigInt.asIntN(64, value))]),
            Histogram: () => percentilesOf(samples, config, quantile),
          }[kind]();
          const line = chart.lines.find(({ name }) => name === names[index]);
          const drawn = Array.from(line.times, (time, at) => [time, line.values[at]])
            .filter(([, value]) => !Number.isNaN(value))
            .map(([time, value], at) => [time, isClose(value, wanted[at]?.[1]) ? wanted[at][1] : value]);
          expect(drawn, names[index]).toEqual(wanted);
          kinds.add(kind);
        }
      }
    }
    expect(kinds.size).toBe(3);
  },
);
