import { statSync } from 'node:fs';
import * as fc from 'fast-check';
import { pack } from 'msgpackr';
import { evict, info, planEvict, sample, seal } from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { startRecorder } from '../support/recorder.ts';
import {
  addSegment,
  append,
  column,
  contents,
  emptyArchive,
  execute,
  numbered,
  opaqueArchive,
  rows,
  run,
} from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;
const streamsOf = async (file) => (await info({ file })).sources.flatMap(({ streams }) => streams);

test('a segment with a caller index goes whole or not at all, and a row exactly at the cutoff stays', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v4');
  expect((await planEvict({ files: [file], before: at(59) })).rows).toBe(60);
  const plan = await planEvict({ files: [file], before: at(59) + 1n });
  const receipt = await evict({ files: [file], before: at(59) + 1n, expect: plan.token });

  expect(receipt).toMatchObject({ rows: 120, segments: 4, streams: plan.streams, after: { oldest: at(60), rows: 80 } });
  expect(await streamsOf(file)).toMatchObject(Array(2).fill({ first: at(60), sealedRows: 30, liveRows: 10 }));
  expect(column(file, 'SELECT min(ts) FROM clock_offsets')).toEqual([at(89)]);
});

test('keeping a duration counts back from the newest row of all the files', async ({ scratch }) => {
  const files = [scratch.fixture('json-v4'), scratch.fixture('json-v5')];
  expect(await evict({ files, keep: '100s' })).toMatchObject({ cutoff: at(89), rows: 2 * 60 + 4 * 60 });
});

test('rows that are not yet sealed stay, and the rows that segments shadowed do not come back', async ({ scratch }) => {
  const file = opaqueArchive(scratch);
  addSegment(file, 's', -20, -11, 'opaque');
  addSegment(file, 's', 0, 9, 'opaque');
  append(
    file,
    's',
    [9, 10, 12].map((ts) => [ts, '{}']),
  );
  const { notes } = await evict({ files: [file], before: 11n });

  expect(column(file, 'SELECT ts FROM wal')).toEqual([10n, 12n]);
  expect(notes).toMatchObject([{ title: expect.stringContaining('including 1 older row') }]);
});

test('other streams and sources are untouched, and a stream that vanishes is announced', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  await seal({ file });
  const { notes } = await evict({ files: [file], before: 'end+1s', streams: ['web-02::sensor/01'] });
  expect((await streamsOf(file)).map(({ sealedRows }) => sealedRows)).toEqual([100, 100, 100]);
  expect(notes).toMatchObject([{ level: 'warning', detail: expect.stringContaining('sensor/01 of web-02') }]);
  expect(column(file, 'SELECT count(*) FROM segment_indexes')).toEqual([9n]);
});

test('a stream keeps the caller entries in force at its oldest row; other names are cut exactly', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v4');
  await evict({ files: [file], before: at(55) });
  expect(rows(file, 'SELECT stream, min(ts), count(*) FROM caller_rows GROUP BY stream')).toEqual([
    ['notes', at(75), 1n],
    ['sensor/00', at(25), 6n],
  ]);
});

test('a long table keeps the old segments that label its remaining rows, and no others', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  execute(file, `UPDATE sources SET metadata = '{"encoder":"metriken-archive/1"}'`);
  const tick = async (ts, arriving, present, isSealed = true) => {
    const row = [[1, 2], [[['c', new Map()]], [], []], null, present.map((occupant) => [occupant, [ts], [], []])];
    append(file, 't/slots', [[ts, Buffer.from(pack(row))]]);
    if (arriving)
      append(file, 't/slots/occupants', [[ts, Buffer.from(pack([[arriving, new Map([['pid', `p${arriving}`]])]]))]]);
    if (isSealed) await seal({ file });
  };
  await tick(10, 1, [1]);
  await tick(20, 2, [1, 2]);
  await tick(30, 3, [3]);
  await tick(40, undefined, [1]);
  await tick(50, undefined, [3], false);

  expect((await evict({ files: [file], before: 35n, streams: ['t/slots'] })).after.oldest).toBe(40n);
  expect((await planEvict({ files: [file], before: 'start+1ns' })).cutoff).toBe(41n);
  expect(rows(file, 'SELECT stream, first_ts FROM segments ORDER BY 1, 2')).toEqual([
    ['t/slots', 40n],
    ['t/slots/occupants', 10n],
    ['t/slots/occupants', 30n],
  ]);
  await seal({ file });
  await evict({ files: [file], before: 60n });
  expect(await streamsOf(file)).toEqual([]);
});

test.for(['', 'PRAGMA auto_vacuum = NONE; VACUUM'])('the file shrinks (%s)', async (setting, { scratch }) => {
  const file = scratch.path('sample.dendro');
  await sample({ output: file });
  execute(file, setting);
  const before = statSync(file).size;
  const { after } = await evict({ files: [file], keep: '5m' });
  expect(statSync(file).size).toBe(after.bytes);
  expect(after.bytes).toBeLessThan(before / 2);
  expect(column(file, 'PRAGMA freelist_count')).toEqual([0n]);
});

test('the source records what was removed, exactly, and never lowers it', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const recorded = `{"pins":[1],"streams":{"sensor/00":{"since":${at(500)},"seal":1}}}`;
  run(file, `UPDATE sources SET metadata = json_set(metadata, '$."cambium.retention"', ?)`, recorded);
  await evict({ files: [file], before: at(30) });
  const frontier = (since, more) => `{"since":${at(since)},"seal":${at(89) + 1n},${more},"next":${at(30)}}`;
  expect((await info({ file })).sources[0].metadata.get('cambium.retention')).toBe(
    `{"pins":[1],"streams":{"sensor/00":${frontier(500, `"newest":${at(500) - 1n}`)},"sensor/01":${frontier(30, `"oldest":${at(0)},"newest":${at(29)}`)}}}`,
  );
});

test('a cutoff in the future is recorded as the end of what was sealed', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  await evict({ files: [file], before: '2200-01-01' });
  expect((await info({ file })).sources[0].metadata.get('cambium.retention')).toContain(`"since":${at(89) + 1n},`);
});

test('a plan names an archive that would be left empty', async ({ scratch }) => {
  const files = [scratch.fixture('json-v4'), scratch.fixture('rezolus-synth')];
  await seal({ file: files[0] });
  const { notes } = await planEvict({ files, keep: '1m' });
  expect(notes[0]).toMatchObject({ code: 'archive-emptied', title: `No rows remain in ${files[0]}.` });
});

test("one stream's plan does not allow deleting from another", async ({ scratch }) => {
  const request = { files: [scratch.fixture('json-v4')], before: at(30) };
  const { token } = await planEvict({ ...request, streams: ['sensor/01'] });
  await expectFailure(evict({ ...request, streams: ['sensor/00'], expect: token }), 'changed', /Preview it again/);
});

test('nothing old enough means that nothing is written', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  const before = scratch.state();
  expect(await evict({ files: [file], keep: '7d' })).toMatchObject({ rows: 0, outcome: 'done' });
  expect(scratch.state()).toEqual(before);
});

test('one archive in use keeps all of them unchanged', async ({ scratch }) => {
  const files = [scratch.fixture('json-v4'), scratch.fixture('json-v5')];
  const before = contents(files[0]);
  const recorder = await startRecorder(files[1]);
  await expectFailure(evict({ files, keep: '1s' }), 'in-use', /json-v5.dendro is in use/);
  await recorder.kill();
  expect(contents(files[0])).toEqual(before);
});

test('an archive with a bounds table is refused', ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  execute(file, 'CREATE TABLE bounds (source_id, kind, name, ts)');
  return expectFailure(evict({ files: [file], keep: '1s' }), 'unsupported', /bounds table/);
});

test('for any archive and cutoff, what remains is what a simple model says', async ({ scratch }) => {
  const stream = fc.record({
    sizes: fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 5 }),
    live: fc.nat(4),
    start: fc.integer({ min: -20, max: 9 }),
  });
  const property = fc.property(
    fc.array(stream, { minLength: 1, maxLength: 3 }),
    fc.integer({ min: -20, max: 40 }),
    async (streams, cutoff) => {
      const file = opaqueArchive(scratch);
      const expected = streams.map(({ sizes, live, start }, name) => {
        let [next, kept] = [start, live];
        for (const size of sizes) {
          addSegment(file, `s${name}`, next, next + size - 1, 'opaque');
          next += size;
          if (next > cutoff) kept += size;
        }
        append(file, `s${name}`, numbered(start, next - start + live));
        return kept;
      });
      const plan = await planEvict({ files: [file], before: BigInt(cutoff) });
      expect((await evict({ files: [file], before: BigInt(cutoff) })).rows).toBe(plan.rows);
      expect((await streamsOf(file)).map(({ sealedRows, liveRows }) => sealedRows + liveRows)).toEqual(
        expected.filter(Boolean),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
