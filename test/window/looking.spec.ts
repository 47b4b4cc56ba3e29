import { sample } from '../../dist/index.js';
import { withFullEvent } from '../support/events.ts';
import { append, execute, numbered } from '../support/sql.ts';
import { expect, test } from './app.ts';

test('the sample shows its sources, events and history, and opens again as it was left', async ({ start }) => {
  const { app, page, sheet, inspector, lane, menu, run } = await start();
  await page.getByRole('button', { name: 'Open a sample' }).click();
  await lane('cache-01').getByRole('rowheader').click();
  await expect(inspector.getByRole('region', { name: 'Labels' })).toContainText('aarch64');
  await expect(inspector.getByRole('region', { name: 'Writer sessions' })).toContainText(
    /Resumed\s*17 Apr 2026 16:18:00/,
  );
  await expect(inspector.getByRole('region', { name: 'Producer epochs' })).toContainText('boot-2');

  await page.getByRole('button', { name: /^Rate raised/ }).click();
  await expect(inspector).toContainText('1776443580000000000');
  await page.getByLabel('Filter streams').fill('CPU');
  await expect(page.getByRole('rowheader')).toHaveCount(9);

  await menu('annotate');
  await sheet.getByLabel('Note').fill('warm');
  await sheet.getByLabel('From').fill('16:05');
  await expect(sheet).toContainText('--from 2026-04-17T16:05:00Z');
  await page.keyboard.press('Escape');
  await menu('addEvent');
  await sheet.getByLabel('Description').fill('Mine');
  await sheet.getByLabel('At', { exact: true }).fill('16:05');
  await run('Add Event');
  await app.close();
  const again = await start();
  await again.menu('openSample');
  await expect(again.page.getByRole('button', { name: /^Mine/ })).toBeVisible();
});

test('segments, gaps and unsealed rows are drawn, in both themes', async ({ scratch, start }) => {
  const { page, lane, pointOn, menu } = await start(scratch.fixture('json-v5'));
  /** The colours along a short stretch of the first lane. */
  const coloursAt = async (share) =>
    page.locator('canvas').evaluate(
      (canvas, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        const { data } = canvas.getContext('2d').getImageData(x - left, y - top - 5, 12, 10);
        return Array.from(
          { length: 120 },
          (_, pixel) =>
            `#${[...data.slice(4 * pixel, 4 * pixel + 3)].map((part) => part.toString(16).padStart(2, '0')).join('')}`,
        );
      },
      await pointOn(lane('sensor/00'), share),
    );

  for (const [theme, sealed, gap, live] of [
    ['light', '#7b8aa0', '#946000', '#007a5a'],
    ['dark', '#66758b', '#e5b04b', '#3dcb9a'],
  ]) {
    await menu(`theme-${theme}`);
    await expect.poll(() => coloursAt(0.1)).toContain(sealed);
    expect(await coloursAt(0.5)).toContain(gap);
    expect(await coloursAt(0.5)).not.toContain(sealed);
    expect(await coloursAt(0.93)).toContain(live);
  }
});

test('dragging selects a range that snaps to segments; zoom and pan move the axis', async ({ scratch, start }) => {
  const before = [scratch.fixture('json-v5'), scratch.state()];
  const { page, inspector, lane, pointOn, drag } = await start(before[0]);
  // The axis runs from 1% before the first row to 4% past the last, 189 s later.
  const at = (seconds) => (0.01 + seconds / 189) / 1.05;
  await drag(await pointOn(lane('sensor/01', 0), at(30.2)), await pointOn(lane('sensor/00', 1), at(150.2)));
  await expect(inspector.getByRole('heading').first()).toHaveText('2 min of 2 streams');
  await expect(page.getByLabel('Range start')).toHaveValue('2026-09-21 14:13:50.000000001');
  await expect(inspector).toContainText(/Rows\s*60/);

  const ruler = page.getByTestId('ruler');
  const whole = await ruler.textContent();
  await page.keyboard.press('w');
  await expect(ruler).not.toHaveText(whole);
  const zoomed = await ruler.textContent();
  await page.mouse.wheel(300, 0);
  await expect(ruler).not.toHaveText(zoomed);
  await page.getByRole('button', { name: 'Fit' }).click();
  await expect(ruler).toHaveText(whole);
  await expect.poll(() => scratch.state()).toEqual(before[1]);
});

test('a click selects the lane under it, also in the frame of a scroll', async ({ scratch, start }) => {
  const file = scratch.path('sample.dendro');
  await sample({ output: file });
  const { inspector, lane } = await start(file);
  const scrolled = await lane('cpu_usage', 2)
    .getByRole('rowheader')
    .evaluate((name) => {
      name.scrollIntoView();
      const { x, y, height } = name.getBoundingClientRect();
      for (const type of ['pointerdown', 'pointerup'])
        name.dispatchEvent(new PointerEvent(type, { bubbles: true, clientX: x, clientY: y + height / 2 }));
      return name.closest('[role=treegrid]').scrollTop > height;
    });
  expect(scrolled).toBe(true);
  await expect(inspector).toContainText(/cpu_usage\s*Stream of cache-02/);
});

test('the range fields take times in either order, and say what is wrong', async ({ scratch, start }) => {
  const { page, inspector } = await start(scratch.fixture('json-v5'));
  const enter = async (field, text) => {
    await page.getByLabel(field).fill(text);
    await page.keyboard.press('Enter');
  };
  await enter('Range start', '14:16');
  await enter('Range end', '14:15');
  await expect(page.getByRole('alert')).toHaveText('A range must start before it ends.');
  await enter('Range start', '14:14');
  await expect(inspector.getByRole('heading').first()).toHaveText('1 min of 4 streams');
  await expect(page.getByLabel('Range end')).toHaveValue('2026-09-21 14:15:00');
  await enter('Range end', '09/10/2026');
  await expect(page.getByRole('alert')).toContainText('either way round');
});

test('the keyboard reaches segments, their caller indexes, gaps and tails', async ({ scratch, start }) => {
  const { page, inspector } = await start(scratch.fixture('json-v5'));
  const press = async (...keys) => {
    for (const key of keys) await page.getByRole('treegrid').press(key);
  };
  await press('ArrowDown', 'ArrowDown', 'ArrowRight');
  await expect(inspector.getByRole('region', { name: 'Caller index' })).toContainText(
    '1790000000000000001..1790000029000000001',
  );
  await press('ArrowRight', 'ArrowRight');
  await expect(inspector).toContainText('Gap of 1 min 31 s');
  await press('ArrowRight', 'ArrowRight');
  await expect(inspector.getByRole('heading').first()).toHaveText('Not yet sealed');
  await press('ArrowUp', 'ArrowLeft');
  await expect(page.getByRole('rowheader')).toHaveCount(4);
});

test('the caller store shows each entry in the formats that fit it, and follows the range', async ({
  scratch,
  start,
}) => {
  const { page, menu, clipboard } = await start(scratch.fixture('json-v4'));
  await menu('showCallerStore');
  await page.getByRole('button', { name: 'sensor/00' }).click();
  const value = page.getByRole('region', { name: 'Value' });
  await expect(value).toContainText('"slot": 0');
  await value.getByLabel('Hex').check();
  await expect(value).toContainText('7b 22 73 6c');
  await page.getByRole('listbox').press('ArrowDown');
  await expect(value.getByLabel('JSON')).toBeDisabled();
  await value.getByRole('button', { name: 'Copy' }).click();
  await expect.poll(clipboard).toContain('00 ff 00');

  await page.getByLabel('Range start').fill('start+60s');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('option')).toHaveCount(2);
});

test('rows with no encoder are shown as unreadable, and names stay text', async ({ scratch, start }) => {
  const file = scratch.fixture('foreign-encoder');
  execute(file, `UPDATE sources SET labels = '{"host":"<b>edge</b>"}'`);
  append(file, '<img src=x>', numbered(0, 1));
  const { page, lane } = await start(file);
  await expect(lane('<b>edge</b>')).toContainText('11 rows only the recorder can read');
  await expect(lane('<img src=x>')).toBeVisible();
  await expect(page.locator('img, b')).toHaveCount(0);
});

test("an event's optional keys are shown", async ({ scratch, start }) => {
  const { page, inspector } = await start(withFullEvent(scratch.fixture('json-v5')));
  await page
    .getByRole('group', { name: 'Events' })
    .getByRole('button', { name: /Failover/ })
    .click();
  await expect(inspector).toContainText(/Lasted\s*5 s.*source\s*valkey\s*node\s*web-01\s*instance\s*2\s*rack\s*r7/s);
});
