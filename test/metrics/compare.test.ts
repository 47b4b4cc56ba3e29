import { readFileSync } from 'node:fs';
import { call } from '../../src-main/api/engine.ts';
import { cellsOf, nameOfMeasure } from '../../src-main/contract/comparison.ts';
import { combine, compare, edit, importFiles, sample } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { SECOND } from '../support/files.ts';
import { counter, gauge, histogram, metricSegment, recordingOf } from '../support/rezolus.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const SAMPLES = 300;

function randomFrom(seed) {
  let state = seed;
  const uniform = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

const running = (increases, total = 0n) => increases.map((increase) => (total += BigInt(Math.round(increase))));

/** A thousand series, each with its own level, noise and memory. `plant` may change a level, a tail or the columns. */
function noisyRun(scratch, name, seed, plant = {}) {
  const normal = randomFrom(seed);
  const wander = (place, deviation = [0.01, 0.05, 0.2][place % 3]) => {
    const memory = [0.5, 0.8, 0.9][Math.floor(place / 3) % 3];
    let state = normal();
    return Array.from({ length: SAMPLES }, () =>
      Math.exp(deviation * (state = memory * state + Math.sqrt(1 - memory ** 2) * normal())),
    );
  };
  const columns = Array.from({ length: 1000 }, (_, place) => {
    const labels = { op: `op${place}`, pid: String(seed + place) };
    const values = wander(place).map((factor) => factor * 10 ** (2 + (place % 5)) * (plant.step === place ? 1.5 : 1));
    if (place % 2 === 0) return counter('calls', labels, running(values));
    if (place % 50 !== 1)
      return gauge(
        'level',
        labels,
        values.map((value) => BigInt(Math.round(value))),
      );
    const shares = plant.tail === place ? [0, 600, 350, 20, 0, 0, 0, 30] : [0, 600, 350, 48, 2, 0, 0, 0];
    const buckets = shares.map((share) => running(wander(place, 0.2).map((factor) => factor * share)));
    return histogram(
      'wait',
      labels,
      values.map((_, row) => buckets.map((totals) => totals[row])),
    );
  });
  const added = plant.series ? [counter('calls', plant.series, running(wander(0).map((factor) => 500 * factor)))] : [];
  return recordingOf(scratch, [metricSegment(seed, [...columns, ...added])], name);
}

test.for([1, 2])('among a thousand noisy series, a planted change comes first (seed %i)', async (seed, { scratch }) => {
  const file = await noisyRun(scratch, 'base', 1000 * seed);
  const against = async (name, plant) =>
    compare({ file, other: await noisyRun(scratch, name, 7777 * seed + name.length, plant) });
  const firstOf = ([{ metric, labels, measure }]) => `${metric} ${labels.get('op')} ${measure}`;

  const steady = await against('same');
  expect(steady.compared).toBe(1020);
  expect(steady.changes.length / steady.compared).toBeLessThanOrEqual(0.03);
  expect(firstOf((await against('stepped', { step: 400 })).changes)).toBe('calls op400 rate');
  expect(firstOf((await against('slower', { tail: 151 })).changes)).toBe('wait op151 p99');
  expect(firstOf((await against('new process', { series: { op: 'op0', pid: '1' } })).changes)).toBe('calls op0 rate');
  const added = await against('new op', { series: { op: 'new' } });
  expect([firstOf(added.onlyB), added.onlyA]).toEqual(['calls new rate', []]);
});

/** CPUs that each count `rates[id]` a second. */
const cores = (first, rates, seconds = 60, labels = {}) =>
  metricSegment(
    first,
    rates.map((rate, id) => counter('cpu', { id: String(id), ...labels }, running(Array(seconds).fill(rate)))),
  );

test('CPUs are summed away, a gap and a reset lower no rate, and the details say where', async ({ scratch }) => {
  const file = await recordingOf(
    scratch,
    [cores(1, [10, 10], 60, { node: 'old' }), cores(201, [10, 10], 60, { node: 'old' })],
    'a',
  );
  const other = await recordingOf(scratch, [cores(1, [10, 40, 10, 0], 60, { node: 'new' })], 'b');
  const { changes, remarks } = await compare({ file, other });
  expect(changes).toMatchObject([
    { metric: 'cpu', labels: new Map(), a: expect.closeTo(20, 6), b: expect.closeTo(60, 6) },
  ]);
  expect(remarks).toEqual(['The length differs: 4 min 19 s against 59 s.']);

  const { breakdowns } = await call('changeDetails', { file, other, metric: 'cpu', labels: {}, measure: 'rate' });
  expect(breakdowns[0].parts.map(({ name, share }) => [name, share])).toEqual([
    ['id=1', expect.closeTo(0.75)],
    ['id=2', expect.closeTo(0.25)],
  ]);
  const kept = await compare({ file, other, keepLabels: ['id'] });
  expect([kept.changes.length, kept.withinNoise.length, kept.onlyB.length]).toEqual([1, 1, 2]);
});

const steady = (metric, labels, rate) => counter(metric, labels, running(Array(60).fill(rate)));

test('hosts that are added up are named, and are no answer to where', async ({ scratch }) => {
  const nodes = ['x', 'y'].map((node) => steady('cpu', { node }, 10));
  const file = await recordingOf(scratch, [metricSegment(1, nodes)], 'a');
  const other = await recordingOf(scratch, [metricSegment(1, [steady('cpu', {}, 500)])], 'b');
  const [x, y] = ['x', 'y'].map((hostname) => ({ systeminfo: JSON.stringify({ hostname }) }));
  await edit({ file, metadata: { ...x, per_source_metadata: JSON.stringify({ rezolus: { x, y } }) } });
  await edit({ file: other, metadata: x });
  expect((await compare({ file, other })).remarks).toEqual([
    'The host differs: x / y against x.',
    'In "a", x and y are added up.',
  ]);
  const details = await call('changeDetails', { file, other, metric: 'cpu', labels: {}, measure: 'rate' });
  expect(details).toMatchObject({ breakdowns: [], expression: 'sum by (node) (irate(cpu[5s]))' });
});

test('details are of their own series, and give shares only of a change that they explain', async ({ scratch }) => {
  const runOf = (name, rate, ofCgroup) => {
    const whole = [steady('cpu_usage', {}, rate), steady('cpu_usage', { state: 'idle' }, 1000)];
    const cgroups = [
      steady('cgroup_cpu_usage', { name: '/a' }, ofCgroup),
      steady('cgroup_cpu_usage', { name: '/b' }, 1),
    ];
    return recordingOf(scratch, [metricSegment(1, [...whole, ...cgroups])], name);
  };
  const sides = { file: await runOf('a', 10, 1), other: await runOf('b', 500, 2) };
  const details = await call('changeDetails', { ...sides, metric: 'cpu_usage', labels: {}, measure: 'rate' });
  expect(details.trends.map((trend) => Math.round(trend[5]))).toEqual([10, 500]);
  expect(details.breakdowns[0].parts[0]).toMatchObject({ name: '/a', share: null });
});

test.for([
  [10, 2210, 340, '221× higher', '±34×'],
  [100, 67, 3, '−33%', '±3%'],
  [-9, -3, 0.9, '+67%', '±10%'],
])('from %d to %d is put into words', ([a, b, noise, ...words]) => {
  expect(cellsOf({ measure: 'mean', unit: null, a, b, noise }).slice(3)).toEqual(words);
});

test('an incident is compared with the time before it, host by host', async ({ scratch }) => {
  const file = scratch.path('sample.dendro');
  await sample({ output: file });
  const request = { file, against: { from: 'start+38m', to: 'start+39m' } };
  const { sides, changes } = await compare(request);
  expect(sides.map(({ name, from, to }) => [name, (to - from) / SECOND])).toEqual([
    ['before', 240n],
    ['after', 60n],
  ]);
  const cpu = changes.filter(({ metric }) => metric === 'cpu_usage');
  expect(new Set(cpu.map(({ labels }) => labels.get('host')))).toEqual(new Set(['cache-01']));
  const { breakdowns } = await call('changeDetails', {
    ...request,
    metric: 'cpu_usage',
    labels: cpu[0].labels,
    measure: 'rate',
  });
  expect([breakdowns[0].title, breakdowns[0].parts[0].name]).toEqual(['By cgroup', '/system.slice/backup.service']);

  const one = await compare({ file, baselineSource: 'cache-01', against: { from: 'start+38m', to: 'start+43m' } });
  expect([one.sides.map(({ name, sources }) => `${name} ${sources}`), one.onlyB, one.remarks]).toEqual([
    ['before cache-01', 'after cache-01'],
    [],
    ['5 min against the 20 min before.'],
  ]);
  const all = await compare({ file, against: { from: 'start+38m', to: 'start+43m' }, ignoreLabels: ['stat'] });
  expect([nameOfMeasure(all.changes[0]), ...all.remarks]).toEqual([
    'blockio_latency host=cache-01 op=read',
    '5 min against the 5 min before.',
    'No series has the label "stat".',
  ]);
  const unsteady = await compare({ file, baseline: { from: 'start+19m', to: 'start+38m' } });
  expect(unsteady.remarks).toContain('The baseline spans "Load started" and "Rate raised", so it may not be steady.');
  const overlapping = await compare({ ...request, baseline: { from: 'start+30m', to: 'start+40m' } });
  expect(overlapping.remarks).toEqual(['The sides share 1 min of the same rows.']);

  const short = await compare({ file, against: { from: 'start+38m', to: 'start+38m20s' } });
  expect([short.headline, short.changes]).toEqual([
    expect.stringMatching(/^"after" \(20 s\) is too short to judge/),
    [],
  ]);
  await expectFailure(compare({ file }), 'usage', /nothing to compare it with/);
  await expectFailure(compare({ file, against: { to: 'start+1m' } }), 'no-match', /baseline has no rows/);
});

test('the command compares files and sources, and can fail a build', async ({ scratch }) => {
  const machine = (kernel) => JSON.stringify({ kernel: `Linux version ${kernel} (builder)`, arch: 'x86_64', cpus: 2 });
  for (const [run, rate, kernel] of [
    ['a', 10, '6.1'],
    ['b', 30, '6.12'],
  ]) {
    const file = await recordingOf(scratch, [cores(1, [rate], 60, { op: '<a>|`b`' })], run);
    await edit({ file, labels: { run }, metadata: { systeminfo: machine(kernel) } });
  }
  await combine({ files: [scratch.path('a'), scratch.path('b')], output: scratch.path('both') });
  const before = scratch.state();

  expect(await cambium(scratch, 'compare', 'a', 'b', '--format', 'markdown', '--fail-on-change')).toEqual({
    status: 3,
    stderr: '',
    stdout: [
      '**1 of 1 measure changed by more than its noise.** The kernel differs\\: 6.1 against 6.12. Same processor.',
      '',
      '| Metric | Measure | a | b | Change | Noise |',
      '| --- | --- | --: | --: | --: | --: |',
      "| `cpu op=<a>\\|'b'` | mean rate | 10 /s | 30 /s | 3× higher | ±0% |\n",
    ].join('\n'),
  });
  for (const [operands, b] of [
    [['both'], 30],
    [['both::b', 'both::run=a'], 10],
    [['b', 'both::a'], 10],
  ]) {
    const { status, stdout } = await cambium(scratch, 'compare', ...operands, '--json');
    expect([status, JSON.parse(stdout)]).toMatchObject([
      0,
      { compared: 1, changes: [{ measure: 'rate', b: expect.closeTo(b) }], onlyA: [], onlyB: [] },
    ]);
  }
  expect((await cambium(scratch, 'compare', 'a', 'a', '--fail-on-change')).status).toBe(0);
  expect(
    (
      await cambium(
        scratch,
        'compare',
        'a',
        '--baseline',
        '..start+30s',
        '--against',
        'start+30s..end',
        '--fail-on-change',
      )
    ).status,
  ).toBe(0);
  expect((await cambium(scratch, 'compare', 'a', 'b', '--to', 'start+5s', '--fail-on-change')).status).toBe(3);
  expect(scratch.state()).toEqual(before);
});

test('a report takes a shared view, and replaces nothing unasked', async ({ scratch }) => {
  await recordingOf(scratch, [cores(1, [10])], 'a');
  scratch.write(
    'view.json',
    JSON.stringify({ name: 'Mine', charts: [{ title: 'Doubled', expression: 'irate(cpu[5s]) + irate(cpu[5s])' }] }),
  );
  expect((await cambium(scratch, 'report', 'a', '-o', 'out.html', '--view', 'view.json')).status).toBe(0);
  const page = readFileSync(scratch.path('out.html'), 'utf8');
  expect([/Doubled[^]*20 \/s/.test(page), page.includes(scratch.folder)]).toEqual([true, false]);
  expect((await cambium(scratch, 'report', 'a', '-o', 'out.html')).stderr).toMatch(/already exists/);
  expect((await cambium(scratch, 'report', 'a', '-o', 'a', '--force')).stderr).toMatch(/would overwrite the input/);
  expect((await cambium(scratch, 'report', 'a', '-o', 'other.html', '--view', 'Mine')).stderr).toMatch(/view.*Mine/);
});

test('an imported running total is compared by its rate, and a level that starts to rise by its mean', async ({
  scratch,
}) => {
  const lines = Array.from({ length: 200 }, (_, row) => {
    const late = Math.max(0, row - 100);
    return [
      1_776_444_600 + row,
      10 * row + (row % 3),
      10 * row + 20 * late + (row % 3),
      500 + 9 * late + (row % 2),
    ].join();
  });
  const file = scratch.path('a');
  await importFiles({
    inputs: [scratch.write('a.csv', `time,steady,faster,leak\n${lines.join('\n')}\n`)],
    output: file,
  });
  const { changes, compared } = await compare({
    file,
    baseline: { to: 'start+100s' },
    against: { from: 'start+100s' },
  });
  expect([compared, changes.map(({ metric, measure }) => `${metric} ${measure}`).sort()]).toEqual([
    3,
    ['faster rate', 'leak mean'],
  ]);
});
