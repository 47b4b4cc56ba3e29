// Replication against upstream's, and how soon and how cheaply a follower learns of a row.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { createWriter } from 'cambium';
import { digests, oracle } from '../interop/oracles.ts';
import { CAMBIUM } from '../support/cli.ts';
import { Scratch } from '../support/files.ts';
import { medians, printHeading, printRow, timed } from './measure.ts';
import { copyWorkload } from './workloads.ts';

const IDLE_SECONDS = 30;
const SAMPLES = 60;

function catchUp(scratch, run) {
  copyWorkload(scratch, 'big');
  const probe = join(import.meta.dirname, 'peak-memory.js');
  const script = '"$0" --import "$1" "$2" publish big | "$0" --import "$1" "$2" subscribe ours';
  const ours = timed(scratch, ['sh', '-c', script, CAMBIUM[0], probe, CAMBIUM[1]]);
  const theirs = timed(scratch, [
    'sh',
    '-c',
    '"$0" publish big frames && "$0" subscribe frames theirs',
    oracle('dendro'),
  ]);
  if (run === 0) assert.deepEqual(digests(scratch.path('ours')), digests(scratch.path('theirs')));
  const megabytes = [...ours.stderr.matchAll(/peak (\d+)/g)].map(([, peak]) => (Number(peak) * 1024) / 1e6);
  return [ours.seconds, theirs.seconds, ...megabytes];
}

/** Linux counts a process's time in hundredths of a second. */
function processorSeconds({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13);
  return (Number(user) + Number(system)) / 100;
}

async function measureFollower(isReplicated) {
  const scratch = new Scratch();
  const writer = await createWriter(scratch.path('origin'));
  const source = await writer.addSource({ clockAnchor: 0n });
  await source.append([{ stream: 's', ts: 0n, data: {} }]);
  const options = { cwd: scratch.folder, env: { ...process.env, CAMBIUM_HOME: scratch.folder } };
  const start = (input, ...args) =>
    spawn(CAMBIUM[0], [CAMBIUM[1], ...args], { ...options, stdio: [input, 'pipe', 'inherit'] });
  const processes = isReplicated ? [start('ignore', 'publish', 'origin', '--follow')] : [];
  if (isReplicated) processes.push(start(processes[0].stdout, 'subscribe', 'copy'));
  await pause(2000);
  processes.push(start('ignore', 'follow', isReplicated ? 'copy' : 'origin', '--as', 'bench'));
  const lines = createInterface({ input: processes.at(-1).stdout });
  await once(lines, 'line');

  const delays = [];
  for (let n = 1; n <= SAMPLES; n++) {
    await pause(100 + ((n * 37) % 200));
    const started = performance.now();
    await Promise.all([once(lines, 'line'), source.append([{ stream: 's', ts: BigInt(n), data: { n } }])]);
    delays.push(performance.now() - started);
  }
  await pause(5000);
  const before = processes.map(processorSeconds);
  await pause(IDLE_SECONDS * 1000);
  const idle = processes.map((each, index) => ((processorSeconds(each) - before[index]) / IDLE_SECONDS) * 100);
  for (const each of processes.reverse()) await (each.kill() && once(each, 'exit'));
  await writer.close();
  scratch.remove();
  delays.sort((a, b) => a - b);
  return [delays[SAMPLES >> 1].toFixed(0), delays.at(-1).toFixed(0), idle.map((share) => share.toFixed(1)).join(', ')];
}

export async function measureFollowing() {
  printHeading('Catching up on `big`, seconds', 'dendro', 'Publisher, MB', 'Subscriber, MB');
  printRow(...(await medians(catchUp)).map((figure, index) => figure.toFixed(index < 2 ? 1 : 0)));
  console.log();
  printHeading('From an append to', 'Median, ms', 'Longest, ms', 'Idle, % of a core');
  printRow('`follow`', ...(await measureFollower(false)));
  printRow('`publish`, `subscribe`, then `follow`', ...(await measureFollower(true)));
}
