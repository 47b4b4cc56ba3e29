import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { importFiles, info, planImport, verify } from '../../src-main/index.ts';
import { JSON_START, ROOT, SECOND } from '../support/files.ts';
import { objectsIn } from '../support/importing.ts';
import { contents, emptyArchive } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

// The answers of timeseries-table-format. Like its release 0.4.0, an archive takes many rows in a bucket.
const { cases } = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/coverage.json'), 'utf8'));

/** A row without an entity gets a stream here, and an archive's times end at 2^63. */
const applies = ({ appends }) =>
  appends.length > 0 &&
  appends.every(
    ({ ts, entities = [] }) => !entities.flat().includes(null) && ts.every((time) => BigInt(time ?? 0) < 2n ** 63n),
  );

test.for(cases.filter(applies))('$name', async ({ appends, width, entityColumns }, { scratch }) => {
  const [into, bucket] = [emptyArchive(scratch), BigInt(width)];
  const kept = [];
  for (const { ts, entities, result, resultIn040: expected = result } of appends) {
    const lines = ts.map(
      (t, row) =>
        `${JSON.stringify({ t, ...Object.fromEntries(entityColumns?.map((name, place) => [name, entities[row][place]]) ?? []) })}\n`,
    );
    const request = {
      inputs: [scratch.write('s.jsonl', lines.join(''))],
      into,
      bucket,
      time: 't',
      timeUnit: 'ns',
      by: entityColumns,
    };
    if (!expected.error) {
      await importFiles(request);
      kept.push(...ts.filter((time) => time !== null));
      continue;
    }
    const before = contents(into);
    await expectFailure(importFiles(request), expected.count ? 'conflict' : 'bad-input', /Nothing was changed/);
    expect(contents(into)).toEqual(before);
    if (!expected.count) continue;
    const { clashes, blocked } = await planImport(request);
    expect(blocked.kind).toBe('conflict');
    expect(clashes.reduce((total, { buckets }) => total + buckets, 0)).toBe(expected.count);
    expect(clashes.find(({ stream }) => stream === (expected.entity?.e ?? 's')).first).toBe(
      BigInt(expected.bucket) * bucket,
    );
  }
  expect((await objectsIn(into, '*')).map(({ t }) => t).sort()).toEqual(kept.sort());
});

const csvAt = (scratch, ...seconds) => [
  scratch.write(
    'more.csv',
    `ts,n\n${seconds.map((second) => `${JSON_START + BigInt(second) * SECOND},-1\n`).join('')}`,
  ),
];

test('rows fill an old gap, or follow live rows, in the source that their labels name', async ({ scratch }) => {
  const into = scratch.fixture('json-v5');
  const request = { into, stream: 'sensor/00', inputs: csvAt(scratch, 70, 71, 9000) };
  await expectFailure(importFiles(request), 'usage', /Several sources.*--source/);
  await expectFailure(
    importFiles({ ...request, source: 'web-02', inputs: csvAt(scratch, 59, 60) }),
    'conflict',
    /1 bucket of 1 s in sensor\/00/,
  );

  await importFiles({ ...request, inputs: csvAt(scratch, 70, 71, 9000), labels: { host: 'web-02' } });
  const rows = (await objectsIn(into, 'web-02::sensor/00')).map(({ n }) => Number(n));
  const numbers = Array.from({ length: 100 }, (_, n) => n);
  expect(rows).toEqual([...numbers.toSpliced(60, 0, -1, -1), -1]);
  expect((await verify({ file: into, deep: true })).findings).toEqual([]);

  expect((await importFiles({ ...request, labels: { host: 'web-03' } })).notes).toMatchObject([
    { code: 'new-streams' },
  ]);
  expect((await info({ file: into })).sources.map(({ name }) => name)).toEqual(['web-01', 'web-02', 'web-03']);
  expect(scratch.names()).toEqual(['json-v5.dendro', 'more.csv']);
});

test("rows never go into another encoder's source", async ({ scratch }) => {
  const request = { into: scratch.fixture('foreign-encoder'), inputs: csvAt(scratch, 1), source: 'edge-01' };
  await expectFailure(importFiles(request), 'encoder-mismatch', /another kind of rows/);
});
