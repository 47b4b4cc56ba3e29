import { onTestFinished } from 'vitest';
import * as cambium from '../../src-main/index.ts';
import { cambium as command } from '../support/command.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { execute, ownCopy, run } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, writing } from '../support/writing.ts';

const { consumers, evict, follow, forgetConsumer, planEvict, resetConsumer } = cambium;

async function drain(file, options) {
  const deliveries = [];
  for await (const delivery of await follow(file, { name: 'c', untilEnd: true, ...options })) {
    deliveries.push(delivery);
    delivery.ack();
  }
  return deliveries;
}

const numbers = async (file, options) =>
  (await drain(file, { streams: ['sensor/00'], ...options })).map(({ rows: [row] }) => Number(row.n));
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const second = (n) => JSON_START + BigInt(n) * SECOND;

test('a position survives sealing, compaction and copying, and following changes nothing', async ({ scratch }) => {
  const [file, output] = [ownCopy(scratch, 'json-v4'), scratch.path('copy')];
  const before = scratch.state();
  expect(await numbers(file, { limit: 45 })).toEqual(range(0, 45));
  expect(scratch.state()).toEqual(before);
  await cambium.compact({ files: [file] });
  expect(await numbers(file, { limit: 50 })).toEqual(range(45, 95));
  await cambium.seal({ file });
  await cambium.trim({ file, output, from: second(10) });
  expect([await numbers(output), await numbers(file), await numbers(file, { name: 'other' })]).toEqual([
    range(95, 100),
    [],
    range(0, 100),
  ]);
});

test('a row has its own keys and exact values, sealed or not', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const data = '{"_ts":"own","__proto__":18446744073709551615,"list":[1,{"a":null}],"none":null}';
  await source.append([{ stream: 's', ts: -1n, data }]);
  await source.seal();
  await source.append([{ stream: 's', ts: 2n ** 63n - 1n, data }]);
  const expected = { _ts: 'own', ['__proto__']: 2n ** 64n - 1n, list: { json: '[1,{"a":null}]' } };
  expect((await drain(file)).map(({ ts, rows }) => [ts, rows])).toEqual([
    [-1n, [expected]],
    [2n ** 63n - 1n, [expected]],
  ]);
});

test("Rezolus's rows of one time come together, with their labels, from wherever a consumer stopped", async ({
  scratch,
}) => {
  const file = ownCopy(scratch, 'rezolus-synth');
  const contentOf = (deliveries) =>
    Object.groupBy(
      deliveries.map(({ source, stream, ts, rows }) => ({ key: `${source} ${stream}`, ts, rows })),
      ({ key }) => key,
    );
  const lacking = new Set();
  const whole = await drain(file, { name: 'whole', onMissed: ({ stream }) => lacking.add(stream) });
  const parts = [];
  for (let some; (some = await drain(file, { limit: 9, onMissed: ({ stream }) => lacking.add(stream) })).length > 0;)
    parts.push(...some);
  // Rezolus's encoder drops a value whose column changes kind within one part, so smaller parts can have more.
  expect(contentOf(parts)).toMatchObject(contentOf(whole));
  expect(whole.flatMap(({ rows }) => rows)).toHaveLength((await cambium.rows({ file, stream: '*' })).rows.length);
  expect([...lacking].sort()).toEqual(['edge/tasks', 'lost/all', 'lost/long']);
  expect(whole.some(({ rows }) => rows.length > 1)).toBe(true);
});

test('a long stream comes whole and in order, a page at a time', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const data = Object.fromEntries(range(0, 200).map((n) => [`c${n}`, n]));
  for (const from of [0, 3000]) {
    await source.seal();
    await source.append(range(from, from + 3000).map((ts) => ({ stream: 's', ts: BigInt(ts), data })));
  }
  expect((await drain(file)).map(({ ts }) => Number(ts))).toEqual(range(0, 6000));
});

test('streams and sources that appear later are followed from their first row', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch, { encoder: 'json/1' });
  await source.append(at('a', 10));
  const consumer = await follow(file, { name: 'c', start: 'latest', limit: 2 });
  await source.append(at('b', 1));
  await (await writer.addSource({ clockAnchor: 0n })).append(at('a', 2));
  const times = await Array.fromAsync(consumer, ({ ts, ack }) => ack() && ts);
  expect(times.sort()).toEqual([1n, 2n]);
});

test('retention holds back what a consumer has yet to read, and one that is overtaken is told', async ({ scratch }) => {
  const file = ownCopy(scratch, 'json-v4');
  await numbers(file, { limit: 35 });
  expect(await consumers({ file })).toMatchObject([
    { name: 'c', workers: 0, streams: [{ position: second(34) + 1n }] },
  ]);
  const request = { files: [file], before: 'end' };
  expect(await planEvict({ ...request, streams: ['sensor/01'] })).toMatchObject({ rows: 90 });
  const held = await evict(request);
  expect([held.rows, held.notes[0]]).toMatchObject([
    60,
    { code: 'unread', detail: expect.stringMatching(/by the consumer c,/) },
  ]);
  expect(await numbers(file, { limit: 1 })).toEqual([35]);

  await evict({ ...request, ignoreConsumers: true });
  await expectFailure(numbers(file), 'unfinished', /Missed: the rows of sensor\/00.*onMissed/);
  const missed = [];
  expect(await numbers(file, { onMissed: (each) => missed.push(each) })).toEqual(range(90, 100));
  expect(missed).toMatchObject([{ reason: 'removed', from: second(35) + 1n, to: second(89) + 1n }]);
  expect(await numbers(file)).toEqual([]);
});

test('a removal that left no record is reported too, and so is a damaged segment, in its place', async ({
  scratch,
}) => {
  const file = ownCopy(scratch, 'json-v4');
  await numbers(file, { limit: 5 });
  execute(file, "DELETE FROM segments WHERE seq = 0; UPDATE segments SET bytes = x'00' WHERE seq = 2");
  const seen = [];
  const options = { name: 'c', untilEnd: true, streams: ['sensor/00'], onMissed: ({ reason }) => seen.push(reason) };
  for await (const { rows, ack } of await follow(file, options)) seen.push(ack() && Number(rows[0].n));
  expect(seen).toEqual(['removed', ...range(30, 60), 'unreadable', ...range(90, 100)]);
});

test('live rows without an encoder are named and not passed', async ({ scratch }) => {
  const [file, missed] = [ownCopy(scratch, 'foreign-encoder'), []];
  const deliveries = await drain(file, { onMissed: (each) => missed.push(each) });
  expect(deliveries.map(({ rows }) => rows.length)).toEqual([20, 20]);
  expect(missed).toMatchObject([{ from: second(40), detail: expect.stringMatching(/acme\/7/) }]);
  expect(await consumers({ file })).toMatchObject([{ rowsBehind: 10 }]);
});

test('workers share ten streams as they join and leave', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const [workers, owners, streams] = [{}, {}, range(0, 10).map(String)];
  let ts = 0;
  const sharing = async () => {
    await source.append(streams.flatMap((stream) => at(stream, ++ts)));
    return streams.map((stream) => owners[stream]).join('');
  };
  for (const [name, shares] of Object.entries({ A: 'AAAAAAAAAA', B: 'AAAAABBBBB', C: 'AAAACBBBBC' })) {
    workers[name] = await follow(file, { name: 'c', lease: '1s' });
    onTestFinished(() => workers[name].close());
    void Array.fromAsync(workers[name], ({ stream, ack }) => ack() && (owners[stream] = name));
    await expect.poll(sharing, { timeout: 30_000 }).toBe(shares);
  }
  await expectFailure(forgetConsumer({ file, name: 'c' }), 'in-use', /running/);
  await Promise.all([workers.A.close(), workers.B.close()]);
  await expect.poll(sharing, { timeout: 30_000 }).toBe('CCCCCCCCCC');
});

test('a reset fences a running worker, which then starts from there', async ({ scratch }) => {
  const file = ownCopy(scratch, 'json-v4');
  const seen = [];
  for await (const { rows, ack } of await follow(file, { name: 'c', streams: ['sensor/00'], limit: 3 })) {
    if (seen.length === 0) await resetConsumer({ file, name: 'c', start: 'start+10s' });
    seen.push([rows[0].n, ack()]);
  }
  expect(seen).toEqual([
    [0n, false],
    [10n, true],
    [11n, true],
  ]);
  await expectFailure(resetConsumer({ file, name: 'x', start: 'latest' }), 'no-match', /There is c/);
  expect(await forgetConsumer({ file, name: 'c' })).toEqual([]);
});

test('the command prints JSON Lines, carries on, and refuses a selection that matches nothing', async ({ scratch }) => {
  const file = ownCopy(scratch, 'json-v4');
  const following = (...flags) => command(scratch, 'follow', file, '--as', 'c', '--until-end', ...flags);
  const flags = ['--stream', '*1', '--column', 'n', '--column', 'state', '--where', 'state=busy', '--limit', '1'];
  expect(JSON.parse((await following(...flags)).stdout)).toEqual({
    source: expect.stringMatching(/^[\da-f-]+$/),
    stream: 'sensor/01',
    ts: String(second(1)),
    row: { n: 1, state: 'busy' },
  });
  expect(JSON.parse((await following(...flags)).stdout).row.n).toBe(4);
  expect((await following()).stdout.match(/\n/g)).toHaveLength(195);
  expect(await following()).toEqual({ status: 0, stdout: '', stderr: '' });
  for (const flag of ['--stream', '--column', '--source'])
    expect((await following(flag, 'nope')).stderr).toMatch(/No \w+ matches/);

  expect((await command(scratch, 'consumers', file, 'reset', 'c', '--start', 'end')).stdout).toMatch(
    /sensor\/00 .* 1\n/,
  );
  expect((await command(scratch, 'consumers', file, 'forget', 'c')).stdout).toBe('There are no consumers.\n');
});

test("another program's removal is reported after one of Cambium's own", async ({ scratch }) => {
  const [file, missed] = [ownCopy(scratch, 'json-v4'), []];
  await numbers(file, { limit: 30 });
  await evict({ files: [file], before: 'end' });
  execute(file, 'DELETE FROM segments WHERE seq = 1');
  expect(await numbers(file, { onMissed: ({ to }) => missed.push(to) })).toEqual(range(60, 100));
  expect(missed).toEqual([second(60)]);
});

test('a value does not depend on the types of its neighbours, and --where takes any of several', async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  await source.append(
    ['ok', 500, true, 1.5, [1]].map((status, n) => ({ stream: 's', ts: BigInt(n), data: { status, n } })),
  );
  expect((await drain(file)).map(({ rows: [row] }) => row.status)).toEqual(['ok', 500n, true, 1.5, { json: '[1]' }]);
  const following = (name, ...flags) => command(scratch, 'follow', file, '--as', name, '--until-end', ...flags);
  expect(
    (await following('a', '--column', 'n', '--where', 'status=ok', '--where', 'status=500')).stdout.match(/"n":\d/g),
  ).toEqual(['"n":0', '"n":1']);
  expect((await following('b', '--where', 'staus=ok')).stderr).toMatch(/No row had the key staus/);
});

test('one that waits for seals misses no row that is written out of order', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const times = async () => (await drain(file, { sealedOnly: true })).map(({ ts }) => ts);
  await source.append(at('s', 10, 30));
  expect(await times()).toEqual([]);
  await source.append(at('s', 20));
  await source.seal();
  expect(await times()).toEqual([10n, 20n, 30n]);
});

test('workers end though they know of different streams, or cannot read the live rows', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const options = { name: 'c', untilEnd: true, lease: '1s', onMissed: () => undefined };
  const both = async (...consumers) =>
    (await Promise.all(consumers.map((each) => Array.fromAsync(each, ({ stream, ack }) => ack() && stream)))).flat();
  await source.append([...at('x', 1), ...at('y', 1)]);
  const early = await follow(file, options);
  await source.append([...at('a', 1), ...at('b', 1)]);
  expect((await both(early, await follow(file, options))).sort()).toEqual(['a', 'b', 'x', 'y']);

  const foreign = ownCopy(scratch, 'json-v4');
  execute(foreign, `UPDATE sources SET metadata = '{"encoder":"acme/7"}'`);
  expect(await both(await follow(foreign, options), await follow(foreign, options))).toHaveLength(6);
});

test('a segment whose time is not an integer is damage, to a publisher and in the list of consumers', async ({
  scratch,
}) => {
  const file = ownCopy(scratch, 'json-v4');
  await numbers(file, { limit: 1 });
  execute(file, "UPDATE segments SET first_ts = 'soon' WHERE stream = 'sensor/00' AND seq = 1");
  await expectFailure(Array.fromAsync(cambium.publish(file)), 'damaged', /a time in sensor\/00 is not an integer/);
  await expectFailure(consumers({ file }), 'damaged', /a time in sensor\/00 is not an integer/);
});

test('a live row that is written behind the position is delivered, once', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const times = async () => (await drain(file)).map(({ ts }) => Number(ts));
  await source.append(at('s', 10, 30));
  expect(await times()).toEqual([10, 30]);
  await source.append(at('s', 20, 40));
  expect([await times(), await times()]).toEqual([[20, 40], []]);
  await source.append(at('s', 25, 50));
  await source.seal();
  expect([await times(), await times()]).toEqual([[25, 50], []]);
});

test('a consumer is told of rows that an import adds behind it', async ({ scratch }) => {
  const [file, missed] = [scratch.path('a'), []];
  const table = (name, day) => ({ inputs: [scratch.write(name, `time,n\n2026-01-0${day}T00:00:00,1\n`)], stream: 's' });
  await cambium.importFiles({ ...table('late.csv', 5), output: file });
  await drain(file);
  await cambium.importFiles({ ...table('early.csv', 1), into: file });
  await drain(file, { onMissed: (each) => missed.push(each) });
  expect(missed).toMatchObject([{ stream: 's', detail: expect.stringMatching(/added them behind/) }]);
});

test('drop waits for a consumer, which is told if it is overruled', async ({ scratch }) => {
  const [file, missed] = [ownCopy(scratch, 'json-v4'), []];
  await numbers(file, { limit: 5 });
  const request = { file, streams: ['sensor/00'] };
  await expect(cambium.drop(request)).rejects.toThrow(/yet to be read by the consumer c\./);
  expect((await cambium.drop({ ...request, ignoreConsumers: true })).rows).toBe(100);
  expect(await numbers(file, { onMissed: (each) => missed.push(each) })).toEqual([]);
  expect(missed).toMatchObject([{ reason: 'removed', from: second(4) + 1n }]);
});

test.for([false, true])('a rolling recording that ignores consumers: %s', async (ignoreConsumers, { scratch }) => {
  const [file, holders, missed] = [scratch.path('a'), [], []];
  async function record(from, to) {
    const options = { keep: '20s', ignoreConsumers, onHeldBack: (names) => holders.push(...names) };
    await using recorder = await cambium.openRecorder(file, options);
    await Promise.all(range(from, to).map((n) => recorder.record('sensor/00', { n }, second(n))));
  }
  await record(0, 10);
  await numbers(file, { limit: 5 });
  await record(10, 200);
  const delivered = await numbers(file, { onMissed: (each) => missed.push(each.reason) });
  expect([holders, missed, delivered.length < 195]).toEqual(
    ignoreConsumers ? [[], ['removed'], true] : [['c'], [], false],
  );
});

test('an unreadable live row is reported once, and then holds nothing back', async ({ scratch }) => {
  const [file, missed] = [ownCopy(scratch, 'json-v4'), []];
  for (const n of [93, 96]) run(file, "UPDATE wal SET row = x'00' WHERE stream = 'sensor/00' AND ts = ?", second(n));
  const options = { onMissed: (each) => missed.push(each.reason) };
  expect([(await numbers(file, options)).length, await numbers(file, options)]).toEqual([98, []]);
  expect([new Set(missed), await consumers({ file })]).toMatchObject([new Set(['unreadable']), [{ rowsBehind: 0 }]]);
});

test('a stream that is dropped and recorded again reaches a consumer that had read it all', async ({ scratch }) => {
  const file = ownCopy(scratch, 'json-v4');
  await numbers(file);
  await cambium.drop({ file, streams: ['sensor/00'] });
  const recorder = await cambium.openRecorder(file);
  await recorder.record('sensor/00', { n: 7 }, second(0));
  await recorder.close();
  expect(await numbers(file)).toEqual([7]);
});

test('only a consumer that never had restored rows is told of them', async ({ scratch }) => {
  const [file, cold, told] = [ownCopy(scratch, 'json-v4'), scratch.path('cold'), []];
  await numbers(file, { name: 'early' });
  await evict({ files: [file], cold, before: second(60), streams: ['sensor/00'] });
  await numbers(file, { name: 'late' });
  await cambium.restore({ file, cold });
  for (const name of ['early', 'late'])
    await numbers(file, { name, onMissed: ({ from, to }) => told.push([name, from, to]) });
  expect(told).toEqual([['late', second(0), second(59) + 1n]]);
});
