// Files in the shapes that monitoring tools and scripts write.

import { cellJson } from '../../src-main/common/cell-text.ts';
import { planImport, rows } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { imported } from '../support/importing.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

/** 2026-04-17T10:00:00Z */
const T = 1_776_420_000n * SECOND;
const read = (scratch, content, more) => imported(scratch, scratch.write('in', content), more);
const lines = (...all) => all.map((line) => `${line}\n`).join('');
const counting = (count, lineOf) =>
  Array.from({ length: count }, (_, n) => `${lineOf(n, 1_776_420_000 + n)}\n`).join('');

test.for(
  Object.entries({
    'rows wider than the header': [
      lines('time,cpu', '1776420000,1.5,ok,2', '1776420001,2.5,ok,3'),
      [{ cpu: 1.5, column3: 'ok', column4: 2n }, {}],
    ],
    'no header': [lines('1776420000000,80,home', '1776420000250,81,home'), [{ column2: 80n, column3: 'home' }, {}]],
    'comments as wide as the table': [
      lines('#group,false,true', '#datatype,dateTime:RFC3339,double', ',_time,_value', ',2026-04-17T10:00:00Z,1.5'),
      [{ _value: 1.5 }],
    ],
    'a header that is a comment': [
      lines('# made by a tool', '# host;interval;timestamp;%user', 'a;1;2026-04-17 10:00:00 UTC;1,5'),
      [{ host: 'a', '%user': 1.5 }],
    ],
    'facts above the header': [
      lines('Device,probe 7', 'Serial,4711', 'Started,2026-04-01', 'time,v', '1776420000,1'),
      [{ v: 1n }],
    ],
    'numbers for names': [lines('time,50,99', '2026-04-17 10:00,1,2'), [{ 50: 1n, 99: 2n }]],
    'the range on every row': [
      lines('_start,_time', '2026-04-01,2026-04-17 10:00', '2026-04-01,2026-04-17 10:01'),
      [{}, {}],
    ],
    'a comment among the rows': [lines('time,v', '1776420000,1', '# restarted, 2', '1776420001,2'), [{}, { v: 2n }]],
    'a line of NUL bytes': [
      `time,v\n1776420000,1\n${'\0'.repeat(99)}\n${'\0'.repeat(9)}1776420001,2\n`,
      [{}, { v: 2n }],
    ],
    'NUL bytes in JSON Lines': [`{"ts":1776420000}\n${'\0'.repeat(99)}{"ts":1776420001,"v":2}\n\0`, [{}, { v: 2n }]],
    'unpadded times': [
      lines('Date,Time', '17.4.2026,10:0:0.000', '17.4.2026,10:1:2.5'),
      [{}, { _ts: T + 62_500_000_000n }],
    ],
    'a zone by its abbreviation': [lines('time,v', 'Fri Apr 17 03:00:00 PDT 2026,1'), [{}]],
    'a time and a value inside an object': [
      lines('{"data":{"time":"2026-04-17T12:00:00+02:00","value":1.5}}'),
      [{ 'data.value': 1.5 }],
    ],
    'markers of no value': [
      lines('time,a,b,c', '1776420000,[N/A],<not counted>,NA', '1776420001,1,-,EU'),
      [{ c: 'NA' }, { a: 1n }],
    ],
    'full-width digits': [lines('time,n', '1776420000,12', '1776420001,１３'), [{ n: 12n }, { n: 13n }]],
    'returns inside quotes': ['time,t\r\n1776420000,"a\r\nb\r"\r\n', [{ t: 'a\r\nb\r' }]],
    "Python's NaN": [
      lines('{"ts": 1776420000, "v": NaN}', '{"ts": 1776420001, "v": -Infinity}'),
      [{ v: NaN }, { v: -Infinity }],
    ],
    "Python's NaN beside a list": [
      lines('{"ts": 1776420000, "v": NaN, "l": [NaN]}'),
      [{ v: NaN, l: { json: '["NaN"]' } }],
    ],
    "NumPy's long numbers": [lines('time,v', '1776420000,1.000000000000000056e-01'), [{ v: 0.1 }]],
    'a line of units': [lines('time,power', '[s],[W]', '1776420000,70.5'), [{ power: 70.5 }]],
    'groups above names that repeat': [
      lines('"system","disk a",,"disk b",', 'time,read,written,read,written', '2026-04-17 10:00,1,2,3,4'),
      [{ 'disk a read': 1n, 'disk a written': 2n, 'disk b read': 3n, 'disk b written': 4n }],
    ],
    'a title above names that repeat': [lines('Report,,', 'time,v,v', '1776420000,1,2'), [{ v: 1n, 'v#2': 2n }]],
    "an index's name below the header": [
      lines(',cpu,cpu,mem', ',mean,max,mean', 'time,,,', '2026-04-17 10:00:00,1,2,3'),
      [{ time: '2026-04-17 10:00:00', 'cpu mean': 1n, 'cpu max': 2n, 'mem mean': 3n }],
    ],
    'a header of several lines that comes again': [
      lines(',a,b', 'time,v,v', ',W,ms', '1776420000,1,2', ',a,b', 'time,v,v', ',W,ms', '1776420001,3,4'),
      [{ 'a v': 1n }, { 'b v': 4n }],
    ],
    'an offset in the name of its time': [lines('"Date Time, GMT-07:00",v', '2026-04-17 03:00:00,1'), [{}]],
    'a stroke in the name of its time': [lines('Date/Time,v', '2026-04-17 10:00,1'), [{}]],
    'a zone in the name of its time': [lines('Time (Europe/Berlin),v', '2026-04-17 12:00:00,1'), [{}]],
    'an abbreviation in the name of its time': [lines('time_CEST,v', '2026-04-17 12:00:00,1'), [{}]],
    "a zone's long name in that of its time": [lines('(Pacific Daylight Time)(420),v', '04/17/2026 03:00:00,1'), [{}]],
    'offsets below a name with an unclear zone': [lines('time (IST),v', '2026-04-17T15:30:00+05:30,1'), [{}]],
    'a decimal comma in its times': [
      lines('time;v', '1776420000,0;1,5', '1776420001,25;2,5'),
      [{ v: 1.5 }, { _ts: T + 1_250_000_000n }],
    ],
    'decimal commas and no header': [lines('1776420000,0\t1,5', '1776420001,25\t2,5'), [{ column2: 1.5 }, {}]],
    'apostrophes between thousands': [lines('time;v', "1776420000;1'234.5"), [{ v: 1234.5 }]],
    'a local time beside its date': [lines('Date,Local Time [hh:mm:ss]', '2026-04-17,10:00:00'), [{}]],
    'a zone in the name of its time of day': [lines('Date,Time (ET)', '20260417,06:00:00'), [{}]],
    'many times of day that rise under any name': [
      lines('Date,Scan time', '2026-04-17,10:00 AM', '2026-04-17,11:00 AM', '2026-04-17,1:00 PM'),
      [{}, {}, { _ts: T + 3n * 3600n * SECOND }],
    ],
    'another time of day with a zone': [lines('date,time,sunset_pst', '2026-04-17,10:00:00,19:30'), [{}]],
    'a zone after the name of its time of day': [lines('date,time_cest', '2026-04-17,12:00:00'), [{}]],
    'a title about time above names that are units too': [
      lines('Time zone,UTC', 'time,count', '2026-04-17 10:00:00,2'),
      [{ count: 2n }],
    ],
    'a title above an index': [lines(',Report,', ',time,a', '0,2026-04-17 10:00:00,2'), [{ a: 2n }]],
    'a semicolon in its last cell': [lines('2026-04-17 10:00:00,1;2'), [{ column2: '1;2' }]],
    'a length of time beside each date': [
      lines('Date,Moving time', '2026-04-17,01:02:03'),
      [{ _ts: T - 36_000n * SECOND }],
    ],
    'a zone in its line of units': [lines('time,lat', 'UTC+2,ms', '2026-04-17 12:00:00,1'), [{ lat: 1n }]],
    'a short name of time among its units': [
      lines('TIMESTAMP,BattV', 'TS,Volts', '2026-04-17 10:00:00,12.5'),
      [{ BattV: 12.5 }],
    ],
    'two names of an index': [
      lines(',,cpu,mem', ',,mean,sum', 'time,host,,', '2026-04-17 10:00:00,a,1,2'),
      [{ host: 'a', 'cpu mean': 1n, 'mem sum': 2n }],
    ],
    'a named level of its header': [
      lines(',cpu,mem', 'host,a,a', 'time,,', '2026-04-17 10:00:00,1,2'),
      [{ time: '2026-04-17 10:00:00', 'mem a': 2n }],
    ],
    'an at sign in its dates': [lines('time', '"Apr 17, 2026 @ 10:00:00.000"'), [{}]],
    'dots in its times of day': [lines('time,v', '17.4.2026 10.00.00,1'), [{}]],
    'one cell with a unit among bare numbers': [
      lines('time,v', '1776420000,1', '1776420001,2', '1776420002,3 days'),
      [{ v: '1' }, {}, {}],
    ],
    'codes that end like units': [lines('time,seat,class', '1776420000,3B,2xx'), [{ seat: '3B', class: '2xx' }]],
  }),
)('a file with %s is read rightly', async ([, [content, [first, ...rest]]], { scratch }) => {
  const { held, outcome } = await read(scratch, content);
  expect({ outcome, held }).toMatchObject({ outcome: 'done', held: { in: [{ _ts: T, ...first }, ...rest] } });
});

test.for([
  ['a length of time', lines('{"event-runtime":2001450210}', '{"event-runtime":1998700431}'), /No column.*--time/],
  ['a length called time', lines('time,v', '2001450210,1', '1998700431,2', '2003120077,3'), /No column.*--time/],
  ['ids without a header', lines('1500000000,a', '1700000000,b'), /No column.*--time/],
  ['rounded times', lines('timeStamp;v', '1,77642E+12;1', '1,77642E+12;2'), /rounded to 6 digits/],
  ['an abbreviation of several zones', lines('time,v', '2026-04-17 10:00 IST,1'), /IST.*--tz/],
  ['one below a name with an unclear zone', lines('time (IST),v', '2026-04-17 10:00,1'), /IST.*--tz/],
])('%s is not taken for a time', ([, content, message], { scratch }) =>
  expectFailure(read(scratch, content), expect.any(String), message),
);

test('each header starts a table of its own, which a later one with the same names carries on', async ({ scratch }) => {
  const [cpu, memory] = ['# host;timestamp;user', '# host;timestamp;free;used'];
  const { held, outcome } = await read(
    scratch,
    lines(cpu, 'a;1776420000;1', memory, 'a;1776420000;9;7', '', cpu, 'a;1776420001;2', 'stamp;load', '1776420000;5'),
  );
  expect({ outcome, held }).toEqual({
    outcome: 'done',
    held: {
      in: [expect.objectContaining({ user: 1n }), expect.objectContaining({ user: 2n })],
      'in-2': [expect.objectContaining({ free: 9n, used: 7n })],
      'in-3': [{ _ts: T, stamp: 1_776_420_000n, load: 5n }],
    },
  });
});

test('a line of units gives the columns theirs, and a row of words is not taken for one', async ({ scratch }) => {
  const { output } = await read(scratch, lines('time,power,heat,host', 'UTC,W,degC,', '2026-04-17 10:00,70,41,a'));
  const { columns } = await rows({ file: output, stream: 'in' });
  expect(columns.slice(3).map(({ unit }) => unit)).toEqual(['W', 'degC', null]);
  expect(await read(scratch, lines('time,a,b', 'soon,[N/A],failed', '1776420000,1,2'))).toMatchObject({
    refusedRows: 1,
  });
});

test('a second table far down a regular file is found too', async ({ scratch }) => {
  const table = (name) => `time,${name}\n${counting(500, (n, time) => `${time},${n}`)}`;
  const { streams } = await read(scratch, table('user') + table('free'));
  expect(streams).toMatchObject([{ rows: 500 }, { rows: 500 }]);
});

test('the header can be named, or said to be missing', async ({ scratch }) => {
  const content = lines('time,a', 'time,b', '1776420000,1');
  expect((await read(scratch, content, { header: 1 })).held.in).toMatchObject([{ a: 1n }]);
  expect((await read(scratch, content, { header: 2 })).held.in).toMatchObject([{ b: 1n }]);
  expect(await read(scratch, lines('x,y', '1776420000,1', '1776420001,1'), { header: 'none' })).toMatchObject({
    rows: 2,
    refusedRows: 1,
  });
  await expectFailure(read(scratch, content, { header: 9 }), 'usage', /no header in line 9/);
});

test('a row that a crash cut off, and one from a clock that was not set, are reported', async ({ scratch }) => {
  const { rows: count, refused } = await read(
    scratch,
    `time,v\n1970-01-01 00:00:09,0\n2026-04-17 10:00,1\n2026-04-17 10:01,2${'\0'.repeat(4)}2026-04-17 10:02,3\nsoon,4\n`,
  );
  expect([count, ...refused.map(({ line, reason }) => `${line} ${reason}`)]).toEqual([
    2,
    expect.stringMatching(/^2 .*1970.*far from the other rows/),
    expect.stringMatching(/^4 it is cut off/),
    expect.stringMatching(/^5 its time, "soon"/),
  ]);
});

test('history that spans decades has no absurd time', async ({ scratch }) => {
  const years = counting(70, (n) => `${1950 + n}-01-01,${n}`);
  expect(await read(scratch, `date,v\n${years}`)).toMatchObject({ rows: 70, outcome: 'done' });
});

test('numbers with a unit are numbers, in the smallest that the column has', async ({ scratch }) => {
  const { held, output } = await read(
    scratch,
    lines(
      'time, use [%], wait, size, load (ms), fan [RPM]',
      '1776420000, 35 %, 1.1 s, 1.5 GiB, 1, [N/A]',
      '1776420001, 0, 900ms, 512 MiB, 2, [N/A]',
    ),
  );
  expect(held.in).toMatchObject([
    { 'use [%]': 35n, wait: 1100, size: 1536 },
    { 'use [%]': 0n, wait: 900, size: 512 },
  ]);
  const { columns } = await rows({ file: output, stream: 'in' });
  expect(columns.slice(3).map(({ unit }) => unit)).toEqual(['%', 'ms', 'MiB', 'ms', 'RPM']);
});

test.for([
  ['0', '0.5', [0, 0.5]],
  ['1', '18446744073709551615', [1n, 2n ** 64n - 1n]],
  ['0.5', '9007199254740993', ['0.5', '9007199254740993']],
  ['0.5', '0.12345678901234567890123', ['0.5', '0.12345678901234567890123']],
  ['1', '007', ['1', '007']],
  ['1.50', 'high', ['1.50', 'high']],
  ['', '7', [null, 7n]],
  ['NA', '7', [null, 7n]],
  ['true', '7', ['true', '7']],
  ['5 ms', '2 s', [5, 2000]],
  ['5 ms', '2 MB', ['5 ms', '2 MB']],
  ['"1,234"', '1.5', [1234, 1.5]],
])('a CSV column of %j with one %j far down holds both', async ([usual, odd, expected], { scratch }) => {
  const { held } = await read(scratch, `time,v\n${counting(400, (n, time) => `${time},${n === 399 ? odd : usual}`)}`);
  expect([held.in[0].v ?? null, held.in[399].v]).toEqual(expected);
});

test.for([
  ['0', '0.5', [0, 0.5]],
  ['1', '"1"', [{ json: '1' }, { json: '"1"' }]],
  ['0.5', '9007199254740993', [{ json: '0.5' }, { json: '9007199254740993' }]],
  ['null', '"\\ud83d\\ude00"', [null, '😀']],
])('a JSON key of %s with one %s far down holds both', async ([usual, odd, expected], { scratch }) => {
  const content = counting(400, (n, time) => `{"ts":${time},"v":${n === 399 ? odd : usual}}`);
  const { held } = await read(scratch, content);
  const valueOf = ({ v = null }) => (typeof expected[0]?.json === 'string' ? { json: cellJson(v) } : v);
  expect([held.in[0], held.in[399]].map(valueOf)).toEqual(expected);
});

test('a column is kept as it was typed, where the plan says that reading drops a digit', async ({ scratch }) => {
  const csv = lines('time,version', '1776420000,1.9', '1776420001,1.10');
  const plan = await planImport({ inputs: [scratch.write('a.csv', csv)], output: scratch.path('out') });
  expect(plan.inputs[0].read.columns[1]).toEqual({ name: 'version', type: 'number', unit: null, dropsDigits: true });
  for (const content of [csv, lines('{"ts":1776420000,"version":1.9}', '{"ts":1776420001,"version":1.10}')])
    expect((await read(scratch, content, { text: ['Version'] })).held.in).toMatchObject([
      { version: '1.9' },
      { version: '1.10' },
    ]);
  await expectFailure(read(scratch, csv, { text: ['release'] }), 'no-match', /no column "release"/);
});

test.for([
  ['every quarter of an hour', ['2:30', '2:45', '2:00', '2:15', '2:30', '3:00'], [30, 45, 60, 75, 90, 120]],
  ['every hour', ['0:00', '1:00', '2:00', '2:00', '3:00'], [-120, -60, 0, 60, 120]],
  ['twice every hour', ['1:00', '1:00', '2:00', '2:00', '2:00', '2:00', '3:00'], [-60, -60, 0, 0, 60, 60, 120]],
  ['newest first', ['3:30', '3:00', '2:30', '2:00', '2:30', '2:00', '1:30'], [150, 120, 90, 60, 30, 0, -30]],
  ['one host after another', ['1:30', '2:30', '2:00', '3:00', '1:30', '2:30', '2:00'], [-30, 30, 60, 120, -30, 30, 60]],
  ['that start in its second pass', ['2:20', '2:50', '3:10'], [80, 110, 130]],
  ['with abbreviations', ['2:30 CET', '2:30 CEST'], [90, 30]],
])('local times %s pass through the hour that repeats', async ([, clocks, minutes], { scratch }) => {
  const content = `time,n\n${counting(clocks.length, (n) => `2026-10-25 ${clocks[n]},${n}`)}`;
  const { held, summary } = await read(scratch, content, { tz: 'europe/berlin' });
  const midnight = BigInt(Date.UTC(2026, 9, 25) / 1000) * SECOND;
  const inOrder = held.in.toSorted((a, b) => Number(a.n - b.n));
  expect(inOrder.map(({ _ts }) => Math.round(Number(_ts - midnight) / 60e9))).toEqual(minutes);
  expect(summary).toMatch(/^From .* to .* UTC.*time from time, as a date in Europe\/Berlin/);
});

test('a local time that was skipped, or that nothing places, is reported', async ({ scratch }) => {
  const days = [
    '03-29 02:30',
    '05-01 12:00',
    '04-01 12:00',
    '06-01 12:00',
    '02-01 12:00',
    '07-01 12:00',
    '10-25 02:30',
  ];
  const { refused } = await read(scratch, `time,v\n${counting(7, (n) => `2026-${days[n]},1`)}`, {
    tz: 'Europe/Berlin',
  });
  expect(refused).toMatchObject([
    { line: 2, reason: expect.stringContaining('skipped that hour') },
    { line: 8, reason: expect.stringContaining('came twice') },
  ]);
  await expectFailure(read(scratch, 'time\n', { tz: 'Berlin' }), 'usage', /not a time zone/);
});

test('very wide and very long rows are imported', async ({ scratch }) => {
  const cells = (cellOf) => Array.from({ length: 1500 }, (_, place) => cellOf(place)).join();
  const wide = await read(
    scratch,
    `time,${cells((place) => `c${place}`)}\n${counting(3, (n, time) => `${time},${cells((place) => place + n / 2)}`)}`,
  );
  expect(wide.held.in[1].c1499).toBe(1499.5);
  const long = await read(scratch, lines('{"ts":1776420000}', `{"ts":1776420001,"text":"${'é'.repeat(5e6)}"}`));
  expect(long.held.in[1].text).toHaveLength(5e6);
});
