// Times the jobs that look after many sources or archives.

import { randomUUID } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { CAMBIUM } from '../support/cli.ts';
import { Scratch } from '../support/files.ts';
import { run } from '../support/sql.ts';
import { measureNode, medians, printHeading, printRow } from './measure.ts';
import { copyWorkload } from './workloads.ts';

const COUNTS = [100, 1000];

const measureCommand = (scratch, ...args) => measureNode(scratch, CAMBIUM[1], ...args).slice(0, 2);

/** Finished archives in the folder `fleet`, each with a source of its own. */
function makeFleet(scratch, count) {
  mkdirSync(scratch.path('fleet'));
  for (let host = 0; host < count; host++) {
    const file = scratch.fixture('json-v4', `fleet/${host}.dendro`);
    const labels = JSON.stringify({ host: `host-${host}` });
    run(file, 'UPDATE sources SET uuid = ?, labels = ?, complete = 1', randomUUID(), labels);
  }
}

export async function measureGrowth() {
  const byCount = [];
  for (const count of COUNTS) {
    const inputs = new Scratch();
    makeFleet(inputs, count);
    const figures = await medians((scratch) => [
      measureCommand(scratch, 'combine', inputs.path('fleet'), '-o', 'all')[0],
      measureCommand(scratch, 'evict', 'all', '--before', 'start+60s', '--cold', 'cold')[0],
    ]);
    byCount.push(figures);
    inputs.remove();
  }
  printHeading('Seconds', '100 sources', '1,000 sources', 'Times as long');
  ['`combine`', '`evict --cold`'].forEach((name, place) => {
    const [few, many] = byCount.map((figures) => figures[place]);
    printRow(name, ...[few, many, many / few].map((figure) => figure.toFixed(1)));
  });
}

/** The first run is made once. */
export async function measureMaintenance() {
  const scratch = new Scratch();
  makeFleet(scratch, 1000);
  const maintain = () => measureCommand(scratch, 'maintain', 'fleet', '--thin-after', '1s', '--every', '1m', '--yes');
  printHeading('`maintain`, 1,000 archives', 'Seconds', 'Memory, MB');
  for (const [name, [seconds, megabytes]] of [
    ['The first run', maintain()],
    ['The second', await medians(maintain)],
  ])
    printRow(name, seconds.toFixed(1), megabytes.toFixed(0));
  scratch.remove();
}

export async function measureThinning() {
  const [seconds, megabytes, before, after] = await medians((scratch) => {
    const file = copyWorkload(scratch, 'wide');
    const { size } = statSync(file);
    return [...measureCommand(scratch, 'thin', file, '--every', '1m', '--yes'), size / 1e6, statSync(file).size / 1e6];
  });
  printHeading('`thin`', 'Seconds', 'Memory, MB', 'Before, MB', 'After, MB', 'Times smaller');
  printRow(
    '`wide`, to 1 min',
    seconds.toFixed(1),
    megabytes.toFixed(0),
    ...[before, after, before / after].map((figure) => figure.toFixed(1)),
  );
}
