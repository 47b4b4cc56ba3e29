import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { call } from '../../src-main/api/engine.ts';
import { coverage, seal } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { JSON_START, ROOT, SECOND } from '../support/files.ts';
import { append, emptyArchive, execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

// The answers of timeseries-table-format 0.9.0. An entity of its tables is a stream here.
const { cases } = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/coverage.json'), 'utf8'));

const streamOf = (pairs = []) => `e${pairs.map((pair) => pair.join('-')).sort()}`;
/** The others are about typed endpoints and entity columns, which an archive does not have. */
const applies = ({ ratio, endpointType }) => !endpointType && (ratio.error ?? 'InvalidRange') === 'InvalidRange';

function archiveFor(scratch, { appends, entityColumns }) {
  const file = emptyArchive(scratch);
  const streams = new Set();
  for (const { ts, entities } of appends.filter(({ result }) => !result.error)) {
    for (const [index, time] of ts.entries()) {
      const stream = streamOf(entityColumns?.map((name, place) => [name, entities[index][place]]));
      if (time !== null) append(file, stream, [[time, '{}']]);
      streams.add(stream);
    }
  }
  return { file, streams };
}

describe.for(['live', 'sealed'])('over %s rows', (state) => {
  const fitting = cases.filter(({ index, queries }) => index !== 'uint64' && queries.some(applies));

  test.for(fitting)('$name', async (vector, { scratch }) => {
    const { file, streams } = archiveFor(scratch, vector);
    if (state === 'sealed') await seal({ file });
    const bucket = BigInt(vector.width);

    for (const { entity, start, end, ratio, maxGap, lastWindow } of vector.queries.filter(applies)) {
      const request = { file, from: BigInt(start), to: BigInt(end), bucket, streams: entity && [streamOf(entity)] };
      if (ratio.error) await expectFailure(coverage(request), 'usage', /range/);
      // Upstream takes an unknown entity as empty. Here a name that matches nothing is always an error.
      else if (entity && !streams.has(streamOf(entity))) await expectFailure(coverage(request), 'no-match', /stream/);
      else
        for (const [length, buckets] of Object.entries(lastWindow)) {
          const { together } = await coverage({ ...request, window: BigInt(length) * bucket });
          expect(together).toEqual({
            ratio,
            longestGap: Number(maxGap),
            lastWindow: buckets && { from: BigInt(buckets[0]) * bucket, to: (BigInt(buckets[1]) + 1n) * bucket },
            isExact: true,
          });
        }
    }
  });
});

const everySecond = (...stretches) =>
  stretches.flatMap(([from, to]) =>
    Array.from({ length: to - from }, (_, index) => [BigInt(from + index) * SECOND, '{}']),
  );

test('streams together cover only the buckets that each of them does', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 'a', everySecond([0, 6], [8, 10]));
  append(file, 'b', everySecond([2, 10]));
  const { streams, together } = await coverage({ file, bucket: '1s', window: '3s' });
  expect(streams.map(({ ratio }) => ratio)).toEqual([0.8, 0.8]);
  expect(together).toMatchObject({ ratio: 0.6, longestGap: 2, lastWindow: { from: 3n * SECOND, to: 6n * SECOND } });
});

test('a gap inside a segment or among live rows is found', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', everySecond([0, 20], [50, 70]));
  await seal({ file });
  append(file, 's', everySecond([70, 80], [100, 110]));
  const gaps = [
    { first: 19n * SECOND, last: 50n * SECOND },
    { first: 79n * SECOND, last: 100n * SECOND },
  ];
  expect(await call('innerGaps', { file })).toEqual([{ sourceId: 1, stream: 's', gaps }]);
});

test('without an encoder, the answer is marked as a bound', async ({ scratch }) => {
  const { together } = await coverage({ file: scratch.fixture('foreign-encoder'), bucket: '1s' });
  expect(together).toMatchObject({ ratio: 1, isExact: false });
});

test('the command gives the JSON that scripts rely on', async ({ scratch }) => {
  const args = ['coverage', scratch.fixture('json-v5'), '--bucket', '10s', '--window', '30s', '--json'];
  const start = JSON_START - 1n;
  expect(JSON.parse((await cambium(scratch, ...args)).stdout).streams[0]).toMatchObject({
    source: 'a47621e5-8836-49f6-b761-440cd2ace25b',
    name: 'sensor/00',
    ratio: 10 / 19,
    longestGap: 9,
    lastWindow: { from: String(start + 160n * SECOND), to: String(start + 190n * SECOND) },
  });
});

test('a damaged segment covers nothing, however short it is', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE stream = 'sensor/00'; DELETE FROM wal");
  expect(await coverage({ file, bucket: '1h', streams: ['sensor/00'] })).toMatchObject({
    together: { ratio: 0 },
    leftOut: { length: 3 },
  });
});
