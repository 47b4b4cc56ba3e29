import { readFileSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { combine, edit, info, sample } from '../../dist/index.js';
import { startRecorder } from '../support/recorder.ts';
import { counter, metricSegment, recordingOf } from '../support/rezolus.ts';
import { clearEditor, expect, test } from './app.ts';

test.use({ settings: {} });

const chartOf = (page, name) => page.getByRole('figure', { name, exact: true });
/** Each line's name, value at the cursor, mean and peak. */
const legendOf = (chart) => () =>
  chart
    .locator('[aria-label=Legend] tbody tr')
    .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map(({ innerText }) => innerText.trim()).join('|')));

async function startSample(scratch, start) {
  await sample({ output: scratch.path('sample.dendro') });
  return start(scratch.path('sample.dendro'));
}

test('the overview leads from a peak to the service that made it, and an event marks the range', async ({
  scratch,
  start,
}) => {
  const { page, sheet, run, chooseFromMenu } = await startSample(scratch, start);
  const cpu = chartOf(page, 'CPU');
  await expect.poll(legendOf(cpu)).toContain('cache-01 user|–|1.16|3.98');

  await page.getByLabel('Filter metrics').fill('cgroup');
  await page.keyboard.press('Enter');
  const cgroups = chartOf(page, 'cgroup_cpu_usage');
  await cgroups
    .getByRole('row', { name: /^cache-01/ })
    .getByRole('button')
    .click();
  await expect(page.getByText(/^Cursor at 16:(3[89]|4[0-2])/)).toBeVisible();
  await cgroups.getByRole('button', { name: 'Which series made this?' }).click();
  await expect(cgroups.getByRole('table', { name: 'Series that made this' })).toContainText('backup.service');
  // The other charts share the cursor.
  expect((await legendOf(cpu)()).filter((line) => line.includes('–'))).toEqual([]);

  await chooseFromMenu('By name');
  await cgroups.getByRole('button', { name: 'Split' }).click();
  await expect.poll(legendOf(cgroups)).toContainEqual(expect.stringMatching(/^cache-01 backup.service\|/));
  await cgroups.getByRole('button', { name: 'and 4 more' }).click();
  await expect.poll(legendOf(cgroups)).toHaveLength(12);

  await page.getByRole('button', { name: /^Slow responses/ }).click();
  await page.getByRole('button', { name: 'Add event…' }).click();
  await sheet.getByLabel('Description').fill('Backup');
  await run('Add Event');
  const { sources } = await info({ file: scratch.path('sample.dendro') });
  expect(sources[0].events.find(({ description }) => description === 'Backup').duration).toBe(300_000_000_000n);
});

test('a view is edited by keyboard, saved, shared, and used on another archive', async ({ scratch, start }) => {
  const rising = (name, rate) =>
    recordingOf(
      scratch,
      [
        metricSegment(
          1,
          ['read', 'write'].map((op) => counter('requests', { op }, [0n, rate, 3n * rate])),
        ),
      ],
      name,
    );
  const { app, page, sheet, menu, answerDialogs } = await start(await rising('a.dendro', 10n));
  const chart = chartOf(page, 'requests');
  await chart.getByTitle('Edit the expression').press('Enter');
  const editor = chart.getByRole('textbox', { name: 'Expression' });
  await clearEditor(editor);
  await editor.pressSequentially('irate(req');
  await page.getByRole('option', { name: /^requests/ }).click();
  await editor.pressSequentially('{op="w');
  await page.getByRole('option', { name: 'write' }).click();
  await editor.pressSequentially('"}[5s]');
  await editor.press('Enter');
  await expect(chart.getByRole('alert')).toContainText('ends too soon');
  await page.keyboard.press('Enter');
  await editor.pressSequentially(')');
  await editor.press('Enter');
  await expect.poll(legendOf(chart)).toEqual(['write|–|15 /s|20 /s']);

  const cursor = chart.getByRole('slider');
  await cursor.press('ArrowRight');
  await expect(cursor).toHaveAttribute('aria-valuetext', '1 Jan 1970 00:00:02, write 10 /s');
  await cursor.press('Shift+ArrowRight');
  await expect(page.getByLabel('Range end')).toHaveValue('1970-01-01 00:00:03');

  await menu('saveBoard');
  await sheet.getByLabel('Name').fill('Writes');
  await page.keyboard.press('Enter');
  await answerDialogs(scratch.path('shared.json'));
  await menu('exportBoard');
  const charts = [{ title: 'requests', expression: 'irate(requests{op="write"}[5s])' }];
  await expect(() =>
    expect(JSON.parse(readFileSync(scratch.path('shared.json'), 'utf8'))).toEqual({ name: 'Writes', charts }),
  ).toPass();
  await app.close();

  const other = await start(await rising('b.dendro', 100n));
  await other.page.getByRole('button', { name: 'Writes' }).click();
  await expect.poll(legendOf(chartOf(other.page, 'requests'))).toEqual(['write|–|150 /s|200 /s']);
  await other.answerDialogs(scratch.write('bad.json', '{"name": "Bad", "charts": [{"title": "x"}]}'));
  await other.menu('importBoard');
  await expect(other.page.getByText(/bad.json is not a saved view. charts.0.expression/)).toBeVisible();
  await other.answerDialogs(
    scratch.write(
      'theirs.json',
      JSON.stringify({ name: 'Writes', charts: [{ title: 'Reads', expression: 'requests{op="read"}' }] }),
    ),
  );
  await other.menu('importBoard');
  await expect(other.page.getByRole('button', { name: 'Writes 2' })).toHaveAttribute('aria-current', 'true');
  await expect.poll(legendOf(chartOf(other.page, 'Reads'))).toEqual(['read|–|133|300']);
});

test('the keyboard finds the highest peak, reads a heat map, and keeps its place', async ({ scratch, start }) => {
  const { page, chooseFromMenu } = await startSample(scratch, start);
  const cpu = chartOf(page, 'CPU');
  await cpu.getByRole('table').waitFor();
  await cpu.getByRole('slider').press('p');
  await expect(cpu.getByRole('slider')).toHaveAttribute('aria-valuetext', /cache-01 user 3.98$/);
  await cpu.getByRole('button', { name: 'Heat map' }).press('Enter');
  await expect(cpu.getByRole('paragraph').filter({ hasText: 'cache-01 user' })).toContainText('3.98 cores');

  const more = cpu.getByRole('button', { name: /^More/ });
  await chooseFromMenu('Move Down');
  await more.press('Enter');
  await expect(page.getByRole('figure').nth(1)).toHaveAccessibleName('CPU');
  await expect(more).toBeFocused();
  await chooseFromMenu('Remove');
  await more.press('Enter');
  await expect(chartOf(page, 'Context switches').locator(':focus')).toHaveCount(1);
});

test('a second run is laid over the first by metric and labels, and leaves nothing behind', async ({
  scratch,
  start,
}) => {
  const runs = [
    ['A', 1, ['web', 'db']],
    ['B', 1001, ['db', 'other', 'web']],
  ];
  for (const [run, first, names] of runs) {
    const totals = (name) => [0n, 1n, 2n].map((step) => step * BigInt(name.length) * (run === 'A' ? 1n : 10n));
    const columns = names.map((name, id) => counter('usage', { name, id: String(id) }, totals(name)));
    await edit({ file: await recordingOf(scratch, [metricSegment(first, columns)], run), labels: { run } });
  }
  await combine({ files: [scratch.path('A'), scratch.path('B')], output: scratch.path('both') });
  const { page, menu, answerDialogs, chooseFromMenu } = await start(scratch.path('both'));
  await menu('showRows');
  await page.getByRole('button', { name: 'Clear', exact: true }).click();
  await page.getByLabel('Search columns').fill('name=web');
  await page.getByRole('button', { name: 'All', exact: true }).click();
  await page.getByRole('button', { name: 'Chart', exact: true }).click();

  const chart = chartOf(page, 'usage').first();
  await expect.poll(legendOf(chart)).toHaveLength(2);
  // Until the chart has been read again, B's peak is at a time that the view has left.
  await page.getByRole('radio', { name: 'Start' }).evaluate(
    (radio, slider) => {
      radio.click();
      slider.dispatchEvent(new KeyboardEvent('keydown', { key: 'p', bubbles: true }));
    },
    await chart.getByRole('slider').elementHandle(),
  );
  await expect(async () => {
    await chart.getByRole('slider').press('p');
    expect(await legendOf(chart)()).toEqual(['A web|3 /s|3 /s|3 /s', 'B web|30 /s|30 /s|30 /s']);
  }).toPass({ timeout: 20_000 });
  await answerDialogs(scratch.path('chart.png'));
  await chooseFromMenu('Save as a Picture…');
  await chart.getByRole('button', { name: /^More/ }).click();
  await expect(() => expect(readFileSync(scratch.path('chart.png')).toString('latin1', 1, 4)).toBe('PNG')).toPass();

  await page.getByRole('checkbox', { name: 'B' }).uncheck();
  await expect.poll(legendOf(chart)).toEqual(['web|3 /s|3 /s|3 /s']);
});

test('the charts of a live archive follow it', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v5');
  const recorder = await startRecorder(file);
  const { page } = await start(file);
  await page.getByRole('figure').first().getByRole('table').waitFor();
  const before = await page.getByRole('table', { name: 'Legend' }).allInnerTexts();
  await recorder.append(500);
  await expect
    .poll(() => page.getByRole('table', { name: 'Legend' }).allInnerTexts(), { timeout: 20_000 })
    .not.toEqual(before);
  await recorder.finish();
});

test('the palette finds a metric first, and the board is accessible in both themes at 960 by 600', async ({
  scratch,
  start,
}) => {
  const { app, page, sheet, menu } = await startSample(scratch, start);
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(960, 600));
  await menu('palette');
  await sheet.getByRole('combobox').fill('cpu_usage');
  await expect(sheet.getByRole('option').first()).toHaveText(/^cpu_usage\s*Metric/);
  await page.keyboard.press('Enter');
  await chartOf(page, 'cpu_usage').getByRole('button', { name: 'Heat map' }).click();
  await chartOf(page, 'cpu_usage').locator('.plot > canvas').waitFor();
  for (const theme of ['light', 'dark']) {
    await menu(`theme-${theme}`);
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${theme}: ${id} ${html}`))).toEqual([]);
  }
  expect(await page.locator('main').evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
});
