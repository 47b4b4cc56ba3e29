import { KNOWN_TABLES } from '../../src-main/archive/schema.ts';
import * as cambium from '../../src-main/index.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { archiveOf, decodedSegments, pairs, parquetSegment } from '../support/segments.ts';
import { append, column, contents, execute, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, built, editing, reading, reopening, segment, stored, textOf, writing } from '../support/writing.ts';

const indexesOf = async (file, ...encoders) => {
  const reader = await reading(file, ...encoders);
  return (await reader.indexes(1, 's').finally(() => reader.close())).map(textOf);
};
const indexed = (count) => pairs(Array(count).fill({ columns: ['v', 'w'], index: Buffer.from('i') }));

async function trimmed(scratch, file, request, options) {
  const output = scratch.path('out');
  const plan = await cambium.planTrim({ file, output, force: true, ...request }, options);
  const receipt = await cambium.trim({ file, output, force: true, ...request }, options);
  expect([plan.rows, plan.notes]).toEqual([receipt.rows, receipt.notes]);
  return { output, notes: receipt.notes.map(({ code }) => code) };
}

test.for([4, 5])('C59: a copy in schema %i keeps indexes, and keeps the tail live', async (schema, { scratch }) => {
  const { file, encoder, source } = await writing(scratch, { schema });
  await source.adopt('s', segment(1));
  await source.adopt('s', { ...segment(2), index: new Uint8Array() });
  await source.append(at('s', 3));
  await source.seal();
  await source.append(at('s', 4));
  const { output } = await trimmed(scratch, file, {});
  for (const each of [file, output])
    expect(await indexesOf(each, encoder)).toEqual([null, '', 'index of 3', 'index of 4']);
  expect(stored(output).wal).toEqual([4]);
});

test('C59, C60: projection and merging drop indexes, and nothing leaves an orphan', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: indexed(4) });
  expect(await indexesOf((await trimmed(scratch, file, { columns: ['v'] })).output)).toEqual([null, null, null, null]);
  await cambium.evict({ files: [file], before: 3n });
  expect((await cambium.compact({ files: [file], rows: 4 })).notes).toMatchObject([{ code: 'indexes-dropped' }]);
  expect([await indexesOf(file), column(file, 'SELECT seq FROM segment_indexes')]).toEqual([[null, 'i'], [3n]]);
});

test('C60: an index goes in with its segment or not at all, and replaces a stale one', async ({ scratch }) => {
  const file = await built(scratch, {}, { schema: 5 });
  execute(
    file,
    `PRAGMA foreign_keys = OFF; INSERT INTO segment_indexes VALUES (1, 's', 0, x'ff'), (1, 's', 1, x'ff');
     CREATE UNIQUE INDEX no ON segment_indexes (bytes + 0) WHERE bytes <> x'ff'`,
  );
  const editor = await editing(file);
  await editor.addSegment(1, 's', segment(1));
  await editor.addSegment(1, 's', { ...segment(2), index: Buffer.from('new') });
  await expectFailure(editor.addSegment(1, 's', { ...segment(3), index: Buffer.from('x') }), 'conflict', /index 'no'/);
  expect((await editor.indexes(1, 's')).map(textOf)).toEqual([null, 'new']);
});

test('C61: schema 4 keeps indexes in its column, or without that drops them', async ({ scratch }) => {
  const file = await built(scratch, {});
  const adopt = async (ts) => {
    const writer = await reopening(file);
    await (await writer.resumeSource(1)).adopt('s', { ...segment(ts), index: Buffer.from('i') });
    await writer.close();
  };
  await adopt(1);
  expect([column(file, 'SELECT caller_index FROM segments').map(textOf), 'segment_indexes' in contents(file)]).toEqual([
    ['i'],
    false,
  ]);
  await cambium.combine({ files: [file], output: scratch.path('forward'), schema: 5 });
  expect(column(scratch.path('forward'), 'SELECT bytes FROM segment_indexes').map(textOf)).toEqual(['i']);
  execute(file, 'ALTER TABLE segments DROP COLUMN caller_index');
  await adopt(2);
  expect(await indexesOf(file)).toEqual([null, null]);
});

test('C62, C81: a copy has every table, negative times included, even if it selects no rows', async ({ scratch }) => {
  const file = await built(scratch, { s: [-50] }, { schema: 5 });
  const editor = await editing(file);
  await editor.addSegment(1, 's', { ...segment(-200, -100), index: Buffer.from('i') });
  await editor.addCallerRows(1, 'notes', [{ ts: -1n, bytes: Buffer.from('n') }]);
  await editor.addClockOffset(1, { ts: -1n, offset: 1n });
  for (const body of ['1', '2']) await editor.putDocument({ kind: 'k', name: 'n', schema: 's', body });
  await editor.close();

  const whole = contents(file);
  expect(Object.keys(whole).filter((table) => whole[table].length > 0)).toEqual([...KNOWN_TABLES].sort());
  expect(contents((await trimmed(scratch, file, {})).output)).toEqual(whole);
  expect(contents((await trimmed(scratch, file, { streams: ['notes'] })).output)).toMatchObject({
    segments: [],
    wal: [],
    documents: whole.documents,
  });
});

test('C62: copies are told by uuid, not by labels', async ({ scratch }) => {
  const [a, twin] = await Promise.all(
    ['a', 'twin'].map((name) => built(scratch, { s: [1] }, { name, labels: { host: 'x' } })),
  );
  const { results } = await cambium.planCombine({
    files: [a, twin, scratch.copy(a, 'copy')],
    output: scratch.path('out'),
  });
  expect(results.map(({ copies }) => copies.length)).toEqual([2, 1]);
});

test('C63: caller rows follow the selection, and the entry in force at the first row goes along', async ({
  scratch,
}) => {
  const file = await archiveOf(scratch, { s: [parquetSegment(1, 5)], other: [parquetSegment(1, 5)] });
  execute(
    file,
    ['s', 'other', 'notes']
      .flatMap((name) => [1, 2, 4, 5].map((ts) => `INSERT INTO caller_rows VALUES (1, '${name}', ${ts}, x'00');`))
      .join(''),
  );
  const { output } = await trimmed(scratch, file, { from: 3n, to: 5n, streams: ['s', 'notes'] });
  expect(rows(output, 'SELECT stream, ts FROM caller_rows ORDER BY 1, 2')).toEqual([
    ['notes', 4n],
    ['s', 2n],
    ['s', 4n],
  ]);
  expect(rows(output, 'SELECT stream, rows, first_ts, last_ts FROM segments')).toEqual([['s', 2n, 3n, 4n]]);
});

test('C64: projection keeps time and file metadata, and drops a stream that has nothing else', async ({ scratch }) => {
  const shape = { columns: ['v', 'w'], keys: { k: '7' }, metadata: { unit: 'ns' } };
  const file = await archiveOf(scratch, { s: pairs([shape]), other: pairs([{ columns: ['w'] }]) });
  append(file, 's', [[9, '{"v":1,"w":2}']]);
  const { output } = await trimmed(scratch, file, { columns: ['v'] });
  expect(await decodedSegments(output)).toMatchObject([
    { names: ['_ts', 'v'], keys: { k: '7' }, fieldMetadata: { v: { unit: 'ns' } } },
    { names: ['_ts', '_wall_offset', 'v'] },
  ]);
  expect(column(output, 'SELECT DISTINCT stream FROM segments')).toEqual(['s']);
  await expectFailure(trimmed(scratch, file, { columns: ['x'] }), 'no-match', /No column matches "x"/);
});

test('C64: a supporting stream is copied byte for byte, with its tail', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const { supports, name } = (await cambium.info({ file })).sources
    .flatMap(({ streams }) => streams)
    .find((stream) => stream.supports);
  const { output } = await trimmed(scratch, file, { streams: [supports], columns: ['*'], from: 'start+5s' });
  for (const sql of ['SELECT bytes FROM segments WHERE stream = ?', 'SELECT row FROM wal WHERE stream = ?'])
    expect(rows(output, sql, name)).toEqual(rows(file, sql, name));
});

test('without an encoder, whole segments and the start of the tail are kept, and the plan says so', async ({
  scratch,
}) => {
  const file = await built(scratch, { s: [[1, 2], [3, 4], 5, 6, 7] });
  const { output, notes } = await trimmed(scratch, file, { from: 4n, to: 7n, columns: ['v'] });
  expect([stored(output), notes]).toEqual([{ segments: ['3,4'], wal: [5, 6] }, ['beyond-range', 'columns-kept']]);
  expect(stored((await trimmed(scratch, file, { from: 6n })).output).wal).toEqual([5, 6, 7]);
  await expectFailure(trimmed(scratch, file, { from: 9n }), 'no-match', /No selected row/);
});

test.for([
  ['all', { segments: [], wal: [3, 4] }],
  ['remembering', { segments: ['3,4'], wal: [] }],
  ['anchored', { segments: [], wal: [1, 2, 3, 4] }],
])(
  'H17: a tail is cut only as far as an encoder that is %s can still read it',
  async ([kind, expected], { scratch }) => {
    const { file, encoder, source } = await writing(scratch, { encoder: encoderModule(scratch, ENCODES[kind]) });
    await source.append([{ stream: 's', ts: 1n, data: 'anchor' }, ...at('s', 2, 3, 4)]);
    expect(stored((await trimmed(scratch, file, { from: 3n }, { encoders: [encoder] })).output)).toEqual(expected);
  },
);

test("C26: in a copy, the encoder is given the input's source id", async ({ scratch }) => {
  const members =
    'encode: ({ sourceId }, rows) => ({ ...segmentOf(rows), bytes: Buffer.from("id " + sourceId) }), anchors: (_, rows) => rows';
  const { file, encoder, writer } = await writing(scratch, { encoder: encoderModule(scratch, members) });
  const second = await writer.addSource();
  await second.append(at('s', 1, 2));
  const { output } = await trimmed(scratch, file, { from: 2n, sources: [second.uuid] }, { encoders: [encoder] });
  expect(stored(output, 's', 1).segments).toEqual(['id 2']);
});

test('whole segments can be asked for, and a damaged one at the edge is named', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: indexed(3) });
  const { output } = await trimmed(scratch, file, { from: 2n, to: 4n, wholeSegments: true });
  expect([column(output, 'SELECT last_ts FROM segments'), await indexesOf(output)]).toEqual([
    [2n, 4n],
    ['i', 'i'],
  ]);
  execute(file, "UPDATE segments SET bytes = x'00' WHERE seq = 0");
  await expectFailure(trimmed(scratch, file, { from: 2n }), 'damaged', /The segment of s in .* from 1 Jan 1970/);
});
