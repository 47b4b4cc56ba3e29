// A log is recorded in runs that each start from its first line, as after a crash.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import * as cambium from '../../dist/index.js';
import { CAMBIUM } from '../support/cli.ts';
import { expect, test } from '../support/unit.ts';
import { IS_FULL, randomFrom } from './scale.ts';

const textOf = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

const record = (file, lines) =>
  cambium.recordLines(file, Readable.from([textOf(lines)]), {
    stream: 's',
    timeKey: 't',
    timeUnit: 's',
    policy: { maxRows: 7 },
  });

/** Each row's own time, as its `_ts` and `_wall_offset` give it, and its content. */
async function storedIn(file) {
  const { rows } = await cambium.sql({ file, query: 'SELECT _ts + _wall_offset, t, n FROM s', limit: 1e6 });
  return rows.map(String).sort();
}

const expected = (lines) => lines.map(({ t, n }) => String([BigInt(t) * 1_000_000_000n, t, n])).sort();

/** Time mostly rises. Some lines are late, by little or by much, and some are the same as another. */
const logs = fc
  .array(fc.record({ late: fc.constantFrom(0, 0, 0, 1, 3, 40), step: fc.nat(1), n: fc.nat(1) }), {
    minLength: 1,
    maxLength: 60,
    size: 'max',
  })
  .map((steps) => {
    let clock = 1_790_000_000;
    return steps.map(({ late, step, n }) => ({ t: (clock += step) - late, n }));
  });

test('every line is stored once, however late it is and wherever earlier runs stopped', async ({ scratch }) => {
  const file = scratch.path('a');
  await fc.assert(
    fc.asyncProperty(logs, fc.array(fc.nat(60), { maxLength: 2 }), async (lines, stops) => {
      rmSync(file, { force: true });
      for (const stop of stops) await record(file, lines.slice(0, stop + 1));
      const { rows, repeats, badLines } = await record(file, lines);
      expect([rows + repeats, badLines, await storedIn(file)]).toEqual([lines.length, 0, expected(lines)]);
    }),
    { seed: 7, numRuns: IS_FULL ? 300 : 12 },
  );
});

test('a recorder that is killed, and then given its input again, stores every line once', async ({ scratch }) => {
  const random = randomFrom('kill');
  const lines = Array.from({ length: 3000 }, (_, n) => ({ t: 1_790_000_000 + (n >> 1) - (n % 97 === 0 ? 500 : 0), n }));
  for (let round = 0; round < (IS_FULL ? 20 : 2); round++) {
    const file = scratch.path(`a${round}`);
    const flags = ['--stream', 's', '--time', 't', '--seal-rows', '200', '--ack'];
    const child = spawn(CAMBIUM[0], [CAMBIUM[1], 'record', file, ...flags]);
    child.stdin.on('error', () => undefined).write(textOf(lines.slice(0, Math.ceil(random() * lines.length))));
    await once(child.stdout, 'data');
    child.kill('SIGKILL');
    await once(child, 'close');
    expect((await record(file, lines)).repeats).toBeGreaterThan(0);
    expect(await storedIn(file)).toEqual(expected(lines));
  }
});
