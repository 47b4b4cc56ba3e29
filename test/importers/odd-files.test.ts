// Files in which something is easily read under the wrong name, in the wrong unit or at the wrong time.

import { mkdirSync } from 'node:fs';
import { rows } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { imported } from '../support/importing.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

/** 2026-04-17T10:00:00Z */
const T = 1_776_420_000n * SECOND;
const MS = SECOND / 1000n;
const read = (scratch, content, more) => imported(scratch, scratch.write('in', content), more);
const lines = (...all) => all.map((line) => `${line}\n`).join('');

function folderOf(scratch, contents) {
  mkdirSync(scratch.path('in'));
  for (const [place, content] of contents.entries()) scratch.write(`in/${place}.csv`, content);
  return scratch.path('in');
}

test.for(
  Object.entries({
    'an index and one column': [lines(',v', '2026-04-17 10:00,1'), [{ v: 1n }]],
    'a short header that is a comment': [
      lines('# host;timestamp;user', 'a;1776420000;1;2'),
      [{ user: 1n, column4: 2n }],
    ],
    'a comment that speaks of time': [lines('# time in UTC, each second', '1776420000,1,2'), [{ column2: 1n }]],
    'numbers between spaces': [lines('# t v', '1.77642e+09 1e-01', '1.776420001e+09 nan'), [{ v: 0.1 }, {}]],
    'such numbers inside quotes': [lines('time,v', '1776420000,"a', '1 2', '3 4', '5 6', '7 8', 'b"'), [{}]],
    'milliseconds after a comma': [
      lines('when,level', '2026-04-17 10:00:00,000,INFO', '2026-04-17 10:00:00,523,ERROR'),
      [{ level: 'INFO' }, { _ts: T + 523n * MS, level: 'ERROR' }],
    ],
    'a named column of three digits': [
      lines('when,code', '2026-04-17 10:00:00,007', '2026-04-17 10:00:01,523'),
      [{ code: '007' }, { _ts: T + SECOND }],
    ],
    'its titles again': [
      lines(...[0, 1].flatMap((n) => ['Host:,a,User:,b', 'Run:,x,On:,17 Apr 2026', 'epoch,v', `177642000${n},${n}`])),
      [{ v: 0n }, { v: 1n }],
    ],
    'one row and its range': [lines('_start,_time', '2026-04-01,2026-04-17 10:00'), [{}]],
    'remarks in place of numbers': [
      lines('time,a,b', '1776420000,1 W,2', '1776420001,[card is lost],<NA>'),
      [{ a: 1n, b: 2n }, {}],
    ],
    'signs before numbers': [
      lines('time,a,b,c,phone', '1776420000,+0.5,+45 °C,+3,+4930123', '1776420001,1,+46 °C,-2,+4930124'),
      [{ a: 0.5, b: 45n, c: 3n, phone: '+4930123' }, { c: -2n }],
    ],
    'thousands of a rate': [lines('time,v', '1776420000,1.2K ops/s', '1776420001,5 ops/s'), [{ v: 1200 }, { v: 5 }]],
    'bare numbers that may be in another unit': [
      lines('time,n,wait [ms]', '1776420000,1.2 K,1.2 s', '1776420001,999,900'),
      [{ n: '1.2 K', 'wait [ms]': '1.2 s' }, { n: '999' }],
    ],
    'a comment above JSON': [lines('# started', '{"ts":1776420000}'), [{}]],
    'a reading of a monotonic clock': [lines('time,v', '2026-04-17 10:00:00 +0000 UTC m=+0.001,1'), [{}]],
  }),
)('a file with %s is read rightly', async ([, [content, [first, ...rest]]], { scratch }) => {
  const { held, outcome } = await read(scratch, content);
  expect({ outcome, held }).toMatchObject({ outcome: 'done', held: { in: [{ _ts: T, ...first }, ...rest] } });
});

test.for([
  ['a date', 'v,time\n1,2026-04-17 10:00\n2,2026-04-17 10:01\n3,2026-04-1'],
  ['a character', Buffer.from('time,v\n1776420000,a\n1776420001,b\n1776420002,é').subarray(0, -1)],
  ['a quote', `time,v\n"1776420000","a"\n\n"1776420001","b${'\0'.repeat(9)}"1776420002","c"\n`],
])('a row that a crash cut in %s is reported', async ([, content], { scratch }) => {
  expect(await read(scratch, content)).toMatchObject({ rows: 2, refused: [{ line: 4 }] });
});

test.for([
  ['that leap to and fro', lines('a,1601257919', 'a,1601250838', 'a,1601253757')],
  ['beside the seconds since a start', lines('1.00105,1601250001', '2.00210,1601250838')],
])('unnamed numbers %s are no time', ([, content], { scratch }) =>
  expectFailure(read(scratch, content), 'usage', /No column.*--time/),
);

test.for([
  ['numbers that share no unit', lines('time,v', '1776420000,950', '1776420001,1.20 K'), /kept as text/],
  ['a word among a few numbers', lines('time,v', '1776420000,1', '1776420001,RESTART', '1776420002,2'), /kept as text/],
  ['what may be milliseconds', lines('time,level', '2026-04-17 10:00:00,523,INFO'), /three digits/],
])('%s is warned of', async ([, content, title], { scratch }) => {
  expect((await read(scratch, content)).notes).toMatchObject([
    { level: 'warning', title: expect.stringMatching(title) },
  ]);
});

test('a word like a marker is kept far down a column that has nothing else', async ({ scratch }) => {
  const { held } = await read(scratch, `time,v\n${'1776420000,\n'.repeat(300)}1776420001,none\n`);
  expect(held.in.at(-1).v).toBe('none');
});

test('a header with numbers for names is found above a line of units', async ({ scratch }) => {
  const { held } = await read(scratch, lines('Timestamp,50%,99%', ',ms,ms', '1776420000,1,2'));
  expect(held.in).toMatchObject([{ '50%': 1n, '99%': 2n }]);
});

test('a repeated name keeps its unit', async ({ scratch }) => {
  const { output } = await read(scratch, lines('time,fan [RPM],fan [RPM]', '1776420000,1,2'));
  expect((await rows({ file: output, stream: 'in' })).columns.at(-1).unit).toBe('RPM');
});

test('a value inside an object can be kept as text', async ({ scratch }) => {
  const { held } = await read(scratch, lines('{"ts":1776420000,"a":{"v":1.10,"w":1}}'), { text: ['a.v'] });
  expect(held.in[0].a).toEqual({ json: '{"v":"1.10","w":1}' });
});

test('a table without times is reported, and the others need not share the chosen columns', async ({ scratch }) => {
  const content = lines('time,nic,a', '1776420000,lo,1', 'when,b', '1776420000,2', '', 'name,min,max', 'a,1,1');
  expect(await read(scratch, content, { by: ['nic'], time: 'time' })).toMatchObject({
    held: { 'in/lo': [{ a: 1n }], 'in-2': [{ b: 2n }] },
    refused: [{ line: 7 }],
  });
});

test('tables are matched by their columns, and one with a header gets the plain name', async ({ scratch }) => {
  const folder = folderOf(scratch, [
    lines('1776420000,restart,now', 'time,a', '1776420000,1', 'time,b', '1776420000,2'),
    lines('time,b', '1776420001,3', 'time,a', '1776420001,4'),
  ]);
  expect((await imported(scratch, folder)).held).toMatchObject({
    in: [{ a: 1n }, { a: 4n }],
    'in-3': [{ b: 2n }, { b: 3n }],
  });
});

test('files with different units of one thing are brought to the smallest', async ({ scratch }) => {
  const folder = folderOf(scratch, [lines('time,v', '1776420000,900 ms'), lines('time,v', '1776420001,1.1 s')]);
  expect((await imported(scratch, folder)).held.in).toMatchObject([{ v: 900 }, { v: 1100 }]);
});

test('the hour that repeats is followed from one file to the next', async ({ scratch }) => {
  const part = (...clocks) => lines('time,v', ...clocks.map((clock) => `2026-10-25 ${clock},1`));
  const folder = folderOf(scratch, [part('1:50', '2:30', '2:05'), part('2:20', '3:10')]);
  const { held } = await imported(scratch, folder, { tz: 'Europe/Berlin' });
  expect(held.in.map(({ _ts }) => Number(_ts - held.in[0]._ts) / 60e9)).toEqual([0, 40, 75, 90, 140]);
});

test('among many small files, rows keep their order and their lines', async ({ scratch }) => {
  const part = (_, n) => `time,v\n${`1776420000,${n}\n`.repeat(1 + (n % 3))}${n === 58 ? '12,0\n' : ''}`;
  const { held, refused } = await imported(scratch, folderOf(scratch, Array.from({ length: 70 }, part)));
  expect(refused).toMatchObject([{ file: expect.stringMatching(/58\.csv$/), line: 4 }]);
  expect(held.in.map(({ v }) => Number(v))).toEqual(
    Array.from({ length: 70 }, (_, n) => Array(1 + (n % 3)).fill(n)).flat(),
  );
});
