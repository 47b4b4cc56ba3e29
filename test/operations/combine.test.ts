import { combine, info, planCombine } from '../../src-main/index.ts';
import { crash } from '../support/recorder.ts';
import { addSegment, append, column, emptyArchive, execute, numbered, opaqueArchive, rows } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

/** All that an archive holds of each source, by uuid rather than by id. */
function holdings(file) {
  const hasIndexTable = column(file, 'PRAGMA user_version')[0] === 5n;
  const index = hasIndexTable
    ? '(SELECT bytes FROM segment_indexes i WHERE (i.source_id, i.stream, i.seq) = (t.source_id, t.stream, t.seq))'
    : 'caller_index';
  const of = (table, columns, id, order) =>
    rows(file, `SELECT ${columns} FROM ${table} t WHERE source_id = ? ORDER BY ${order}`, id);
  return rows(file, 'SELECT id, uuid, labels, metadata, complete, clock_anchor_wall_ns FROM sources').map(
    ([id, ...source]) => ({
      source,
      segments: of('segments', `stream, seq, rows, first_ts, last_ts, bytes, ${index}`, id, 'stream, seq'),
      live: of('wal', 'stream, ts, wall_offset, row', id, 'stream, ts'),
      caller: of('caller_rows', 'stream, ts, blob', id, 'stream, ts, rowid'),
      offsets: of('clock_offsets', 'ts, offset_ns', id, 'ts'),
    }),
  );
}

test('every source arrives byte for byte, across schemas, with its live rows live', async ({ scratch }) => {
  const files = ['json-v4', 'json-v5', 'foreign-encoder', 'rezolus-synth'].map((fixture) => scratch.fixture(fixture));
  const output = scratch.path('all.dendro');
  const before = scratch.state();
  const plan = await planCombine({ files, output });

  expect(await combine({ files, output })).toMatchObject({ rows: plan.rows, sources: 8, schema: 5, outcome: 'done' });
  expect(scratch.state()).toEqual({ ...before, 'all.dendro': expect.any(String) });
  expect(holdings(output)).toEqual(files.flatMap(holdings));
  expect(plan.notes.map(({ title }) => title)).toContain('Rezolus will not open the result.');
});

test('schema 4 inputs give a schema 4 archive that a recorder can resume', async ({ scratch }) => {
  const files = [scratch.fixture('json-v4', 'a'), scratch.fixture('json-v4', 'b')];
  execute(files[1], 'ALTER TABLE sources DROP COLUMN uuid');
  const output = scratch.path('ab');
  await combine({ files, output });

  const settings = ['user_version', 'journal_mode', 'auto_vacuum', 'page_size'].flatMap((name) =>
    column(output, `PRAGMA ${name}`),
  );
  expect(settings).toEqual([4n, 'wal', 2n, 4096n]);
  expect((await info({ file: output })).sources).toMatchObject([
    { name: 'db-01', heartbeat: null },
    { name: 'db-01 2', uuid: expect.stringMatching(/^[0-9a-f-]{36}$/) },
  ]);
});

test('a crashed input gives its -wal rows, and shadowed rows are left behind', async ({ scratch }) => {
  const crashed = await crash(scratch.fixture('json-v5'), 5);
  const shadowed = opaqueArchive(scratch);
  addSegment(shadowed, 's', 0, 2, 'opaque');
  append(shadowed, 's', numbered(0, 4));
  await combine({ files: [crashed, shadowed], output: scratch.path('out') });
  expect(column(scratch.path('out'), 'SELECT count(*) FROM wal')).toEqual([46n]);
});

test('documents keep their history, and one that both inputs hold comes once', async ({ scratch }) => {
  const files = [scratch.fixture('json-v5'), scratch.fixture('rezolus-synth')];
  const put = (file, id, uuid, body, supersedes) =>
    execute(file, `INSERT INTO documents VALUES (${id}, '${uuid}', 'k', 'n', 's', '${body}', 7, ${supersedes})`);
  put(files[0], 1, 'base', '1', null);
  put(files[1], 5, 'base', '1', null);
  put(files[1], 9, 'edit', '2', 5);
  await combine({ files, output: scratch.path('out') });
  expect(rows(scratch.path('out'), 'SELECT id, uuid, supersedes FROM documents')).toEqual([
    [1n, 'base', null],
    [2n, 'edit', 1n],
  ]);

  put(files[0], 2, 'edit', '3', 1);
  await expectFailure(combine({ files, output: scratch.path('other') }), 'conflict', /disagree about revision edit/);
  expect(scratch.names()).toEqual(['json-v5.dendro', 'out', 'rezolus-synth.dendro']);
});

test('a table that is not copied is named', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  execute(file, 'CREATE TABLE bounds (ts)');
  const { outcome, notes } = await combine({ files: [file], output: scratch.path('out') });
  expect({ outcome, notes }).toMatchObject({
    outcome: 'incomplete',
    notes: [{ detail: expect.stringContaining('bounds') }],
  });
});

test('cancelling leaves nothing behind', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', numbered(0, 200_000));
  await expectFailure(
    combine({ files: [file], output: scratch.path('out') }, cancellingAt(/Copying/)),
    'cancelled',
    /Cancelled/,
  );
  expect(scratch.names()).toEqual(['made.dendro']);
});

test('copies whose metadata or clock offsets differ are named', async ({ scratch }) => {
  const files = ['a', 'b'].map((name) => scratch.fixture('json-v4', name));
  execute(
    files[1],
    `UPDATE sources SET metadata = json_set(metadata, '$.producer_version', 'other');
                     UPDATE clock_offsets SET offset_ns = 1 + offset_ns`,
  );
  const { notes } = await planCombine({ files, output: scratch.path('out') });
  expect(notes.filter(({ code }) => code === 'metadata-differs')).toMatchObject([
    { detail: expect.stringContaining('producer_version') },
    { title: expect.stringContaining('3 clock offsets') },
  ]);
});
