// Times the real window.

import { mkdirSync, readFileSync } from 'node:fs';
import { launch } from '../window/app.ts';
import { copyWorkload } from './workloads.ts';

function openOnTimeline(scratch) {
  mkdirSync(scratch.path('home'));
  scratch.write('home/settings.json', JSON.stringify({ firstTab: 'timeline' }));
}

export async function measureOpening(scratch) {
  const file = copyWorkload(scratch, 'many');
  openOnTimeline(scratch);
  const started = performance.now();
  const { app, page, answerDialogs } = await launch(scratch.path('home'));
  const open = page.getByRole('button', { name: 'Open archive…' });
  await open.waitFor();
  const welcomed = performance.now();
  await answerDialogs(file);

  const chosen = performance.now();
  await open.click();
  await page.waitForFunction(() => globalThis.document.querySelector('canvas')?.width > 100);
  const drawn = performance.now();
  await app.close();
  return [(welcomed - started) / 1000, (drawn - chosen) / 1000];
}

const FIRST_CELL = '[role=gridcell]:not(:empty)';
const CHARTS_DRAWN = '[aria-label=Charts][aria-busy=false] figure canvas';

/** Milliseconds from a click on a control to the frame after each of some elements exists. */
const timeUntil = (control, ...selectors) =>
  control.evaluate((element, selectors) => {
    const { document, requestAnimationFrame } = globalThis;
    const started = performance.now();
    element.click();
    const timeOf = async (selector) => {
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(selector));
      await new Promise(requestAnimationFrame);
      return performance.now() - started;
    };
    return Promise.all(selectors.map(timeOf));
  }, selectors);

/** Returns a function that gives the longest task since, on the page and on the main process's thread. */
async function watchTasks({ app, page }) {
  await page.evaluate(() => {
    globalThis.longest = 0;
    new PerformanceObserver((tasks) => {
      globalThis.longest = Math.max(globalThis.longest, ...tasks.getEntries().map(({ duration }) => duration));
    }).observe({ type: 'longtask' });
  });
  await app.evaluate(() => {
    globalThis.delays = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 5 });
    globalThis.delays.enable();
  });
  return async () => [
    await page.evaluate(() => globalThis.longest),
    await app.evaluate(() => globalThis.delays.max / 1e6),
  ];
}

/** Returns a function that gives the peak of all the app's processes together, with shared pages counted once. */
function watchMemory(app) {
  const kilobytesOf = (pid) => Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
  let peak = 0;
  const timer = setInterval(async () => {
    const processes = await app.evaluate(({ app }) => app.getAppMetrics()).catch(() => []);
    peak = Math.max(
      peak,
      processes.reduce((total, { pid }) => total + kilobytesOf(pid), 0),
    );
  }, 500);
  return () => (clearInterval(timer), (peak * 1024) / 1e6);
}

async function wheel(page, target, steps, across, down) {
  await target.hover();
  for (let step = 0; step < steps; step++) {
    await page.mouse.wheel(across, down);
    await page.waitForTimeout(30);
  }
}

/** From choosing a file to its drawn overview; the slowest of some zooms; and the peak of memory. */
export async function measureOverview(scratch, file) {
  const { app, page, answerDialogs } = await launch(scratch.path('home'));
  const memory = watchMemory(app);
  await answerDialogs(file);
  // As long as it takes a person to choose a file.
  await page.waitForTimeout(1500);
  const [opening] = await timeUntil(page.getByRole('button', { name: 'Open archive…' }), CHARTS_DRAWN);
  const zooms = [];
  for (const name of ['Zoom in', 'Zoom in', 'Zoom in', 'Zoom out', 'Fit']) {
    await page.waitForTimeout(700);
    zooms.push(...(await timeUntil(page.getByRole('button', { name, exact: true }), CHARTS_DRAWN)));
  }
  const figures = [opening, Math.max(...zooms), memory()];
  await app.close();
  return figures;
}

/** Opens the first rows, then scrolls and zooms, alone and during an export. */
export async function measureLooking(scratch, name) {
  openOnTimeline(scratch);
  const window = await launch(scratch.path('home'), copyWorkload(scratch, name));
  const { app, page, sheet } = window;
  const memory = watchMemory(app);
  const [lanes, grid] = [page.getByRole('treegrid'), page.getByRole('grid')];
  const tab = (label) => page.getByRole('tab', { name: label });
  await lanes.waitFor();
  // As long as it takes a person to find the tab.
  await page.waitForTimeout(1500);

  const [rows] = await timeUntil(tab('Rows'), FIRST_CELL);
  await page.getByRole('button', { name: 'All', exact: true }).click();
  await page.waitForTimeout(1000);
  const tasks = await watchTasks(window);
  const lookAround = async () => {
    await tab('Rows').click();
    await wheel(page, grid, 40, 0, 400);
    await wheel(page, grid, 20, 400, 0);
    await grid.press('Control+End');
    await grid.press('Control+Home');
    await tab('Timeline').click();
    for (const key of 'wwwwwddaassssf') await lanes.press(key, { delay: 50 });
    await wheel(page, lanes, 10, 0, 100);
  };
  await lookAround();
  await window.menu('export');
  await sheet.getByRole('button', { name: /^Export \d/ }).click({ timeout: 120_000 });
  await sheet.getByRole('button', { name: 'Hide' }).click();
  await lookAround();
  await window.inspector.getByRole('heading', { name: /receipt$/ }).waitFor({ timeout: 600_000 });

  const figures = [rows, ...(await tasks()), memory()];
  await app.close();
  return figures;
}
