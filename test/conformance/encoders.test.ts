import * as cambium from '../../src-main/index.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { column } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, clockOffsetsOf, reading, reopening, stored, texts, writing } from '../support/writing.ts';

const writingWith = (scratch, members, version) =>
  writing(scratch, { encoder: encoderModule(scratch, members, version) });
const claiming = (members) => `encode: (_, rows) => ({ ...segmentOf(rows), ${members} })`;
const anchoredAt = (anchor, ...times) =>
  at('s', ...times).map((row) => (row.ts === anchor ? { ...row, data: 'anchor' } : row));

test.for([
  ['C21: keeps only the first and last rows', claiming('rows: 2'), /claims 2 rows for a span that holds 3/],
  ['C21: claims a row too many', claiming('rows: 4'), /claims 4 rows/],
  ['C21: reaches beyond its input', claiming('first: 5n'), /starts at 5/],
  ['C21: claims 3 rows over a span of 2', claiming('last: 20n'), /claims 3 rows for a span that holds 2/],
  ['H16: ends between two rows', claiming('rows: 2, last: 25n'), /ends at 25/],
  ['runs backwards', claiming('rows: 1, first: 30n, last: 10n'), /ends before it starts/],
  ['gives times as numbers', claiming('first: 10'), /must be bigints/],
  ['gives text for bytes', claiming('bytes: "x"'), /must be Uint8Arrays/],
  ['is async', 'encode: async (_, rows) => segmentOf(rows)', /cannot be async/],
  ['C22: throws', 'encode() { throw new Error("out of ink") }', /text\/1 encoder failed on s: out of ink/],
])('an encoder is refused, at a seal and a read, and no row is lost: %s', async ([, members, message], { scratch }) => {
  const { file, encoder, source } = await writingWith(scratch, members);
  await source.append(at('s', 10, 20, 30));
  await expectFailure(source.seal(), 'encoder', message);
  await expectFailure(texts((await reading(file, encoder)).segments(1, 's')), 'encoder', message);
  await source.append(at('s', 40));
  expect(stored(file)).toEqual({ segments: [], wal: [10, 20, 30, 40] });
});

test('C22: an encoder is not called without rows', async ({ scratch }) => {
  const { source } = await writingWith(scratch, 'encode() { throw new Error("called") }');
  expect(await source.seal({ streams: ['s'] })).toMatchObject({ segments: 0, rows: 0 });
});

test('C23: a row that the encoder leaves at the end stays live', async ({ scratch }) => {
  const { file, source } = await writingWith(scratch, ENCODES.allButLast);
  await source.append(at('s', 10, 20, 30));
  await source.seal();
  expect([stored(file), clockOffsetsOf(file)]).toEqual([{ segments: ['10,20'], wal: [30] }, [[20, 20000]]]);
});

test('C24, H13: rows that it leaves at the start go, and are counted', async ({ scratch }) => {
  const { file, source } = await writingWith(scratch, ENCODES.anchored);
  await source.append(anchoredAt(3n, 1, 2, 3, 4, 5));
  expect((await source.seal()).skipped).toEqual([{ stream: 's', rows: 2, first: 1n, last: 2n }]);
  expect(stored(file)).toEqual({ segments: ['3,4,5'], wal: [] });
});

test('rows that it says it cannot read hold the seal back', async ({ scratch }) => {
  const members = 'encode: ({ skipRow }, rows) => (skipRow(rows[1], "it is smudged"), segmentOf(rows))';
  const { file, source } = await writingWith(scratch, members);
  await source.append(at('s', 1, 2, 3));
  await expectFailure(source.seal(), 'encoder', /1 row cannot be read: it is smudged/);
  expect(stored(file).wal).toEqual([1, 2, 3]);
});

test('C25: another version of the encoder is refused everywhere', async ({ scratch }) => {
  const { file, writer, source } = await writingWith(scratch, ENCODES.all, 'v1');
  await source.append(at('s', 1));
  await writer.close();
  const encoder = encoderModule(scratch, ENCODES.all, 'v2');
  const options = { encoders: [encoder] };
  for (const attempt of [
    () => cambium.openReader(file, options),
    () => cambium.openEditor(file, options),
    () => cambium.seal({ file }, options),
    () => cambium.exportArchives({ files: [file], output: scratch.path('out') }, options),
    () => cambium.combine({ files: [file], output: scratch.path('copy') }, options),
    async () => (await reopening(file, { encoder })).resumeSource(1),
  ]) {
    await expectFailure(attempt(), 'encoder-mismatch', /written for the encoder "v1", not for "v2"/);
  }
});

test.for([
  ['v1', null],
  [null, 'v2'],
])('C25: a version on one side alone passes, and writes no key: %s, %s', async ([wrote, reads], { scratch }) => {
  const { file, writer, source } = await writingWith(scratch, ENCODES.all, wrote);
  await source.append(at('s', 1));
  await writer.close();
  const encoder = encoderModule(scratch, ENCODES.all, reads);
  expect(await texts((await reading(file, encoder)).segments(1, 's'))).toEqual(['1']);
  await (await reopening(file, { encoder })).resumeSource(1);
  expect(column(file, "SELECT metadata ->> 'encoder' FROM sources")).toEqual([wrote]);
});

test('C26: an encoder is told whose rows it has', async ({ scratch }) => {
  const members = 'encode: ({ sourceId, uuid }, rows) => ({ ...segmentOf(rows), bytes: Buffer.from(sourceId + uuid) })';
  const { file, encoder, writer, source } = await writingWith(scratch, members);
  const sources = [source, await writer.addSource()];
  for (const each of sources) {
    await each.append(at('s', 1));
    await each.seal();
    await each.append(at('s', 2));
  }
  await writer.close();
  const reader = await reading(file, encoder);
  for (const { id, uuid } of sources) expect(await texts(reader.segments(id, 's'))).toEqual([id + uuid, id + uuid]);
  await reader.close();
  await cambium.seal({ file }, { encoders: [encoder] });
  for (const { id, uuid } of sources) expect(stored(file, 's', id).segments).toEqual([id + uuid, id + uuid]);
});

test.for([
  [2, ['1,2', '3,4', '5,6', '7']],
  [7, ['1,2,3,4,5,6,7']],
  [undefined, ['1,2,3,4,5,6,7']],
])('C39: a seal capped at %s', async ([maxRows, segments], { scratch }) => {
  const { file, source } = await writing(scratch);
  await source.append(at('s', 1, 2, 3, 4, 5, 6, 7));
  expect(await source.seal({ maxRows })).toMatchObject({ segments: segments.length, rows: 7 });
  expect([stored(file), clockOffsetsOf(file)]).toEqual([{ segments, wal: [] }, [[7, 7000]]]);
  expect(column(file, 'SELECT seq FROM segments').map(Number)).toEqual([...segments.keys()]);
});

test.for([
  ['remembering', { segments: ['1,2', '3,4', '5,6', '7'], wal: [] }],
  ['anchored', { segments: ['1,2,3,4,5,6,7'], wal: [] }],
  ['allButLast', { segments: ['1,2,3,4,5,6'], wal: [7] }],
])('C40: a cap never costs a row, with an encoder that is %s', async ([kind, expected], { scratch }) => {
  const { file, source } = await writingWith(scratch, ENCODES[kind]);
  await source.append(anchoredAt(1n, 1, 2, 3, 4, 5, 6, 7));
  await source.seal({ maxRows: 2 });
  expect(stored(file)).toEqual(expected);
});
