import { writeFileSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { append, emptyArchive, numbered } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

test('arguments are checked at the door', async () => {
  await expectFailure(cambium.info({ file: 7 }), 'usage', /file: /);
  await expectFailure(cambium.seal({ file: 'a', stream: ['typo'] }), 'usage', /stream/);
  await expectFailure(
    cambium.evict({ files: ['a'], before: 1.79e18 }),
    'usage',
    /before: must be a bigint or a string/,
  );
  await expectFailure(cambium.evict({ files: ['a'] }), 'usage', /either before or keep/);
});

test('changes and questions on one archive take turns, instead of finding it in use', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  const rowsNow = async () => (await cambium.info({ file })).sources[0].streams[0];
  const calls = [
    rowsNow(),
    cambium.seal({ file }),
    rowsNow(),
    cambium.evict({ files: [file], before: 'start+30s' }),
    rowsNow(),
  ];
  await Promise.all(calls);
  expect(await rowsNow()).toMatchObject({ sealedRows: 70, liveRows: 0 });
  expect(scratch.names()).toEqual(['json-v5.dendro']);
});

test('a change that waits behind another can be cancelled at once, and never runs', async ({ scratch }) => {
  const [slow, waiting] = [emptyArchive(scratch), scratch.fixture('json-v4')];
  append(slow, 's', numbered(0, 100_000));
  const controller = new AbortController();
  const order = [];
  let second;
  const queue = () => {
    second ??= cambium.seal({ file: waiting }, controller).catch(({ kind }) => order.push(kind));
    setImmediate(() => controller.abort());
  };
  await cambium.seal({ file: slow }, { onProgress: queue }).then(() => order.push('sealed'));
  await second;
  expect(order).toEqual(['cancelled', 'sealed']);
  expect((await cambium.info({ file: waiting })).sources[0].streams[0].liveRows).toBe(10);
});

test('a call whose signal has already aborted does not start', async ({ scratch }) => {
  await expectFailure(
    cambium.sample({ output: scratch.path('s') }, { signal: AbortSignal.abort() }),
    'cancelled',
    /Cancelled/,
  );
  expect(scratch.names()).toEqual([]);
});

test('a thread that cannot start fails its call, with the cause', ({ scratch }) => {
  const preload = scratch.path('no-threads.cjs');
  writeFileSync(preload, "if (!require('node:worker_threads').isMainThread) throw new Error('out of threads');");
  const env = { ...process.env, NODE_OPTIONS: `--require=${JSON.stringify(preload)}` };
  expect(runProgram([...CAMBIUM, 'seal', scratch.fixture('json-v4')], { env })).toMatchObject({
    status: 1,
    stderr: 'cambium: A thread could not start (out of threads). Nothing was changed.\n',
  });
});
