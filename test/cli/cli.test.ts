import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { cambium, piping } from '../support/command.ts';
import { IS_WINDOWS, JSON_START, ROOT } from '../support/files.ts';
import { append, column, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const json = async (scratch, ...args) => JSON.parse((await cambium(scratch, ...args, '--json')).stdout);

test('info prints 64-bit values as strings and counts as numbers', async ({ scratch }) => {
  const stream = {
    name: 'sensor/00',
    segments: 3,
    sealedRows: 90,
    liveRows: 10,
    bytes: expect.any(Number),
    first: `${JSON_START}`,
  };
  const source = {
    uuid: expect.any(String),
    labels: { host: 'db-01' },
    metadata: { encoder: 'json/1' },
    complete: false,
    streams: [stream, {}],
  };
  expect(await json(scratch, 'info', scratch.fixture('json-v4'))).toMatchObject({ schema: 4, sources: [source] });
});

test('info says when rows have no encoder, and shows the good files beside a bad one', async ({ scratch }) => {
  const { status, stdout, stderr } = await cambium(
    scratch,
    'info',
    scratch.fixture('foreign-encoder'),
    'missing.dendro',
  );
  expect(stdout).toMatch(/Only the recorder can read the 10 rows.*acme\/7/);
  expect({ status, stderr }).toEqual({ status: 3, stderr: 'cambium: missing.dendro does not exist.\n' });
});

test('text from an archive cannot steer the terminal', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, '\x1b[2Jcleared', numbered(0, 1));
  execute(file, `UPDATE sources SET labels = '{"host":"a\\u001b]0;title\\u0007"}'`);
  const printed = [
    await cambium(scratch, 'info', file),
    await cambium(scratch, 'seal', file, '--dry-run'),
    await cambium(scratch, 'info', file, '--stream', 'x'),
  ];
  for (const { stdout, stderr } of printed) expect(stdout + stderr).toContain('\\u001b[2Jcleared');
  expect(JSON.stringify(printed)).not.toMatch(/[^\\]\\u001b/);
});

test('caller shows names, and entries whose bytes survive JSON', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  expect((await cambium(scratch, 'caller', file)).stdout).toMatch(/db-01 +notes +4 /);
  expect((await cambium(scratch, 'caller', file, 'notes', '--from', 'start+70s')).stdout).toMatch(
    /json\n {2}\{\n {4}"slot": 75\n {2}\}\n$/,
  );
  expect((await json(scratch, 'caller', file, 'sensor/00')).entries[3]).toMatchObject({
    value: Buffer.of(0, 0xff, 25).toString('base64'),
  });
});

test.for([
  ['seal', 'a b.dendro', '--stream', 'sensor/*'],
  ['evict', 'a b.dendro', '--keep', '20s'],
  ['recover', 'a b.dendro', '-o', 'new'],
  ['combine', 'a b.dendro', '-o', "it's"],
  ['copy', 'a b.dendro', '-o', '$(new)'],
  ['export', 'a b.dendro', '-o', 'new', '--from', '-5', '--column', 'n'],
  ['sample', '-o', 'new'],
])('a dry run of %s changes nothing, and gives the command line that it came from', async (args, { scratch }) => {
  scratch.fixture('json-v4', 'a b.dendro');
  const before = scratch.state();
  if (!IS_WINDOWS) expect(split((await json(scratch, ...args, '--dry-run')).command)).toEqual(['cambium', ...args]);
  expect(scratch.state()).toEqual(before);
});

test('deleting rows needs --yes when there is no terminal', async ({ scratch }) => {
  const [file, synth] = [scratch.fixture('json-v4'), scratch.fixture('rezolus-synth')];
  const before = scratch.state();
  const refusal = { status: 2, stdout: '', stderr: expect.stringMatching(/deleted for good[^]*--yes/) };
  expect(await cambium(scratch, 'evict', file, '--keep', '20s')).toMatchObject(refusal);
  expect(await cambium(scratch, 'seal', synth, '--drop-unreadable')).toMatchObject(refusal);
  expect(scratch.state()).toEqual(before);
  expect((await json(scratch, 'evict', file, '--keep', '20s', '--yes')).rows).toBe(120);
});

const hasScript = runProgram(['script', '--version']).stdout?.includes('util-linux');
test.runIf(hasScript).for([
  ['n', 1, 6n],
  ['y', 0, 2n],
])('on a terminal it asks, and "%s" decides', async ([answer, code, segments], { scratch }) => {
  const file = scratch.fixture('json-v4');
  const command = [...CAMBIUM, 'evict', file, '--keep', '20s'].map((word) => `'${word}'`).join(' ');
  const terminal = spawn('script', ['-qec', command, '/dev/null']);
  terminal.stdout.on('data', (text) => text.includes('[y/N]') && terminal.stdin.write(`${answer}\n`));
  expect((await once(terminal, 'exit'))[0]).toBe(code);
  expect(column(file, 'SELECT count(*) FROM segments')).toEqual([segments]);
});

test.for([
  [2, [], /Usage: cambium/],
  [2, ['sael'], /Did you mean seal/],
  [2, ['copy', 'json-v4.dendro'], /--output/],
  [2, ['evict', 'json-v4.dendro'], /--before TIME, --keep/],
  [2, ['evict', 'json-v4.dendro', '--before', 'yesterday', '-y'], /"yesterday" is not a time/],
  [1, ['seal', 'json-v4.dendro', '--stream', 'cpu'], /No stream matches "cpu"/],
  [1, ['copy', 'json-v4.dendro', '-o', 'foreign-encoder.dendro', '--dry-run'], /already exists/],
  [3, ['seal', 'foreign-encoder.dendro'], /^$/],
])('exits %i for %j, with no stack trace', async ([status, args, message], { scratch }) => {
  for (const fixture of ['json-v4', 'foreign-encoder']) scratch.fixture(fixture);
  const result = await cambium(scratch, ...args);
  expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test.skipIf(IS_WINDOWS)('Ctrl-C cancels an export and removes its files', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', numbered(0, 300_000));
  const [program, ...args] = CAMBIUM;
  const child = spawn(program, [...args, 'export', file, '-o', scratch.path('out')]);
  // Removing the files is an event too, and a second Ctrl-C would end the process at once.
  const watcher = watch(
    scratch.folder,
    (_, name) => name.startsWith('.cambium-') && !child.killed && child.kill('SIGINT'),
  );
  expect((await once(child, 'exit'))[0]).toBe(1);
  watcher.close();
  expect(scratch.names()).toEqual(['made.dendro']);
});

test('a closed pipe ends the command quietly', async ({ scratch }) => {
  const [program, ...args] = CAMBIUM;
  const child = spawn(program, [...args, 'caller', scratch.fixture('json-v5'), 'notes']);
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: [] });
  expect(scratch.names()).toEqual(['json-v5.dendro']);
});

test.runIf(process.platform === 'linux')('without a display, npm start shows the command-line route', () => {
  const env = { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '' };
  const result = runProgram([process.execPath, join(ROOT, 'scripts/run.js'), 'start'], { env });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/no display[^]*npm run -s cambium/) });
});

test('a folder is restored as it was moved, and a follower without a name holds nothing back', async ({ scratch }) => {
  const files = ['json-v4', 'json-v5'].map((name) => scratch.fixture(name));
  const rowsIn = () => files.map((file) => column(file, 'SELECT sum(rows) FROM segments'));
  const before = rowsIn();
  expect((await cambium(scratch, 'follow', files[0], '--limit', '1')).stdout).toMatch(/"n":0/);
  const { notes, rows } = await json(
    scratch,
    'evict',
    '.',
    '--keep',
    '30s',
    '--source',
    'db-01',
    '--cold',
    'cold.dendro',
  );
  expect([rows, notes.map(({ code }) => code)]).toEqual([180, expect.arrayContaining(['same-disk'])]);
  expect(await cambium(scratch, 'restore', '.', '--cold', 'cold.dendro')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/nothing of .*json-v5/),
  });
  expect(rowsIn()).toEqual(before);
});

test('a trim from after the start says which runs were recorded after others', async ({ scratch }) => {
  const notesOf = async (file) =>
    (await json(scratch, 'trim', file, '-o', 'steady', '--from', 'start+30s', '--dry-run')).notes;
  await cambium(scratch, 'sample', '-o', 'run');
  expect(await notesOf('run')).toEqual([]);
  await cambium(scratch, 'trim', 'run', '-o', 'first', '--source', 'cache-02', '--to', 'start+10m');
  await cambium(scratch, 'trim', 'run', '-o', 'second', '--source', 'loadgen');
  await cambium(scratch, 'combine', 'first', 'second', '-o', 'both');
  expect(await notesOf('both')).toMatchObject([{ code: 'starts-differ', title: expect.stringMatching(/loadgen/) }]);
});

test('--tz places the times of any command, and refuses one that came twice', async ({ scratch }) => {
  await piping(
    '{"t":"2026-10-25 01:00"}\n{"t":"2026-10-25 04:00"}',
    scratch,
    ...'record a --stream s --time t --tz Europe/Berlin'.split(' '),
  );
  const rowsFrom = (time) =>
    cambium(scratch, 'rows', 'a', '--stream', 's', '--from', time, '--tz', 'Europe/Berlin', '--format', 'jsonl');
  expect((await rowsFrom('2026-10-25 04:00')).stdout).toMatch(
    new RegExp(`^{"_ts":${Date.UTC(2026, 9, 25, 3)}000000,.*\n$`),
  );
  expect(await rowsFrom('2026-10-25 02:30')).toMatchObject({ status: 2, stderr: expect.stringContaining('twice') });
});
