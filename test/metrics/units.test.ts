// One column may be in milliseconds in one import, and in seconds in the next.

import { call } from '../../src-main/api/engine.ts';
import { formatQuantity } from '../../src-main/common/quantities.ts';
import { digitsFor } from '../../src-main/contract/lines.ts';
import { combine, compare, query } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { imported } from '../support/importing.ts';
import { expect, test } from '../support/unit.ts';

const START = 1_776_420_000;

async function runOf(scratch, name, cell) {
  const rows = Array.from({ length: 100 }, (_, second) => `${START + second},${cell}\n`);
  return (await imported(scratch, scratch.write(name, `time,p99\n${rows.join('')}`), { stream: 's' })).output;
}

test('runs in different units of one thing are compared, ranked, added up and drawn in one', async ({ scratch }) => {
  const files = [await runOf(scratch, 'a', '900 ms'), await runOf(scratch, 'b', '1.8 s')];
  const [file, other] = files;
  expect((await compare({ file, other })).changes).toMatchObject([{ unit: 'ms', a: 900, b: expect.closeTo(1800) }]);
  const { trends } = await call('changeDetails', { file, other, metric: 'p99', labels: {}, measure: 'mean' });
  expect(trends.map(([first]) => first)).toEqual([900, 1800]);

  const ranked = await query({ files, expression: 'p99', summary: true });
  expect(ranked.series.map(({ max, unit }) => [max, unit])).toEqual([
    [1.8, 's'],
    [900, 'ms'],
  ]);
  const summed = await query({ files, expression: 'sum(p99)', summary: true, together: true });
  expect(summed.series).toMatchObject([{ max: 2700, unit: 'ms' }]);

  const { output } = await combine({ files, output: scratch.path('both') });
  const { charts } = await call('charts', {
    ...{ file: output, from: BigInt(START) * SECOND, to: BigInt(START + 100) * SECOND, slots: 10 },
    shifts: new Map([1, 2].map((id) => [id, 0n])),
    charts: [{ expression: 'p99', most: 8 }],
  });
  expect(charts).toMatchObject([{ unit: 'ms', lines: [{ max: 900 }, { max: 1800 }] }]);
});

test('measures of different things are not compared', async ({ scratch }) => {
  const sides = { file: await runOf(scratch, 'a', '900 ms'), other: await runOf(scratch, 'b', '5 MB') };
  expect(await compare(sides)).toMatchObject({ compared: 0, onlyA: [{ unit: 'ms' }], onlyB: [{ unit: 'MB' }] });
});

test('two spellings of one unit are compared', async ({ scratch }) => {
  const sides = { file: await runOf(scratch, 'a', '20 °C'), other: await runOf(scratch, 'b', '80 C') };
  expect((await compare(sides)).changes).toMatchObject([{ a: 20, b: 80 }]);
});

test('rounding keeps whole digits, and an axis has as many as make its labels true', () => {
  expect(formatQuantity(1027, 'MiB')).toBe('1027 MiB');
  const ticks = [1_024_000, 1_026_000];
  expect(ticks.map((tick) => formatQuantity(tick, 'B', digitsFor(ticks, 'B')))).toEqual(['1.024 MB', '1.026 MB']);
});

test('arithmetic between two units of one thing, and the series behind a sum, are in the smaller', async ({
  scratch,
}) => {
  const tables = [
    scratch.write('a.csv', `time,p99\n${START},900 ms\n`),
    scratch.write('b.csv', `time,p99\n${START},1.8 s\n`),
  ];
  const { output: file } = await imported(scratch, tables);
  const [a, b] = ['sum(p99{stream="a"})', 'sum(p99{stream="b"})'];
  const answer = async (expression) => (await query({ files: [file], expression, summary: true })).series;
  expect(await answer(`${b} - ${a}`)).toMatchObject([{ max: 900, unit: 'ms' }]);
  expect(await answer(`${b} / ${a}`)).toMatchObject([{ max: 2, unit: null }]);
  expect(await answer(`${b} > ${a}`)).toMatchObject([{ max: 1800, unit: 'ms' }]);
  expect(await answer(`${b} * 1000 - ${a}`)).toMatchObject([{ max: 900 }]);

  const point = { sourceId: 1, labels: new Map(), time: BigInt(START) * SECOND, most: 8 };
  expect(await call('contributors', { file, expression: 'sum(p99)', ...point })).toMatchObject({
    unit: 'ms',
    series: [{ value: 1800 }, { value: 900 }],
  });
});
