// The main job in the real window, judged by the oracles.

import { seal } from '../../dist/index.js';
import { fieldTime } from '../../src-main/common/time-format.ts';
import { column, execute } from '../support/sql.ts';
import { expect, test } from '../window/app.ts';
import { dendro, digests, generate, python, RELEASES, rezolus, REZOLUS_ARCHIVES, series } from './oracles.ts';

/** Seals, removes what is before `from`, combines with `other` and exports under stored names, calling `look` on the way. */
async function mainJob({ app, page, sheet, menu, run, answerDialogs }, { from, other, hasTail, isRezolus, look }) {
  if (hasTail) {
    await menu('seal');
    await run(/^Seal [\d,]+ rows/);
  }
  look('sealed');

  await menu('evict');
  await sheet.getByLabel('Delete for good').check();
  await sheet.getByRole('radio', { name: 'Since' }).check();
  await sheet.getByLabel('Keep since').fill(fieldTime(from));
  await expect(sheet).toContainText(`--before ${fieldTime(from).replace(' ', 'T')}`);
  if (await sheet.getByText('Nothing is old enough').isVisible()) await page.keyboard.press('Escape');
  else await run(/^Delete/);
  look('evicted');

  await menu('combine');
  await answerDialogs(other);
  await sheet.getByRole('button', { name: 'Add recordings…' }).click();
  const opened = app.waitForEvent('window');
  await run('Combine');
  const combined = await opened;
  await combined.getByRole('button', { name: 'Export…' }).click();
  if (isRezolus) await combined.getByLabel('Name columns by metric and labels').uncheck();
  await combined.getByRole('button', { name: /^Export \d+ files?/ }).click();
  await expect(combined.getByRole('heading', { name: 'Export receipt' })).toBeVisible();
}

async function expectExactExport(scratch) {
  const combined = scratch.path('combined.dendro');
  dendro('verify', combined);
  const sealed = scratch.copy(combined, 'sealed');
  // The oracle takes its encoder from the first source, and a converted archive names none.
  execute(sealed, `UPDATE sources SET metadata = json_insert(metadata, '$.encoder', 'metriken-archive/1')`);
  // Upstream's seal would discard the values that change their kind.
  if (column(sealed, "SELECT 1 FROM wal WHERE stream = 'edge'").length > 0)
    await seal({ file: sealed, streams: ['edge'] });
  dendro('seal', sealed);
  const { rows, problems } = python('check_export.py', scratch.path('combined-parquet'), sealed, 0, 2n ** 63n - 1n);
  expect(problems).toEqual([]);
  expect(rows).toBeGreaterThan(0);
}

const middleOf = (file) => column(file, 'SELECT min(first_ts) / 2 + max(last_ts) / 2 + 1000000000 FROM segments')[0];

for (const [name, original] of REZOLUS_ARCHIVES) {
  test(`the main job on ${name}`, async ({ scratch, start }) => {
    const [file, other] = [scratch.copy(original), scratch.path('other')];
    const hasTail = column(file, 'SELECT count(*) FROM wal')[0] > 0n;
    const from = middleOf(file);
    rezolus('synth', other);
    const unnumbered = (sources) => JSON.stringify(sources, (key, value) => (key === '__run__' ? undefined : value));
    const [whole, kept] = [series(file), series(file, { from })];
    const look = (stage) =>
      stage === 'sealed'
        ? expect(series(file)).toEqual(whole)
        : expect(unnumbered(series(file, { from }))).toEqual(unnumbered(kept));

    await mainJob(await start(file), { from, other, hasTail, isRezolus: true, look });
    expect(series(scratch.path('combined.dendro'))).toEqual([...series(file), ...series(other)]);
    await expectExactExport(scratch);
  });
}

for (const [name, release] of RELEASES) {
  test(`the main job on an archive of ${name}`, async ({ scratch, start }) => {
    const [file, other] = [
      generate(scratch.path('a'), release, '--leave-tail'),
      generate(scratch.path('b'), release, '--leave-tail'),
    ];
    const from = middleOf(file);
    const [whole, theirs] = [digests(file, ...release), scratch.copy(file, 'theirs')];
    dendro('evict', theirs, '--before', from);
    const streamsOf = (archive) => digests(archive, ...release).map(({ streams }) => streams);
    const look = (stage) =>
      stage === 'sealed'
        ? expect(digests(file, ...release)).toEqual(whole)
        : expect(streamsOf(file)).toEqual(streamsOf(theirs));

    await mainJob(await start(file), { from, other, hasTail: true, look });
    expect(digests(scratch.path('combined.dendro'), ...release)).toEqual(
      [file, other].flatMap((each) => digests(each, ...release)),
    );
    await expectExactExport(scratch);
  });
}
