import { readdirSync, readFileSync } from 'node:fs';
import { checkSignature, exportArchives, info, planExport, query, seal, thin } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { SECOND } from '../support/files.ts';
import { readManifest, readParquet } from '../support/parquet.ts';
import { counter, gauge, histogram, metricSegment, recordingOf, standaloneRecording } from '../support/rezolus.ts';
import { asUser } from '../support/signing.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

async function exported(scratch, files, request, name = 'out') {
  const receipt = await exportArchives({
    files: await Promise.all([files].flat()),
    output: scratch.path(name),
    ...request,
  });
  return { ...receipt, contents: receipt.files.map(({ path }) => readFileSync(scratch.path(name, path))) };
}

const buckets = (counts) => Array.from({ length: 8 }, (_, bucket) => BigInt(counts[bucket] ?? 0));
const small = (scratch, name) =>
  recordingOf(
    scratch,
    [
      metricSegment(10, [
        counter('sent', { unit: 'bytes', to: '=cmd' }, [10n, 30n, 5n]),
        counter('sent', { unit: 'bytes', value: 'x' }, [null, 1n, 2n]),
        histogram('wait', {}, [buckets({ 1: 1 }), buckets({ 1: 1, 5: 2 }), null]),
      ]),
    ],
    name,
  );

test('answers are a tidy table, with the unit in the field metadata', async ({ scratch }) => {
  const queries = { '../rate': 'irate(sent[5s])' };
  const file = await small(scratch);
  const { files, contents } = await exported(scratch, file, { queries });
  const query = { name: '../rate', expression: queries['../rate'], unit: 'bytes/second' };
  expect(files).toMatchObject([{ path: 'rate.parquet', rows: 3, query }]);
  const { names, fieldMetadata, rows } = await readParquet(contents[0]);
  expect(names).toEqual(['time', 'source', 'to', 'label_value', 'value']);
  expect(fieldMetadata.value).toEqual({ unit: 'bytes/second' });
  expect(rows.map(({ time, to, value }) => [Number(time), to, value])).toEqual([
    [11_000, '=cmd', 20],
    [12_000, '=cmd', 5],
    [12_000, null, 1],
  ]);

  const csv = await exported(scratch, file, { queries, format: 'csv', columns: ['to==cmd'], from: 12n * SECOND }, 'b');
  expect(String(csv.contents[0])).toMatch(
    /^time,source,to,value,unit\n1970-01-01T00:00:12Z,[^,]+,'=cmd,5,bytes\/second\n$/,
  );
});

test('everything needs no expression, and sources of one name stay apart', async ({ scratch }) => {
  const files = ['a.dendro', 'b.dendro'].map((name) => small(scratch, name));
  const done = await exported(scratch, files, { everything: true, format: 'jsonl' });
  expect(done.files.map(({ path }) => path)).toEqual(['sent.jsonl', 'wait.jsonl']);
  const rows = String(done.contents[1]).trim().split('\n').map(JSON.parse);
  expect(rows.map(({ source, quantile, value }) => `${source.split('::')[0]} ${quantile} ${value}`)).toEqual(
    ['a', 'b'].flatMap((name) => [0.5, 0.9, 0.99, 0.999].map((share) => `${name}.dendro ${share} 5`)),
  );
});

test.for([0, 100])(
  'a long range, answered in stretches, gives what a query gives, with breaks of %i s',
  { timeout: 120_000 },
  async (gap, { scratch }) => {
    const ROWS = 2500;
    const filler = Array.from({ length: 600 }, (_, id) => gauge('filler', { id: `${id}` }, Array(ROWS).fill(null)));
    // From the first stretch, over the whole of the second, into the third.
    const isPaused = (at) => at > 0.5 * ROWS && at < 4.5 * ROWS;
    // Two segments fill a stretch, and which series leads changes.
    const segments = [0, 1, 2, 3, 4].map((place) => {
      const rising = (by) => Array.from({ length: ROWS }, (_, row) => by(place * ROWS + row, row));
      const stopping = (at, row) => (place === 1 && row === ROWS - 1 ? null : BigInt(at));
      return metricSegment(1000 + place * (ROWS + gap), [
        counter(
          'work',
          { by: 'steady' },
          rising((at) => BigInt(10 * at)),
        ),
        counter(
          'work',
          { by: 'late' },
          rising((at) => BigInt(place < 4 ? at : 20 * at - 19 * 4 * ROWS)),
        ),
        counter('work', { by: 'stopping' }, rising(place < 2 ? stopping : () => null)),
        histogram(
          'wait',
          {},
          rising((at) => buckets({ 1: at, 6: at >> 3 })),
        ),
        counter(
          'work',
          { by: 'pausing' },
          rising((at) => (isPaused(at) ? null : BigInt(3 * at))),
        ),
        histogram(
          'wait',
          { by: 'pausing' },
          rising((at) => (isPaused(at) ? null : buckets({ 2: at }))),
        ),
        // One pause begins only in the second stretch. The other ends within a step of the third.
        counter(
          'idle',
          {},
          rising((at) => (at > 3.5 * ROWS && at < 4.5 * ROWS ? null : BigInt(at))),
        ),
        counter(
          'woken',
          {},
          rising((at) => (at > 2.5 * ROWS && at < 4 * ROWS - 2 ? null : BigInt(at))),
        ),
        ...filler,
      ]);
    });
    const file = await recordingOf(scratch, segments);
    const queries = {
      rates: 'irate(work[5s])',
      summed: 'sum(rate(work[1m]))',
      top: 'topk(1, irate(work[5s])) * 2',
      counts: 'histogram_count(wait)',
      idle: 'irate(idle[5s])',
      woken: 'irate(woken[5s])',
    };
    for (const step of [undefined, '1s', '7s']) {
      const { contents } = await exported(scratch, file, { queries, step, format: 'jsonl' }, `out-${step}`);
      for (const [place, expression] of Object.values(queries).entries()) {
        const { series } = await query({ files: [file], expression, step });
        const expected = series.flatMap(({ labels, points }) =>
          points.map(([time, value]) => `${labels.get('by')} ${time / SECOND} ${value.toFixed(6)}`),
        );
        const rows = String(contents[place]).trim().split('\n').map(JSON.parse);
        const found = rows.map(({ by, time, value }) => `${by} ${Date.parse(time) / 1000} ${value.toFixed(6)}`);
        expect([...new Set(found).symmetricDifference(new Set(expected))], `${expression} ${step}`).toEqual([]);
        expect(found).toHaveLength(expected.length);
      }
    }
  },
);

test.for([
  [['--query', 'sent{to="x"}'], 2, 'NAME=EXPRESSION'],
  [['--query', 'a=sent', '--query', 'a=wait'], 2, 'Two queries have the name a'],
  [['--query', 'a=sent', '--format', 'openmetrics'], 2, 'Answers are written with'],
  [['--step', '1m'], 2, '--step needs'],
  [['--query', 'a=sant', '--dry-run'], 1, 'In the query a: There is no metric sant. Did you mean sent?'],
  [['--query', 'a=topk(1, rate(wait[1m]))'], 1, 'In the query a: wait is a histogram'],
])('%j is refused, and leaves nothing', async ([flags, status, message], { scratch }) => {
  const done = await cambium(scratch, 'export', await small(scratch), '-o', 'out', ...flags);
  expect([done.status, done.stderr]).toEqual([status, expect.stringContaining(message)]);
  expect(scratch.names().filter((name) => /^(out|\.cambium)/.test(name))).toEqual([]);
});

test('OpenMetrics keeps families together, and leaves out buckets that are always empty', async ({ scratch }) => {
  const segments = [10, 11].map((second) =>
    metricSegment(second, [
      counter('sent_total', { to: 'a"\\\n' }, [BigInt(second)]),
      histogram('wait', { le: 'x', unit: 'ns' }, [buckets(second === 10 ? { 1: 1 } : { 1: 1, 5: 2 })]),
      counter('sent_total', {}, [1n]),
    ]),
  );
  const file = await recordingOf(scratch, segments);
  const { notes } = await planExport({ files: [file], output: scratch.path('out'), format: 'openmetrics' });
  expect(notes.map(({ title }) => title)).toContain('Prometheus keeps milliseconds and doubles.');
  const { files, contents } = await exported(scratch, file, { format: 'openmetrics' });
  expect(files).toMatchObject([{ path: 'source_1.om', rows: 6, columns: 3 }]);
  expect(String(contents[0])).toBe(String.raw`# TYPE sent counter
sent_total{to="a\"\\\n"} 10 10.000
sent_total{to="a\"\\\n"} 11 11.000
sent_total 1 10.000
sent_total 1 11.000
# TYPE wait histogram
# HELP wait (ns)
wait_bucket{le_2="x",le="1.0"} 1 10.000
wait_bucket{le_2="x",le="5.0"} 1 10.000
wait_bucket{le_2="x",le="+Inf"} 1 10.000
wait_count{le_2="x"} 1 10.000
wait_sum{le_2="x"} 1 10.000
wait_bucket{le_2="x",le="1.0"} 1 11.000
wait_bucket{le_2="x",le="5.0"} 3 11.000
wait_bucket{le_2="x",le="+Inf"} 3 11.000
wait_count{le_2="x"} 3 11.000
wait_sum{le_2="x"} 11 11.000
# EOF
`);
});

test('names, series and sources that differ are not merged in OpenMetrics', async ({ scratch }) => {
  const segment = metricSegment(1, [
    gauge('a.b', {}, [1n]),
    gauge('a_b', { 'x y': '1', x_y: '2' }, [2n]),
    gauge('c_total', {}, [3n]),
    counter('c', {}, [4n]),
    gauge('task', { __uid__: '1' }, [5n]),
    gauge('task', { __uid__: '2', empty: '' }, [6n]),
  ]);
  const files = ['a.dendro', 'b.dendro'].map((name) => recordingOf(scratch, [segment], name));
  const { contents } = await exported(scratch, files, { format: 'openmetrics' });
  const [a, b] = contents.map((text) => String(text).match(/^[^#].*(?= 1\.000)/gm));
  expect(a.map((line) => line.replace(/recording="a_[^"]*"/, 'R'))).toEqual([
    'a_b_2{R} 1',
    'a_b{x_y="2",x_y_2="1",R} 2',
    'c_total_2{R} 3',
    'c_total{R} 4',
    'task{R} 5',
    'task{R,series="2"} 6',
  ]);
  expect(b[0]).toContain('recording="b_');
});

test('OpenMetrics has live rows, and counts what it has no place for', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', [
    [1_000_000, '{"up":true,"note":"a"}'],
    [1_000_001, '{"up":false}'],
  ]);
  await seal({ file });
  append(file, 's', [[2_000_000, '{"up":0.5}']]);
  const { contents, outcome, notes } = await exported(scratch, file, { format: 'openmetrics' });
  expect(String(contents[0]).match(/(?<=\} ).*/g)).toEqual(['1 0.001', '0.5 0.002']);
  expect([outcome, readManifest(scratch.path('out')).droppedValues]).toEqual(['incomplete', 1]);
  expect(notes.find(({ code }) => code === 'not-series').detail).toBe('It has no place for note.');
});

test('a Rezolus recording comes back as it was, and no other source becomes one', async ({ scratch }) => {
  const file = scratch.write('run.parquet', standaloneRecording());
  const { contents } = await exported(scratch, file, { format: 'rezolus' });
  expect(await readParquet(contents[0])).toEqual(await readParquet(standaloneRecording()));
  await expect(exported(scratch, scratch.fixture('json-v5'), { format: 'rezolus' }, 'b')).rejects.toThrow(
    'Rezolus did not record',
  );
});

test('thinned time keeps its rates and their mean, in a Rezolus recording too', async ({ scratch }) => {
  const totals = Array.from({ length: 600 }, (_, second) => BigInt(second < 300 ? second : 3 * second - 600));
  const levels = totals.map((total) => (total * 7n) % 11n);
  const segments = [0, 300].map((start) =>
    metricSegment(start, [
      counter('c', {}, totals.slice(start, start + 300)),
      gauge('g', {}, levels.slice(start, start + 300)),
    ]),
  );
  const file = await recordingOf(scratch, segments);
  await thin({ file, every: '1m', before: 300n * SECOND });
  const { files } = await exported(scratch, file, { format: 'rezolus' });
  for (const each of [file, scratch.path('out', files[0].path)]) {
    const { series } = await query({ files: [each], expression: 'irate(c[5s])', summary: true });
    expect(series).toMatchObject([{ min: 1, max: 3, mean: expect.closeTo(2, 1) }]);
  }
});

test('a Rezolus recording is named after its file, and can be thinned into an archive', async ({ scratch }) => {
  const file = scratch.write('run.parquet', standaloneRecording());
  const { output } = await thin({ file, every: '1m', output: scratch.path('thin') });
  expect((await info({ file: output })).sources).toMatchObject([{ name: 'run', labels: new Map() }]);
});

test.for([['--everything'], ['--format', 'openmetrics'], ['--format', 'rezolus']].map((flags) => [flags]))(
  '%j reports losses, is signed, and is replaced as any export is',
  async ([flags], { scratch }) => {
    const file = scratch.fixture('rezolus-synth');
    expect((await asUser(scratch, 'ann', 'export', file, '-o', 'out', '--sign', ...flags)).status).toBe(3);
    const { files, leftOut } = readManifest(scratch.path('out'));
    expect(leftOut).not.toEqual([]);
    expect(readdirSync(scratch.path('out')).sort()).toEqual(
      [...files.map(({ path }) => path), 'manifest.json', 'receipts.json'].sort(),
    );
    expect((await checkSignature({ file: scratch.path('out') })).state).toBe('unchanged');
    scratch.write(`out/${files[0].path}`, 'changed');
    expect((await checkSignature({ file: scratch.path('out') })).state).toBe('changed');
    await exported(scratch, small(scratch), { queries: { one: 'sent' }, force: true });
    expect(readdirSync(scratch.path('out')).sort()).toEqual(['manifest.json', 'one.parquet']);
  },
);
