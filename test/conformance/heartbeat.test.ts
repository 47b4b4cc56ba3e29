import { vi } from 'vitest';
import { copy, HeartbeatWatcher, info } from '../../src-main/index.ts';
import { runProgram } from '../support/cli.ts';
import { column, execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { at, built, reopening, stored, writing } from '../support/writing.ts';

const look = async (file) => (await info({ file })).sources[0];
const beats = (file) => column(file, 'SELECT heartbeat FROM sources')[0];
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

test('C45: idle and busy writers beat, until the source is finalized', async ({ scratch }) => {
  const { file, encoder, writer, source } = await writing(scratch, { heartbeatInterval: '5ms' });
  await eventually(() => beats(file)).toBeGreaterThan(3n);
  for (let ts = 1, goal = beats(file) + 3n; beats(file) < goal; ts++) await source.append(at('s', ts));
  expect(new HeartbeatWatcher().stateOf(await look(file))).toBe('live');
  await source.finalize();
  expect(new HeartbeatWatcher().stateOf(await look(file))).toBe('complete');

  const last = beats(file);
  await writer.close();
  await (await reopening(file, { encoder, heartbeatInterval: '1h' })).resumeSource(1);
  expect(await look(file)).toMatchObject({ heartbeat: last + 1n, heartbeatInterval: 3600_000_000_000n });
});

test('C46: a count that stands for three intervals means a stopped writer, as in a copy', async ({
  scratch,
  onTestFinished,
}) => {
  const { file } = await writing(scratch, { heartbeatInterval: '10ms' });
  await copy({ file, output: scratch.path('copy') });
  const before = await Promise.all([file, scratch.path('copy')].map(look));
  await eventually(() => beats(file)).toBeGreaterThan(before[0].heartbeat);
  const after = await Promise.all([file, scratch.path('copy')].map(look));

  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  const watchers = [new HeartbeatWatcher(), new HeartbeatWatcher()];
  const statesAt = (time, sources) => (
    clock.mockReturnValue(time),
    watchers.map((watcher, index) => watcher.stateOf(sources[index]))
  );
  expect([statesAt(0, before), statesAt(29, before), statesAt(30, after)]).toEqual([
    ['live', 'live'],
    ['live', 'live'],
    ['live', 'stopped'],
  ]);
});

test.for([
  'UPDATE sources SET heartbeat = 1, heartbeat_interval_ns = 0',
  'ALTER TABLE sources DROP COLUMN heartbeat',
  'ALTER TABLE sources DROP COLUMN heartbeat; ALTER TABLE sources DROP COLUMN heartbeat_interval_ns',
])('C47: nothing can be told until a writer opens it, after %s', async (sql, { scratch }) => {
  const file = await built(scratch, {});
  execute(file, sql);
  expect(new HeartbeatWatcher().stateOf(await look(file))).toBe('unknown');
  await (await reopening(file)).resumeSource(1);
  expect(new HeartbeatWatcher().stateOf(await look(file))).toBe('live');
});

test.for([
  ['by the clock', '5ms', () => undefined],
  ['when asked', '1h', (writer) => writer.checkpoint()],
])('rows reach the main file %s', async ([, checkpointInterval, act], { scratch }) => {
  const { file, writer, source } = await writing(scratch, { checkpointInterval });
  await source.append(at('s', 1));
  await act(writer);
  const alone = scratch.path('alone');
  await eventually(() => (runProgram(['cp', file, alone]), stored(alone).wal)).toEqual([1]);
});
