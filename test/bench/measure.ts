import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runProgram } from '../support/cli.ts';
import { Scratch } from '../support/files.ts';

const RUNS = 3;

/** `measure` gets a fresh folder and the run's number, and returns a list of figures. */
export async function medians(measure) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const scratch = new Scratch();
    runs.push(await measure(scratch, run));
    scratch.remove();
  }
  return runs[0].map((_, figure) => runs.map((run) => run[figure]).sort((a, b) => a - b)[RUNS >> 1]);
}

/** The whole process, in seconds. Earlier writes are on the disk first, so that it does not pay for them. */
export function timed(scratch, command) {
  runProgram(['sync']);
  const started = performance.now();
  const { status, stdout, stderr } = runProgram(command, { cwd: scratch.folder });
  if (status !== 0) throw new Error(`${command.join(' ')}: ${stdout}${stderr}`);
  return { seconds: (performance.now() - started) / 1000, stdout, stderr };
}

/** Seconds, peak megabytes, and what it printed. */
export function measureNode(scratch, ...args) {
  const probe = pathToFileURL(join(import.meta.dirname, 'peak-memory.js')).href;
  const { seconds, stdout, stderr } = timed(scratch, [process.execPath, '--import', probe, ...args]);
  return [seconds, (Number(/peak (\d+)/.exec(stderr)[1]) * 1024) / 1e6, stdout];
}

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHeading(...titles) {
  printRow(...titles);
  printRow(...titles.map(() => '---'));
}
