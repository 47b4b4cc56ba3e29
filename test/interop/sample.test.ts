import { metrics, query, sample } from '../../src-main/index.ts';
import { expect, test } from '../support/unit.ts';
import { rezolus, series } from './oracles.ts';

test('Rezolus finds every series of the sample, and the same percentiles', async ({ scratch }) => {
  const file = scratch.path('sample');
  await sample({ output: file });
  const listed = (await metrics({ files: [file] })).metrics;
  expect(series(file).flatMap((source) => source.series)).toHaveLength(
    listed.reduce((total, metric) => total + metric.series, 0),
  );
  const expression = 'histogram_quantile(0.99, scheduler_runqueue_latency)';
  const valuesIn = (answer) => answer.series.map(({ points }) => points.map(([, value]) => value));
  expect(valuesIn(await query({ files: [file], expression }))).toEqual(valuesIn(rezolus('query', file, expression)));
});
