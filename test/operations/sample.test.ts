import { call } from '../../src-main/api/engine.ts';
import { query, sample } from '../../src-main/index.ts';
import { expect, test } from '../support/unit.ts';

test('the sample fills the overview, and has an incident on one host that one cgroup explains', async ({ scratch }) => {
  const file = scratch.path('sample');
  expect((await sample({ output: file })).bytes).toBeLessThan(4e6);
  const summaries = async (expression, from, to) =>
    (await query({ files: [file], expression, from, to, summary: true })).series;

  const { charts } = await call('overview', { file });
  expect(charts).toHaveLength(14);
  for (const { expression } of charts) expect(await summaries(expression), expression).not.toEqual([]);

  const risenIn = async (expression) => {
    const nameOf = ({ source, labels }) => [source, labels.get('name')].join(' ').trim();
    const calm = await summaries(expression, 'start+34m', 'start+38m');
    const before = new Map(calm.map((each) => [nameOf(each), each.mean]));
    const during = await summaries(expression, 'start+38m', 'start+43m');
    return during.filter((each) => each.mean > 1.5 * before.get(nameOf(each))).map(nameOf);
  };
  for (const metric of ['cache_latency', 'scheduler_runqueue_latency', 'blockio_latency'])
    expect(await risenIn(`histogram_quantile(0.99, ${metric})`)).toEqual(['cache-01']);
  expect(await risenIn('sum by (name) (irate(cgroup_cpu_usage[5s]))')).toEqual([
    'cache-01 /system.slice/backup.service',
  ]);
});
