// Types that other writers store, and that the decoder alone would spoil.

import { readFileSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { archiveOf } from '../support/segments.ts';
import { expect, test } from '../support/unit.ts';
import { python } from './oracles.ts';

test.for([
  ['string_view', 'a rather longer string than twelve'],
  ['int96', '9999-12-31T01:02:03.456789'],
  ['date64', '2020-01-02'],
  ['interval', { json: '{"months":14,"days":3,"milliseconds":4000}' }],
])('%s is kept by reading, export, compaction and a cut', async ([type, cell], { scratch }) => {
  const paths = [0, 1].map((part) => scratch.path(`${part}.parquet`));
  const expected = python('odd_types.py', 'write', type, ...paths);
  const segments = paths.map((path, part) => {
    return { first: BigInt(2 * part), last: BigInt(2 * part + 1), rows: 2, bytes: readFileSync(path) };
  });
  const file = await archiveOf(scratch, { s: segments });
  async function expectKept(archive, rows) {
    expect((await cambium.rows({ file: archive, stream: 's' })).rows.map((row) => row[1])).toEqual(
      Array(rows).fill(cell),
    );
    const { files } = await cambium.exportArchives({ files: [archive], output: scratch.path('out'), force: true });
    expect(python('odd_types.py', 'read', scratch.path('out', files[0].path))).toEqual(expected);
  }
  await expectKept(file, 4);
  expect((await cambium.compact({ files: [file], full: true })).after).toBe(1);
  await expectKept(file, 4);
  await cambium.trim({ file, output: scratch.path('part'), from: 1n });
  await expectKept(scratch.path('part'), 3);
});
