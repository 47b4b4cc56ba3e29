// What a plan relied on may change before it runs. test/faults/races.test.ts has jobs that run at once.

import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import * as cambium from '../../src-main/index.ts';
import { execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const NEW_FILES = [
  ['planTrim', 'trim', (file) => ({ file })],
  ['planCopy', 'copy', (file) => ({ file })],
  ['planCombine', 'combine', (file) => ({ files: [file] })],
  ['planRecover', 'recover', (file) => ({ file })],
  ['planImport', 'importFiles', (_, table) => ({ inputs: [table] })],
];

test.for(NEW_FILES)('%s: %s replaces only the file that its plan saw', async ([plan, run, inputs], { scratch }) => {
  const output = scratch.fixture('json-v5', 'out');
  const table = scratch.write('table.csv', 'time,n\n2026-01-01T00:00:00,1\n');
  const request = { ...inputs(scratch.fixture('json-v4'), table), output, force: true };
  const { token } = await cambium[plan](request);
  execute(output, 'DELETE FROM wal');
  const before = readFileSync(output);
  await expect(cambium[run]({ ...request, expect: token })).rejects.toThrow(/changed since/);
  expect(readFileSync(output).equals(before)).toBe(true);
});

test('a consumer that starts after a retention was planned still holds its rows back', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, 'UPDATE sources SET uuid = hex(randomblob(16))');
  const request = { files: [file], before: 'end' };
  const { token } = await cambium.planEvict(request);
  await (await cambium.follow(file, { name: 'c', untilEnd: true })).close();
  await expect(cambium.evict({ ...request, expect: token })).rejects.toThrow(/changed since/);
});

test('a cutoff that follows the clock stays where the plan put it', async ({ scratch }) => {
  const [file, end] = [scratch.path('a'), Date.now()];
  const lines = Array.from({ length: 5000 }, (_, n) => `${end - 60_000 + 10 * n},${n}\n`);
  await cambium.importFiles({ inputs: [scratch.write('s.csv', `time,n\n${lines.join('')}`)], output: file });
  const request = { files: [file], before: 'now-59s' };
  const { token, cutoff, rows } = await cambium.planEvict(request);
  await pause(30);
  await expect(cambium.evict({ ...request, before: 'now-58s', expect: token })).rejects.toThrow(/changed since/);
  expect(await cambium.evict({ ...request, expect: token })).toMatchObject({ cutoff, rows });
});
