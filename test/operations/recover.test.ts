import { rmSync, statSync, truncateSync } from 'node:fs';
import { planRecover, recover } from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { column } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const liveRows = (file) => Number(column(file, 'SELECT count(*) FROM wal')[0]);

test('the rows in the -wal are counted, then moved into the one file', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  const rescued = {
    rescuedRows: 9,
    sealedRows: 180,
    liveRows: 29,
    streams: [{ stream: 'sensor/00', last: JSON_START + 108n * SECOND }],
  };
  expect(await planRecover({ file })).toMatchObject(rescued);
  expect(await recover({ file })).toMatchObject({ ...rescued, outcome: 'done' });
  expect(scratch.names()).toEqual(['json-v4.dendro']);
  expect(liveRows(file)).toBe(29);
});

test('a -wal that is cut short, with no -shm, gives every commit before the cut', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  rmSync(`${file}-shm`);
  truncateSync(`${file}-wal`, statSync(`${file}-wal`).size - 100);
  expect((await recover({ file })).rescuedRows).toBe(8);
  expect(liveRows(file)).toBe(28);
});

test('recovering into a new file leaves the input alone', async ({ scratch }) => {
  const [file, output] = [await crash(scratch.fixture('json-v4'), 9), scratch.path('whole')];
  const before = scratch.state();
  expect(await recover({ file, output })).toMatchObject({ rescuedRows: 9, output });
  expect(scratch.state()).toEqual({ ...before, whole: expect.any(String) });
  expect(liveRows(output)).toBe(29);
});

test('a closed archive is not touched', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const before = scratch.state();
  expect(await recover({ file })).toMatchObject({ headline: 'There is nothing to recover', rescuedRows: 0 });
  expect(scratch.state()).toEqual(before);
});

test('a running recording is not a crashed one', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const recorder = await startRecorder(file);
  await recorder.append(1);
  await expectFailure(recover({ file }), 'in-use', /in use/);
  await recorder.kill();
});
