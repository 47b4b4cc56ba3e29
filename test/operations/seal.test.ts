import { statSync } from 'node:fs';
import { exportArchives, info, planSeal, rows as rowsOf, seal } from '../../src-main/index.ts';
import { JSON_START, SECOND, SYNTH_START } from '../support/files.ts';
import { readExported } from '../support/parquet.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { append, column, contents, emptyArchive, execute, numbered, rows } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

const liveRows = async (file) =>
  (await info({ file })).sources.map(({ streams }) => streams.map((stream) => stream.liveRows));

test.for(['json-v4', 'json-v5'])(
  'sealing %s does what its plan said, and changes no value',
  async (fixture, { scratch }) => {
    const file = scratch.fixture(fixture);
    await exportArchives({ files: [file], output: scratch.path('before') });
    const { rows: planned, segments, streams } = await planSeal({ file });

    expect(await seal({ file })).toMatchObject({ rows: planned, segments, streams, outcome: 'done' });
    expect(planned).toBe(10 * segments);
    expect(column(file, 'SELECT count(*) FROM wal')).toEqual([0n]);
    await exportArchives({ files: [file], output: scratch.path('after') });
    expect((await readExported(scratch.path('after'), 'sensor/01')).rows).toEqual(
      (await readExported(scratch.path('before'), 'sensor/01')).rows,
    );
    expect(scratch.names()).toEqual(['after', 'before', `${fixture}.dendro`]);
  },
);

test('a segment follows the last, with a clock offset, and the source stays unfinished', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  await seal({ file, streams: ['*/01'] });
  const last = JSON_START + 99n * SECOND;
  expect(rows(file, 'SELECT stream, seq, rows, last_ts FROM segments WHERE seq > 2')).toEqual([
    ['sensor/01', 3n, 10n, last],
  ]);
  expect(column(file, 'SELECT offset_ns FROM clock_offsets WHERE ts = ?', last)).toEqual([24n]);
  expect(column(file, 'SELECT complete FROM sources')).toEqual([0n]);
  expect(await liveRows(file)).toEqual([[10, 0]]);
});

test('the rows in a crashed archive’s -wal are sealed too', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 5);
  expect((await seal({ file })).rows).toBe(25);
  expect(scratch.names()).toEqual(['json-v4.dendro']);
});

test('the space of the sealed rows returns to the disk', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', numbered(0, 30_000));
  const before = statSync(file).size;
  await seal({ file });
  expect(statSync(file).size).toBeLessThan(before / 4);
});

test('a stream with unreadable rows is left as it is, and they are named', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const stream = "SELECT * FROM wal WHERE source_id = 4 AND stream = 'lost/long'";
  const before = rows(file, stream);
  const receipt = await seal({ file });

  expect(receipt).toMatchObject({ outcome: 'incomplete', droppedRows: 0, droppedValues: 0 });
  expect(receipt.leftOut).toContainEqual(
    expect.objectContaining({
      stream: 'lost/long',
      rows: 3,
      first: SYNTH_START + 21n * SECOND,
      last: SYNTH_START + 23n * SECOND,
    }),
  );
  expect(rows(file, stream)).toEqual(before);
});

test('dropping unreadable rows seals the rest, wherever they lie', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 'mixed', [
    [1, 'no'],
    [2, '{"a":1}'],
    [3, 'no'],
    [4, '{"a":2}'],
    [5, 'no'],
  ]);
  append(file, 'ruined', [[1, 'no']]);
  expect(await seal({ file, dropUnreadable: true })).toMatchObject({ rows: 2, droppedRows: 4, segments: 1 });
  expect(column(file, 'SELECT count(*) FROM wal')).toEqual([0n]);
  expect((await info({ file })).sources[0].streams).toMatchObject([{ sealedRows: 2, first: 2n, last: 4n }]);
  await exportArchives({ files: [file], output: scratch.path('out') });
  expect((await readExported(scratch.path('out'), 'mixed')).rows.map(({ _ts }) => _ts)).toEqual([2n, 4n]);
});

test('rows with no encoder are reported, and never dropped', async ({ scratch }) => {
  const file = scratch.fixture('foreign-encoder');
  const before = scratch.state();
  const receipt = await seal({ file, dropUnreadable: true });
  expect(receipt).toMatchObject({ outcome: 'incomplete', rows: 0, leftOut: [{ reason: 'no-encoder', rows: 10 }] });
  expect(receipt.notes[0].detail).toContain('acme/7');
  expect(scratch.state()).toEqual(before);
});

test('an archive with no place for indexes is sealed without them', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  execute(file, 'DROP TABLE segment_indexes');
  await seal({ file, sources: ['case=groups'] });
  expect((await liveRows(file))[1].filter(Boolean)).toEqual([]);
});

test('an archive that a recorder holds is refused, and the recorder carries on', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const recorder = await startRecorder(file);
  await recorder.append(1);
  await expectFailure(seal({ file }), 'in-use', /another program has it open.*Nothing was changed/);
  await recorder.append(1);
  await recorder.finish();
  expect(await liveRows(file)).toEqual([[12, 10]]);
});

test('a run refuses an archive that has changed since its plan', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const { token } = await planSeal({ file });
  append(file, 'late', numbered(0, 1));
  await expectFailure(seal({ file, expect: token }), 'changed', /Preview it again/);
  expect((await seal({ file, expect: (await planSeal({ file })).token })).rows).toBe(21);
});

test('a plan that drops nothing does not allow a run that does, and the refusal leaves a crashed archive alone', async ({
  scratch,
}) => {
  const file = await crash(scratch.fixture('json-v4'), 1);
  const before = scratch.state();
  const { token } = await planSeal({ file });
  await expectFailure(seal({ file, dropUnreadable: true, expect: token }), 'changed', /Nothing was changed/);
  expect(scratch.state()).toEqual(before);
});

test('cancelling takes back the streams already sealed', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 'a', numbered(0, 20_000));
  append(file, 'b', numbered(0, 100_000));
  const before = contents(file).segments;
  await expectFailure(seal({ file }, cancellingAt(/Sealing b/)), 'cancelled', /Nothing was changed/);
  expect(contents(file).segments).toEqual(before);
  expect(await liveRows(file)).toEqual([[20_000, 100_000]]);
});

test('a value that changes its kind starts a new segment, and so is kept', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const [{ name }] = (await info({ file })).sources.filter(({ streams }) =>
    streams.some((each) => each.name === 'edge'),
  );
  const valuesOf = async () => (await rowsOf({ file, stream: `${name}::edge` })).rows;
  const before = await valuesOf();
  const receipt = await seal({ file, streams: ['edge'] });
  expect(receipt).toMatchObject({ outcome: 'done', rows: 15, segments: 4, droppedValues: 0, notes: [] });
  expect(await valuesOf()).toEqual(before);
});
