import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import * as fc from 'fast-check';
import { CAMBIUM } from '../support/cli.ts';
import { expect, test } from '../support/unit.ts';
import { writing } from '../support/writing.ts';

const STREAMS = ['a', 'b', 'c', 'd', 'e'];
const KILLS = await fc.sample(fc.tuple(fc.nat(2), fc.nat(500)), { seed: 10, numRuns: 9 });

test('three workers that are killed at random see every row between them, each stream in order', async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const state = { written: 0, isWriting: true };
  const append = () =>
    source.append(STREAMS.map((stream) => ({ stream, ts: BigInt(state.written), data: { n: state.written } })));
  await append();
  const written = (async () => {
    while (state.isWriting) {
      if (++state.written % 37 === 0) await source.seal();
      await Promise.all([append(), pause(10)]);
    }
  })();

  const runs = [];
  function startWorker(...flags) {
    const child = spawn(CAMBIUM[0], [CAMBIUM[1], 'follow', file, '--as', 'team', ...flags], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const lines = [];
    runs.push(lines);
    createInterface({ input: child.stdout }).on('line', (line) => line.endsWith('}}') && lines.push(JSON.parse(line)));
    return { child, closed: once(child, 'close'), isWorking: once(child.stdout, 'data') };
  }
  const kill = ({ child, closed }) => child.kill('SIGKILL') && closed;
  const workers = [startWorker(), startWorker(), startWorker()];
  for (const [victim, milliseconds] of KILLS) {
    await workers[victim].isWorking;
    await pause(milliseconds);
    await kill(workers[victim]);
    workers[victim] = startWorker();
  }
  state.isWriting = false;
  await written;
  await Promise.all(workers.map(kill));
  expect(await startWorker('--until-end').closed).toEqual([0, null]);

  for (const stream of STREAMS) {
    const seen = runs.map((lines) => lines.filter((line) => line.stream === stream).map(({ row }) => row.n));
    expect(new Set(seen.flat()).size).toBe(state.written + 1);
    for (const numbers of seen) expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
  }
});
