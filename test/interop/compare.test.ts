// Comparisons of real recordings.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { compare, info, report } from '../../src-main/index.ts';
import { expect, test } from '../support/unit.ts';
import { samples } from './oracles.ts';

describe.runIf(samples('.parquet').length > 0)('real recordings', () => {
  const pathOf = (name) => join(process.env.CAMBIUM_SAMPLES, name);
  const isMean = ({ metric, measure }) => !measure.startsWith('p') && metric !== 'duration';

  test('a lock that was removed comes first', async ({ scratch }) => {
    const pair = { file: pathOf('AB_base.parquet'), other: pathOf('AB_level.parquet') };
    const { changes, withinNoise } = await compare(pair);
    expect([changes.filter(isMean).length, [...changes, ...withinNoise].filter(isMean).length]).toEqual([46, 703]);
    const shown = ({ metric, labels, a, b }) => [
      metric,
      labels.get('op'),
      Number(a.toPrecision(3)),
      Number(b.toPrecision(3)),
    ];
    expect(changes.slice(0, 2).map(shown)).toEqual([
      ['syscall', 'lock', 1_550_000, 10_700],
      ['syscall', 'poll', 26_700, 114_000],
    ]);
    const cores = (side) =>
      changes.filter(({ metric }) => metric === 'cpu_usage').reduce((total, change) => total + change[side] / 1e9, 0);
    expect([cores('a').toFixed(2), cores('b').toFixed(2)]).toEqual(['7.04', '4.45']);

    await report({ ...pair, output: scratch.path('report.html') });
    expect(statSync(scratch.path('report.html')).size).toBeLessThan(3e6);
  });

  test.for(['AB_base.parquet', 'AB_level.parquet'])('the halves of %s are alike', async (name) => {
    const { changes, compared } = await compare({ file: pathOf(name), baseline: { to: 'start+150s' } });
    expect(changes.length / compared).toBeLessThanOrEqual(0.03);
  });

  test.for([
    ['demo.parquet', 'demo.parquet'],
    ['demo.parquet', 'demo-imported.dendro'],
    ['demo.parquet', 'demo-long.dendro'],
    ['demo-cells.dendro', 'demo-group.dendro'],
    ['cachecannon.parquet', 'cachecannon-long.dendro'],
  ])('%s is matched with %s', async ([a, b], { scratch }) => {
    const other = scratch.copy(pathOf(b));
    // Some hold only the start of the recording that they were made from.
    const [{ streams }] = b.endsWith('.dendro') ? (await info({ file: other })).sources : [{ streams: [] }];
    const { changes, compared, onlyA, onlyB } = await compare({ file: pathOf(a), other, to: streams[0]?.last });
    const names = (own) => own.map(({ metric }) => metric).filter((metric) => metric !== 'duration');
    expect([names(changes), names(onlyA), names(onlyB), compared > 150]).toEqual([[], [], [], true]);
  });
});
