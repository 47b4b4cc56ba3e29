// Copying chunks and joining pages must give what decoding and encoding does. pyarrow and arrow-rs read the results.

import { compact, exportArchives, info, seal, trim } from '../../src-main/index.ts';
import { emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { dendro, digests, python } from './oracles.ts';

/** Segments of 20 rows are joined, and those of 1,500 are copied. */
const CASES = [1, 2, 3, 4, 5, 6].flatMap((seed) => [20, 1500].map((rows) => ({ seed, rows })));

test.for(CASES)('random schema $seed, with $rows rows to a segment', async ({ seed, rows }, { scratch }) => {
  const file = emptyArchive(scratch);
  python('random_segments.py', 'fill', file, seed, rows);
  const exported = async (name, more) => {
    const { files, outcome } = await exportArchives({ files: [file], output: scratch.path(name), ...more });
    expect(outcome).toBe('done');
    return scratch.path(name, files[0].path);
  };
  const results = [await exported('copied'), await exported('encoded', { smallest: true })];
  await trim({ file, output: scratch.path('trimmed'), columns: ['c[123]'] });

  await compact({ files: [file], columns: 'union', full: true });
  expect((await info({ file })).sources[0].streams).toMatchObject([{ segments: 1, sealedRows: 6 * rows }]);
  dendro('export', file, scratch.path('upstream'));
  results.push(scratch.path('trimmed'), file, scratch.path('upstream', '1-s.parquet'));
  expect(python('random_segments.py', 'check', seed, rows, ...results)).toEqual([]);
});

test('jobs large enough to share with a helper thread keep every value', async ({ scratch }) => {
  const file = scratch.path('large');
  dendro('generate', file, ...'--streams 1 --rows 150000 --segment-rows 0 --commit-rows 5000 --leave-tail'.split(' '));
  const whole = digests(file);
  expect(await seal({ file })).toMatchObject({ rows: 150_000, outcome: 'done' });
  expect(digests(file)).toEqual(whole);

  expect(await compact({ files: [file], rows: 40_000, full: true })).toMatchObject({ before: 8, after: 4 });
  expect(digests(file)).toEqual(whole);
});

test.for([5, 1500])(
  'segments of %i rows that store one time column in different units stay exact',
  async (rows, { scratch }) => {
    const file = emptyArchive(scratch);
    python('time_units.py', 'fill', file, rows);
    await compact({ files: [file], full: true });
    const { files } = await exportArchives({ files: [file], output: scratch.path('out') });
    expect(python('time_units.py', 'read', scratch.path('out', files[0].path))).toEqual(
      Array.from({ length: 2 * rows }, (_, row) => 1_700_000_000 + row),
    );
  },
);
