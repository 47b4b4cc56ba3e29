import { pathToFileURL } from 'node:url';
import { AxeBuilder } from '@axe-core/playwright';
import { edit, report, sample } from '../../dist/index.js';
import { counter, metricSegment, recordingOf, standaloneRecording } from '../support/rezolus.ts';
import { expect, test } from './app.ts';

test.use({ settings: {} });

const HOSTILE = '</script><img src=x onerror="document.title=1">&amp;';

const runOf = (scratch, name, rate) =>
  recordingOf(
    scratch,
    [
      metricSegment(
        1,
        [
          ['lock', rate],
          [HOSTILE, rate],
          ['read', 5],
        ].map(([op, own]) =>
          counter(
            'calls',
            { op },
            Array.from({ length: 60 }, (_, row) => BigInt(row * own)),
          ),
        ),
      ),
    ],
    name,
  );

/** Opens a report in a browser window that has nothing of the app. */
async function openReport(app, file) {
  const opened = app.waitForEvent('window');
  await app.evaluate(
    ({ BrowserWindow }) =>
      void new BrowserWindow({ width: 1200, height: 800, webPreferences: { partition: 'report' } }).loadURL(
        'about:blank',
      ),
  );
  const page = await opened;
  const problems = [];
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || problems.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, problems };
}

test('a range is compared with the time before, and leads to the cgroup behind it', async ({ scratch, start }) => {
  await sample({ output: scratch.path('sample.dendro') });
  const { app, page, menu } = await start(scratch.path('sample.dendro'));
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(960, 600));
  await page.getByRole('button', { name: /^Slow responses/ }).click();
  await page.getByRole('button', { name: 'What changed here?' }).click();
  await expect(page.getByRole('heading', { name: /^\d+ of \d+ measures changed/ })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Baseline: The time before' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Against: 5 min from 16:38:00' })).toBeVisible();
  await page.getByLabel('Filter metrics').fill('nothing');
  await expect(page.getByText('No measure matches.')).toBeVisible();
  await page.getByLabel('Filter metrics').fill('cpu_usage state=user cache-01');
  await page.getByRole('button', { name: /^cpu_usage/ }).click();
  await expect(page.getByRole('region', { name: 'By cgroup' })).toContainText(/backup.service\s*9\d% of the change/);

  for (const theme of ['light', 'dark']) {
    await menu(`theme-${theme}`);
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${theme}: ${id} ${html}`))).toEqual([]);
  }
  await page
    .getByRole('figure', { name: /^cpu_usage/ })
    .getByRole('button', { name: 'Add to Charts' })
    .click();
  await expect(page.getByRole('figure').first().getByRole('table', { name: 'Legend' })).toContainText('cache-01');
});

test('two dropped files are compared, copied as Markdown and saved as a report', async ({ scratch, start }) => {
  const files = [await runOf(scratch, 'old.dendro', 100), await runOf(scratch, 'new.dendro', 10)];
  const { app, page, sheet, drop, clipboard, run } = await start();
  await page.getByRole('button', { name: 'Open a sample' }).waitFor();
  await drop(...files);
  await sheet.getByRole('button', { name: 'Compare them instead' }).click();
  await expect(page.getByRole('row', { name: /^calls op=lock/ }).first()).toContainText(/100 \/s\s*10 \/s\s*10× lower/);
  await page.getByRole('button', { name: '1 within the noise' }).click();
  await expect(page.getByRole('row', { name: /^calls op=read/ })).toContainText('0%');
  await page.getByRole('button', { name: 'Swap the sides' }).click();
  await expect(page.getByRole('row', { name: /^calls op=lock/ }).first()).toContainText('10× higher');
  await page.getByRole('button', { name: 'Copy as Markdown' }).click();
  await expect.poll(clipboard).toContain('| `calls op=lock` | mean rate | 10 /s | 100 /s | 10× higher |');

  await page.getByRole('button', { name: 'Save report…' }).click();
  await run('Save Report');
  const opened = await openReport(app, scratch.path('old-report.html'));
  await expect(
    opened.page.getByRole('heading', { name: '2 of 3 measures changed by more than their noise.' }),
  ).toBeVisible();
});

test("two of Rezolus's recordings are offered to compare too", async ({ scratch, start }) => {
  const { page, sheet, drop } = await start();
  await page.getByRole('button', { name: 'Open a sample' }).waitFor();
  await drop(...['a.parquet', 'b.parquet'].map((name) => scratch.write(name, standaloneRecording())));
  await sheet.getByRole('button', { name: 'Compare them instead' }).click();
  await expect(page.getByRole('tab', { name: 'Compare' })).toHaveAttribute('aria-selected', 'true');
});

test('a report shows values under the pointer, fetches nothing, and keeps text as text', async ({ scratch, start }) => {
  const file = await runOf(scratch, 'run.dendro', 100);
  await edit({
    file,
    labels: { host: HOSTILE },
    event: { time: 'start+10s', until: 'start+20s', description: HOSTILE },
  });
  const board = { name: HOSTILE, charts: [{ title: HOSTILE, expression: 'irate(calls[5s])' }] };
  await report({ file, output: scratch.path('report.html'), board, tz: 'Asia/Tokyo' });
  const { page, problems } = await openReport((await start()).app, scratch.path('report.html'));
  await expect(page.getByRole('row', { name: /09:00:11 to 09:00:21/ })).toContainText(HOSTILE);
  await page.locator('.plots').hover();
  await expect(page.locator('.time')).toHaveText(/09:00:3[01]$/);
  await expect(page.locator('.hovered')).toHaveText(['100 /s', '100 /s', '5 /s']);
  expect([await page.title(), await page.locator('img').count(), problems]).toEqual(['run.dendro', 0, []]);
});
