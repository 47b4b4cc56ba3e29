// Each parser gets valid input with random harm done to it, and plain noise. It must answer, or fail with a typed error.

import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { readNode } from '../../src-main/archive/pages/node.ts';
import { RawFile } from '../../src-main/archive/pages/raw-file.ts';
import { headingOf, valuesOf } from '../../src-main/archive/pages/record.ts';
import { readWal } from '../../src-main/archive/pages/wal-file.ts';
import { readRetention } from '../../src-main/archive/retention-record.ts';
import { readStringMap, rescueStringMap } from '../../src-main/archive/string-map.ts';
import { parseDuration } from '../../src-main/common/duration.ts';
import { CambiumError } from '../../src-main/common/errors.ts';
import { matcher } from '../../src-main/common/patterns.ts';
import { parseRangeEnd, parseTime } from '../../src-main/common/time-parse.ts';
import { parseSize } from '../../src-main/common/words.ts';
import { jsonEncoder } from '../../src-main/encoders/json/encoder.ts';
import { rezolusEncoder } from '../../src-main/encoders/rezolus/encoder.ts';
import { recordLines } from '../../src-main/index.ts';
import { decode } from '../../src-main/parquet/codec.ts';
import { readingsOf } from '../../src-main/queries/readings.ts';
import { eventsOf, producerEpochsOf, writerSessionsOf } from '../../src-main/queries/source-history.ts';
import { Scratch } from '../support/files.ts';
import { crash } from '../support/recorder.ts';
import { column, rows } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { IS_FULL } from './scale.ts';

const RUNS = { seed: 20_260_417, numRuns: IS_FULL ? 10_000 : 300, endOnFailure: true };

const home = new Scratch();
const [json, synth] = [home.fixture('json-v5'), home.fixture('rezolus-synth')];
const synthRows = rows(synth, 'SELECT stream, row FROM wal ORDER BY stream, ts');
const segments = [json, synth].flatMap((file) => column(file, 'SELECT bytes FROM segments GROUP BY stream'));
const indexes = column(synth, 'SELECT bytes FROM segment_indexes LIMIT 5');
const pages = Array.from({ length: 30 }, (_, page) => readFileSync(json).subarray(page * 4096, (page + 1) * 4096));
const wal = readFileSync(`${await crash(json, 3)}-wal`);
home.remove();

const edit = fc.record({ skipped: fc.constantFrom(0, 1, 1, 1, 7, 1e6), put: fc.uint8Array({ maxLength: 3 }) });
const share = fc.nat(1e6).map((n) => n / 1e6);

function harmed(...samples) {
  const edits = fc.array(fc.tuple(edit, share), { minLength: 1, maxLength: 3 });
  const mutated = fc.tuple(fc.constantFrom(...samples), edits, fc.boolean()).map(([sample, changes, keepsLength]) =>
    changes.reduce((bytes, [{ skipped, put }, where]) => {
      const at = Math.floor(where * bytes.length);
      return Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + (keepsLength ? put.length : skipped))]);
    }, Buffer.from(sample)),
  );
  return fc.oneof(
    { weight: 9, arbitrary: mutated },
    { weight: 1, arbitrary: fc.uint8Array().map((bytes) => Buffer.from(bytes)) },
  );
}

function harmedText(...samples) {
  const words = fc.constantFrom(...samples.flatMap((sample) => sample.split(/\b/)), '9'.repeat(400), '1e999', '-');
  return fc.oneof(
    harmed(...samples).map(String),
    fc.array(words).map((parts) => parts.join('')),
  );
}

function encoding(encoder, stream, streams, before) {
  return (bytes) => {
    const context = { stream, streams, earlier: [], skipRow() {}, dropValue() {} };
    const all = [...before, bytes].map((row, index) => ({ ts: BigInt(index + 1), wallOffset: 0n, bytes: row }));
    const segment = encoder.encode(context, all);
    encoder.anchors(context, all);
    // What an encoder accepts, it must make into a segment that decodes.
    if (segment) expect(() => [...decode(segment.bytes)]).not.toThrow();
  };
}

const synthStreams = new Set(synthRows.map(([stream]) => stream));
const TIMES = [
  '2026-04-17T16:50:00.123456789+02:00',
  '17 Apr 2026 16:50',
  'start+5m',
  'now - 1h30m',
  '-1790000000000000001',
  '16:50',
];
const timeContext = { rows: { first: 0n, last: 10n ** 18n }, day: 0n };
const METADATA = {
  events: '{"events":[{"timestamp":1790000000000000001,"description":"deploy","kind":"a"}]}',
  writer_sessions: '[{"session":"s","clock_anchor_wall_ns":1,"dendro":"0.6.1","resumed_after_ts":5}]',
  producer_epochs: '[{"epoch":"e","from_ts":7}]',
  'cambium.retention': '{"streams":{"s":{"since":1,"seal":2,"oldest":0}},"pins":[{"from":1,"to":2,"reason":"r"}]}',
};

const PARSERS = {
  'a page': [
    harmed(...pages).map((bytes) => Buffer.concat([bytes], 4096)),
    (page) =>
      readNode(page, 3, 4096)?.cells.forEach((cell) => headingOf(cell) && valuesOf(headingOf(cell), cell.local)),
  ],
  'a Parquet file': [harmed(...segments), (bytes) => [...decode(bytes)]],
  'a JSON row': [
    harmed(
      '{"a":1,"b":[1,{"c":"\\u00e9\\""}],"d":-0.5e3,"a":null,"_ts":true}',
      '{"s": "x", "n": 18446744073709551615}',
    ),
    encoding(jsonEncoder, 's', new Set(), []),
  ],
  ...Object.fromEntries(
    [...Map.groupBy(synthRows, ([stream]) => stream)].map(([stream, own]) => [
      `a Rezolus row of ${stream}`,
      [harmed(...own.map(([, bytes]) => bytes)), encoding(rezolusEncoder, stream, synthStreams, [own[0][1]])],
    ]),
  ),
  'opaque bytes': [
    harmed(...indexes, ...synthRows.slice(0, 5).map(([, bytes]) => bytes), METADATA.events),
    (bytes) => [...readingsOf(bytes)],
  ],
  'labels and metadata': [harmedText(JSON.stringify(METADATA)), (text) => readStringMap(text) ?? rescueStringMap(text)],
  'a reserved key': [
    harmedText(...Object.values(METADATA)),
    (text) => {
      const metadata = new Map(Object.keys(METADATA).map((key) => [key, text]));
      for (const read of [eventsOf, writerSessionsOf, producerEpochsOf, readRetention]) read(metadata);
    },
  ],
  'a time': [harmedText(...TIMES), (text) => [parseTime(text, timeContext), parseRangeEnd(text, timeContext)]],
  'a duration': [harmedText('1h30m', '90s', '1.5 days', '250ms'), parseDuration],
  'a size': [harmedText('2GB', '512 MiB', '1.5k'), parseSize],
  'a pattern': [harmedText('cpu_*', 'a/{b,c}?', '[a-z]**/!(x)'), (text) => text && matcher(text)('cpu_usage/a')],
};

function answersOrRefuses(parse) {
  return async (input) => {
    try {
      await parse(input);
    } catch (error) {
      if (!(error instanceof CambiumError) || error.kind === 'internal') throw error;
    }
  };
}

test.for(Object.keys(PARSERS))('%s', (name) => {
  const [inputs, parse] = PARSERS[name];
  return fc.assert(fc.asyncProperty(inputs, answersOrRefuses(parse)), RUNS);
});

test('a -wal', ({ scratch }) => {
  const parse = (bytes) => {
    using file = new RawFile(scratch.write('wal', bytes));
    readWal(file);
  };
  return fc.assert(fc.asyncProperty(harmed(wal), answersOrRefuses(parse)), RUNS);
});

test('lines to record, with their times', async ({ scratch }) => {
  const values = harmedText(
    '2026-04-17T16:50:00Z',
    '1776444600.25',
    '17/Apr/2026:16:50:00 +0000',
    'Fri, 17 Apr 2026 16:50:00 GMT',
  );
  const lines = fc.oneof(
    harmed('{"at":1776444600,"n":1}'),
    values.map((at) => Buffer.from(JSON.stringify({ at }))),
  );
  const input = Array.from(await fc.sample(lines, RUNS)).flatMap((line) => [line, Buffer.from('\n')]);
  const file = scratch.path('recorded');
  const { rows: recorded } = await recordLines(file, Readable.from(input), { stream: 's', timeKey: 'at' });
  expect(recorded).toBeGreaterThan(0);
});
