import * as cambium from '../../src-main/index.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { built, editing, stored } from '../support/writing.ts';

const sourceOf = async (file) => (await cambium.info({ file })).sources[0];
const example = (scratch) => built(scratch, { s: [[-20, -11], [0, 9], 9, 10, 12] });

test.for([
  [[[0], [1]], true],
  [[[0], [2]], true],
  [
    [
      [0, 1],
      [1, 2],
    ],
    false,
  ],
])('segments %j are sound: %s', async ([segments, sound], { scratch }) => {
  expect((await cambium.verify({ file: await built(scratch, { s: segments }) })).sound).toBe(sound);
});

test('a stream is sealed to just past its newest segment, and not at all without one', async ({ scratch }) => {
  const file = await example(scratch);
  expect(await sourceOf(file)).toMatchObject({ frontiers: [], streams: [{ seal: 10n, liveRows: 2 }] });
  expect(await cambium.verify({ file })).toMatchObject({ sound: true, findings: [{ code: 'shadowed-rows' }] });
  expect((await sourceOf(await built(scratch, { s: [1] }, { name: 'b' }))).streams[0].seal).toBeNull();
});

test('retention records from when a stream is kept, and never lowers that', async ({ scratch }) => {
  const file = await example(scratch);
  await cambium.evict({ files: [file], before: 5n });
  expect(await sourceOf(file)).toMatchObject({
    frontiers: [{ stream: 's', since: 5n, seal: 10n, oldest: -20n }],
    streams: [{ first: 0n }],
  });
  await cambium.evict({ files: [file], before: 11n });
  expect([stored(file), (await sourceOf(file)).frontiers]).toEqual([
    { segments: [], wal: [10, 12] },
    [{ stream: 's', since: 10n, seal: 10n, oldest: -20n, newest: 9n, next: 10n }],
  ]);
});

test('a pin caps the cutoff, for an editor too, until it is ignored or removed', async ({ scratch }) => {
  const file = await built(scratch, { s: [[1], [2], [3], [4]] });
  await cambium.edit({ file, pin: { from: 2n, to: 3n, reason: 'incident' } });
  const { rows, notes } = await cambium.evict({ files: [file], before: 4n });
  expect([rows, notes[0]]).toMatchObject([1, { code: 'pinned', detail: expect.stringContaining('"incident"') }]);
  const editor = await editing(file);
  expect((await editor.evict(1, { before: 4n })).segments).toBe(0);
  await editor.close();

  expect((await cambium.evict({ files: [file], before: 3n, ignorePins: true })).rows).toBe(1);
  expect((await sourceOf(file)).pins).toEqual([{ from: 2n, to: 3n, reason: 'incident' }]);
  await cambium.edit({ file, unpin: true });
  expect((await cambium.evict({ files: [file], before: 4n })).rows).toBe(1);
  await expectFailure(cambium.edit({ file, pin: { from: 5n, to: 5n, reason: '' } }), 'usage', /range is empty/);
});
