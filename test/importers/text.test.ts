import { gzipSync } from 'node:zlib';
import { importFiles, planImport } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { SECOND } from '../support/files.ts';
import { imported } from '../support/importing.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const START = BigInt(Date.UTC(2026, 3, 17, 16, 50) / 1000) * SECOND;
const ROWS = [
  { _ts: START, host: 'café', load: 1.5, bytes: 1200n, ok: true },
  { _ts: START + 60n * SECOND, host: 'b', load: 2, bytes: 18446744073709551615n, ok: false },
];
const CLEAN =
  'time,host,load,bytes,ok\n2026-04-17T16:50:00Z,café,1.5,1200,true\n2026-04-17T16:51:00Z,b,2,18446744073709551615,false\n';
const LINES =
  '{"time":"2026-04-17T16:50:00Z","host":"café","load":1.5,"bytes":1200,"ok":true}\n' +
  '{"time":"2026-04-17T16:51:00Z","host":"b","load":2.0,"bytes":18446744073709551615,"ok":false}\n';

const separated = (mark) => CLEAN.replaceAll(',', mark);
const timed = (first, second, text = CLEAN) =>
  text.replace('2026-04-17T16:50:00Z', first).replace('2026-04-17T16:51:00Z', second);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const prefixed = (...cells) => CLEAN.replace(/^(?=.)/gm, () => cells.shift());

const read = (scratch, content, more) => imported(scratch, scratch.write('input', content), { stream: 's', ...more });
const withoutTime = (rows) =>
  rows.map((row) => Object.fromEntries(Object.entries(row).filter(([key]) => !/^(time|date)$/i.test(key))));

test.for(
  Object.entries({
    'a clean CSV': CLEAN,
    "Excel's UTF-8 CSV": `\ufeff${CLEAN.replaceAll('\n', '\r\n').replace('true', 'TRUE').replace('false', 'FALSE')}`,
    "Excel's Unicode text": utf16(separated('\t').replaceAll('\n', '\r\n')),
    'big-endian UTF-16': utf16(CLEAN).swap16(),
    'German Excel': timed('17.04.2026 16:50', '17.04.2026 16:51', separated(';'))
      .replace('1.5', '1,5')
      .replace('1200', '1.200')
      .replace('true', 'WAHR')
      .replace('false', 'FALSCH'),
    'French numbers': separated(';').replace('1.5', '1,5').replace('1200', '1\u202f200'),
    'US Excel': timed('4/17/2026 4:50 PM', '4/17/26 4:51:00 pm').replace('1200', '"1,200"'),
    'British dates': timed('17/04/2026 16:50:00', '17-04-2026 16:51'),
    'written dates': timed('"Apr 17, 2026 16:50"', '17-Apr-2026 16:51'),
    "Excel's and PowerShell's names of months": timed('17-Apr-26 16:50', '"Friday, April 17, 2026 4:51:00 PM"'),
    "date's and .NET's spellings": timed('Fri Apr 17 16:50:00 UTC 2026', '/Date(1776444660000)/'),
    'dates in digits alone': timed('202604171650', '20260417165100'),
    'dates at midnight and a time of day': timed('17/04/2026 00:00,16:50', '17/04/2026 00:00,16:51').replace(
      'time',
      'Date,Time',
    ),
    "R's short header": prefixed('', '1,', '2,'),
    'many blank rows first': CLEAN.replace('\n', '\n'.repeat(300)),
    offsets: timed('2026-04-17 18:50:00+02:00', '2026-04-17t11:51:00.000-0500'),
    'Unix seconds': timed('1776444600', '1776444660.0'),
    'Unix milliseconds': timed('1776444600000', '1.77644466E+12'),
    'a date and a time of day': timed('2026-04-17,16:50:00', '2026-04-17,16:51:00').replace('time', 'Date,Time'),
    "pandas's index": prefixed(',', '0,', '1,').replace('true', 'True'),
    "R's quotes": prefixed(',', '1,', '2,')
      .replace(/[^,\n]+/g, '"$&"')
      .replace(/^,/, '"",'),
    'a title above the header': `Load report,,,,\nExported,2026-04-18\n\n${CLEAN}`,
    'a separator line': `sep=|\n${separated('|')}`,
    'empty rows': `\n${CLEAN.replaceAll('\n', '\n,,,,\n\n')}`,
    'trailing separators': CLEAN.replaceAll('\n', ',\n'),
    'spaces after commas': separated(', '),
    'old Mac line ends': CLEAN.replaceAll('\n', '\r').trimEnd(),
    'two files joined': CLEAN.replace('true\n', 'true\ntime,host,load,bytes,ok\n'),
    gzip: gzipSync(CLEAN),
    'JSON Lines': LINES,
    'JSON Lines from Windows': `\ufeff${LINES.replaceAll('\n', '\r\n\r\n')}`,
    'JSON Lines from PowerShell': utf16(LINES.replaceAll('\n', '\r\n')),
    'JSON Lines from pandas': LINES.replace('"2026-04-17T16:50:00Z"', '1776444600000')
      .replace('"2026-04-17T16:51:00Z"', '1776444660000')
      .replace('é', '\\u00e9'),
  }),
)('%s gives the same rows', async ([, content], { scratch }) => {
  const { held, outcome } = await read(scratch, content);
  expect({ outcome, rows: withoutTime(held.s) }).toEqual({ outcome: 'done', rows: ROWS });
});

test.for([
  [
    'an ambiguous date',
    timed('03/04/2026', '04/04/2026'),
    'usage',
    /03\/04\/2026 may have its day or its month first.*--date-order/,
  ],
  ['a two-digit year', timed('26-04-17', '26-04-18'), 'usage', /its year or its month first/],
  ['a quoted list', 'time,ms,cpus\n2026-01-01,1.234,"0,1"\n', 'usage', /mark in 0,1.*--decimal/],
  ['two time columns', 'start,end\n2026-01-01,2026-01-02\n', 'usage', /Several columns.*start and end.*--time/],
  ['no time column', 'a,b\n1,x\n', 'usage', /No column.*It has a and b.*--time/],
  ['a time without a unit', 'time,v\n0,1\n1,2\n', 'usage', /unit of time.*--time-unit/],
  ['a doubtful mark', 'time,v\n2026-01-01,"1,234"\n', 'usage', /1,234.*--decimal/],
  ['another encoding', Buffer.from(CLEAN, 'latin1'), 'bad-input', /line, 2, that is not UTF-8.*--encoding/],
  ['an open quote', CLEAN.replace('café', '"café'), 'bad-input', /quote in line 2 that is not closed/],
  ['a JSON list', '[{"time": 1}]', 'bad-input', /one JSON value, not JSON Lines/],
  ['a workbook', 'PK\x03\x04...', 'bad-input', /Save it as CSV/],
  ['only a header', 'time,v\n', 'bad-input', /no rows/],
  ['a cut-off Parquet file', 'PAR1 and then nothing', 'bad-input', /no Parquet footer/],
  ['a cut-off gzip file', gzipSync(CLEAN).subarray(0, -12), 'bad-input', /unexpected end/],
  [
    'UTF-16 that ends inside a character',
    utf16('time,v\n2026-01-01,123').subarray(0, -1),
    'bad-input',
    /cannot be read/,
  ],
])('%s gets a message that names the cause', async ([, content, kind, message], { scratch }) => {
  await expectFailure(read(scratch, content), kind, message);
  expect(scratch.names()).toEqual(['input']);
});

test('each flag settles its question', async ({ scratch }) => {
  const first = async (content, more) => (await read(scratch, content, more)).held.s[0];
  const [march, april] = [Date.UTC(2026, 2, 4), Date.UTC(2026, 3, 3)].map((time) => BigInt(time) * 1_000_000n);
  expect(await first('time,v\n03/04/2026,1\n', { dateOrder: 'dmy' })).toMatchObject({ _ts: april, time: '03/04/2026' });
  expect(await first('time,v\n03/04/2026,1\n', { dateOrder: 'mdy' })).toMatchObject({ _ts: march });
  expect(await first('time,v\n03/04/2026,1\n03/13/2026,2\n')).toMatchObject({ _ts: march });
  expect(await first('a,b\n7,"1,234"\n', { time: 'A', timeUnit: 'ms', decimal: ',' })).toEqual({
    _ts: 7_000_000n,
    a: 7n,
    b: 1.234,
  });
  expect(
    await first(Buffer.from('time,price\n2026-01-01,\x80 5\n', 'latin1'), { encoding: 'windows-1252' }),
  ).toMatchObject({ price: '€ 5' });
});

test('an infinity stays a float, and a duration is no time of day', async ({ scratch }) => {
  const { held } = await read(scratch, 'date,elapsed,v\n1970-01-01,00:05:10,-inf\n1970-01-02,01:00:00,0.5\n');
  expect(held.s).toMatchObject([{ _ts: 0n, elapsed: '00:05:10', v: -Infinity }, { v: 0.5 }]);
});

test('a decimal mark that one file proves holds for the others', async ({ scratch }) => {
  const inputs = ['1.500', '2,5'].map((value, day) =>
    scratch.write(`${day}.csv`, `time;v\n2026-01-0${day + 1};${value}\n`),
  );
  expect((await imported(scratch, inputs, { stream: 's' })).held.s.map(({ v }) => v)).toEqual([1500, 2.5]);
});

test('codes stay text, and so does a number that no type holds', async ({ scratch }) => {
  const { held } = await read(
    scratch,
    'time,zip,address,n,fine\n2026-01-01,007,192.168.100.200,NA,0.12345678901234567890123\n2026-01-02,12,10.100.100.100,4,1\n',
  );
  expect(withoutTime(held.s)).toMatchObject([
    { zip: '007', address: '192.168.100.200', fine: '0.12345678901234567890123' },
    { zip: '12', n: 4n },
  ]);
});

test('a row that cannot be read is named by its line, past empty lines and quoted ones', async ({ scratch }) => {
  const good = Array.from({ length: 30_000 }, (_, index) => `${1776444600 + index},"two\r\nlines"\r\n`).join('');
  const { refused, rows, outcome } = await read(
    scratch,
    `Title\r\ntime,note\r\n\r\n${good}soon,a\r\n,b\r\n1776444600,c,d\r\n1776444600000,e\r\n1776444600,"cut`,
  );
  expect({ rows, outcome }).toEqual({ rows: 30_000, outcome: 'incomplete' });
  expect(refused.map(({ line, reason }) => `${line} ${reason}`)).toEqual([
    expect.stringMatching(/^60004 its time, "soon", is neither/),
    '60005 it has no time',
    '60006 it has 3 cells, and should have 2',
    expect.stringMatching(/^60007 its time, "1776444600000", is outside/),
    '60008 it has a quote out of place',
  ]);
});

test('the command reports bad JSON lines with their file and line, and exits 3', async ({ scratch }) => {
  scratch.write('log.jsonl', `${LINES}\n{"time":\n[1]\n{"host":"c"}\n${LINES}`);
  const { status, stdout } = await cambium(scratch, 'import', 'log.jsonl', '-o', 'out.dendro');
  expect(stdout).toMatch(
    /Imported 4 rows[^]*log.jsonl, line 4: it is not JSON.*line 5: it is an array.*line 6: it has no time/,
  );
  expect(status).toBe(3);
});

test('a plan that has to ask shows the first rows, and writes nothing', async ({ scratch }) => {
  const request = {
    inputs: [scratch.write('a.csv', 'start,end\n2026-01-01,2026-01-02\n')],
    output: scratch.path('out'),
  };
  expect(await planImport(request)).toMatchObject({
    blocked: { kind: 'usage' },
    inputs: [{ format: 'csv', columns: ['start', 'end'], firstRows: [['2026-01-01', '2026-01-02']], time: null }],
  });
  expect(await planImport({ ...request, time: 'end' })).toMatchObject({
    blocked: null,
    rows: 1,
    streams: [{ stream: 'a' }],
  });
  await expectFailure(importFiles({ ...request, output: request.inputs[0], force: true }), 'output-is-input', /a.csv/);
  expect(scratch.names()).toEqual(['a.csv']);
});
