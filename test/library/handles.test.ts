import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { runProgram } from '../support/cli.ts';
import { encoderModule } from '../support/encoders.ts';
import { startWriter } from '../support/kill.ts';
import { column } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, built, editing, reading, reopening, segment, stored, texts, writing } from '../support/writing.ts';

test('a second writer is told so, under any name, until the first is closed or killed', async ({ scratch }) => {
  const file = scratch.path('a');
  const first = await startWriter(file, 'five');
  symlinkSync(file, scratch.path('link'));
  for (const name of [file, scratch.path('link')])
    await expectFailure(cambium.openWriter(name), 'in-use', /another writer is recording/);
  await first.kill();
  await (await reopening(file)).close();
  await (await reopening(file)).close();
  expect(scratch.names()).toEqual(['a', 'a-lock', 'link']);
});

test('of several that race to create an archive, one wins', async ({ scratch }) => {
  const results = await Promise.allSettled([1, 2, 3].map(() => cambium.createWriter(scratch.path('a'))));
  const winners = results.flatMap(({ value }) => value ?? []);
  expect(winners).toHaveLength(1);
  await winners[0].close();
});

test.runIf(process.platform === 'linux')(
  "a newer dendro's flock keeps Cambium out, and the reverse",
  async ({ scratch }) => {
    const { file, writer } = await writing(scratch);
    const canLock = () => runProgram(['flock', '-xn', `${file}-lock`, 'true']).status === 0;
    expect(canLock()).toBe(false);
    await writer.close();
    expect(canLock()).toBe(true);

    const theirs = spawn('flock', ['-x', `${file}-lock`, 'sh', '-c', 'echo held; cat']);
    await once(theirs.stdout, 'data');
    for (const open of [cambium.openWriter, cambium.openEditor])
      await expectFailure(open(file), 'in-use', /another writer/);
    theirs.stdin.end();
    await once(theirs, 'exit');
    await reopening(file);
  },
);

test('a reader leaves no trace, and an editor keeps everyone else out between its transactions', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v5');
  const before = scratch.state();
  const reader = await reading(file);
  await expectFailure(cambium.seal({ file }), 'in-use', /this program has it open/);
  await reader.close();
  expect(scratch.state()).toEqual(before);

  await editing(file);
  const look = "new (require('better-sqlite3'))(process.argv[1], { timeout: 0 }).pragma('user_version')";
  expect(runProgram([process.execPath, '-e', look, file]).stderr).toMatch(/SQLITE_BUSY/);
});

test('an image is edited as a copy, and a failed call inside a transaction undoes only itself', async ({ scratch }) => {
  const image = readFileSync(await built(scratch, { s: [[1]] }));
  const original = Buffer.from(image);
  const editor = await editing(image);
  await editor.transaction(async () => {
    await editor.addSegment(1, 's', segment(2));
    await expectFailure(editor.addRows(1, at('s', 5, 5)), 'conflict', /already has a row/);
    await expectFailure(
      editor.transaction(() => undefined),
      'usage',
      /transaction is open/,
    );
    await editor.deleteSegment(1, 's', 0);
  });
  expect(await texts((await reading(await editor.toBytes())).segments(1, 's'))).toEqual(['2']);
  expect(image.equals(original)).toBe(true);
});

test('data is bytes, text or an object with exact integers, copied as it is given', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  const reused = Buffer.from('one');
  const appended = source.append(
    [reused, 'zwö', { big: 2n ** 64n - 1n }, new Uint8Array()].map((data, ts) => ({
      stream: 's',
      ts: BigInt(ts),
      data,
    })),
  );
  reused.fill(0);
  await appended;
  expect(column(file, 'SELECT row FROM wal').map(String)).toEqual(['one', 'zwö', '{"big":18446744073709551615}', '']);
});

test.for([
  [{ ts: 5 }, 'usage', /64-bit bigints/],
  [{ ts: 2n ** 63n }, 'usage', /64-bit bigints/],
  [{ stream: '' }, 'usage', /stream must be a name/],
  [{ data: { deep: [new Map([['a', 1]])] } }, 'usage', /kind Map/],
  [{ data: '\ud800' }, 'usage', /well-formed text/],
  [{ data: new Uint8Array(32e6 + 1) }, 'limit', /limit is 32.0 MB/],
])('a malformed row (%#) refuses its append alone', async ([fault, kind, message], { scratch }) => {
  const { file, source } = await writing(scratch);
  await Promise.all([
    source.append(at('s', 1)),
    expectFailure(source.append([...at('s', 2), { ...at('s', 3)[0], ...fault }]), kind, message),
    source.append(at('s', 4)),
  ]);
  expect(stored(file).wal).toEqual([1, 4]);
});

test('a producer that never waits is refused before memory runs out, and ready() waits', async ({ scratch }) => {
  const { writer, source } = await writing(scratch);
  const data = new Uint8Array(30e6);
  const appends = Array.from({ length: 9 }, (_, ts) => source.append([{ stream: 's', ts: BigInt(ts), data }]));
  await expectFailure(appends.pop(), 'limit', /More than 256 MB of rows would be waiting/);
  let durable = 0;
  for (const append of appends) void append.then(() => durable++);
  await writer.ready();
  expect(durable).toBe(8);
});

test('closing waits for calls in their order, and a signal closes', async ({ scratch }) => {
  const controller = new AbortController();
  const { file, writer, source } = await writing(scratch, { signal: controller.signal });
  const calls = [source.append(at('s', 1)), source.seal(), source.append(at('s', 2))];
  controller.abort();
  await expectFailure(source.append(at('s', 3)), 'cancelled', /Cancelled/);
  await writer[Symbol.asyncDispose]();
  await Promise.all(calls);
  expect(stored(file)).toEqual({ segments: ['1'], wal: [2] });
  await expectFailure(cambium.openReader(file, { signal: controller.signal }), 'cancelled', /Cancelled/);
});

test('when its thread dies, every call rejects and the archive is free again', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch, {
    encoder: encoderModule(scratch, 'encode() { process.exit(7) }'),
  });
  await source.append(at('s', 1));
  await Promise.all(
    [source.seal(), source.append(at('s', 2))].map((call) => expectFailure(call, 'unfinished', /status 7/)),
  );
  await writer.close();
  await reopening(file);
  expect(stored(file).wal).toEqual([1]);
});

test('a forgotten writer does not keep its program running', ({ scratch }) => {
  const script = `
    import { createWriter } from 'cambium';
    const source = await (await createWriter(process.argv[1])).addSource();
    void source.append([{ stream: 's', ts: 1n, data: {} }]);`;
  expect(runProgram([process.execPath, '--input-type=module', '-e', script, scratch.path('a')]).status).toBe(0);
  expect(stored(scratch.path('a')).wal).toEqual([1]);
});

test('the writer cannot be used from inside the rows of an append', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch);
  const refusals = [];
  function* rows() {
    yield* at('s', 2);
    refusals.push(
      ...[writer.status(), source.append(at('s', 9))].map((call) => expectFailure(call, 'usage', /while it reads/)),
    );
    yield* at('s', 3);
  }
  await Promise.all([source.append(at('s', 1)), source.append(rows()), ...refusals]);
  expect(stored(file).wal).toEqual([1, 2, 3]);
});

test('a change from outside a transaction waits for it, and does not share its fate', async ({ scratch }) => {
  const editor = await editing(await built(scratch, {}));
  const begun = Promise.withResolvers();
  const failing = editor.transaction(async () => {
    begun.resolve();
    await editor.addSegment(1, 's', segment(1));
    throw new Error('undone');
  });
  await begun.promise;
  await Promise.all([editor.addSegment(1, 's', segment(2)), expect(failing).rejects.toThrow('undone')]);
  expect(await texts(editor.segments(1, 's'))).toEqual(['2']);
});
