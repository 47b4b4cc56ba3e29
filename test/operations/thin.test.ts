import * as fc from 'fast-check';
import { call } from '../../src-main/api/engine.ts';
import * as cambium from '../../src-main/index.ts';
import { cambium as command } from '../support/command.ts';
import { SECOND } from '../support/files.ts';
import { counter, gauge, histogram, metricSegment, recordingOf } from '../support/rezolus.ts';
import { contents } from '../support/sql.ts';
import { brokenPromises, KINDS, samplesIn, steadyRecording } from '../support/thinning.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const { thin } = cambium;
const secondsOf = (samples) => samples.map(([time]) => Number(time / SECOND));
const thinnedIn = async (file) =>
  (await cambium.info({ file })).sources[0].thinned.map(({ first, last, every }) =>
    [first, last, every].map((time) => Number(time / SECOND)),
  );

test("keeps each interval's last sample, the first, both sides of a reset or a gap, and a gauge's extremes", async ({
  scratch,
}) => {
  const series = (valueAt) => Array.from({ length: 30 }, (_, second) => valueAt(BigInt(second)));
  const file = await recordingOf(scratch, [
    metricSegment(0, [
      counter(
        'resets',
        {},
        series((second) => (second < 14n ? second : second - 14n)),
      ),
      counter(
        'pauses',
        {},
        series((second) => (second > 12n && second < 24n ? null : second)),
      ),
      gauge(
        'spikes',
        {},
        series((second) => ({ 3: 99n, 25: -99n })[second] ?? 0n),
      ),
      histogram(
        'restarts',
        {},
        series((second) => [second, (second < 5n ? 2n ** 32n : 7n) + second]),
      ),
    ]),
  ]);
  const { samples } = await thin({ file, every: '10s' });
  const kept = (await samplesIn(file)).map(secondsOf);
  expect(kept).toEqual([
    [0, 9, 13, 14, 19, 29],
    [0, 9, 12, 24, 29],
    [0, 3, 9, 19, 25, 29],
    [0, 4, 5, 9, 19, 29],
  ]);
  expect(samples).toEqual({ before: 109, after: kept.flat().length });
});

test('keeps those promises for any samples, however they lie in segments', async ({ scratch }) => {
  const value = fc.option(fc.bigInt(-3n, 40n), { freq: 6 });
  const segment = fc.record({
    pause: fc.constantFrom(0, 0, 0, 25),
    rows: fc.array(fc.tuple(value, value, value), { minLength: 5, maxLength: 40, size: 'max' }),
  });
  let count = 0;
  const property = fc.asyncProperty(
    fc.array(segment, { minLength: 1, maxLength: 4 }),
    fc.bigInt(5n, 45n),
    async (shapes, step) => {
      let second = 1;
      // A negative change is a reset.
      const cumulative = (total) => (change) =>
        change === null ? null : (total = change < -1n ? 0n : total + change + 1n);
      const [nextTotal, nextCount] = [cumulative(2n ** 63n), cumulative(0n)];
      const segments = shapes.map(({ pause, rows }) => {
        const counts = rows.map((row) => nextCount(row[2]));
        const made = metricSegment(second + pause, [
          counter(
            'c',
            {},
            rows.map((row) => nextTotal(row[0])),
          ),
          gauge(
            'g',
            {},
            rows.map((row) => row[1]),
          ),
          histogram(
            'h',
            {},
            counts.map((each) => (each === null ? null : [1n, each])),
          ),
        ]);
        second += pause + rows.length;
        return made;
      });
      const file = await recordingOf(scratch, segments, `${count++}.dendro`);
      const before = await samplesIn(file);
      await thin({ file, every: step * SECOND });
      const after = await samplesIn(file);
      expect(KINDS.flatMap((kind, place) => brokenPromises(kind, before[place], after[place], step * SECOND))).toEqual(
        [],
      );
      expect((await thin({ file, every: step * SECOND })).rows).toBe(0);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('thins only old time, never twice to one step, and later on the rest or more coarsely', async ({ scratch }) => {
  const file = await steadyRecording(scratch);
  const before = await samplesIn(file);
  await thin({ file, every: '10s', before: 120n * SECOND });
  expect((await samplesIn(file))[0].slice(13)).toEqual(before[0].slice(120));
  const state = scratch.state();
  expect(await thin({ file, every: '10s', before: 120n * SECOND })).toMatchObject({ rows: 0, outcome: 'done' });
  expect(scratch.state()).toEqual(state);

  await cambium.compact({ files: [file], full: true, columns: 'union' });
  await thin({ file, every: '10s' });
  expect(secondsOf((await samplesIn(file))[0]).length).toBeLessThan(35);
  await thin({ file, every: '1m' });
  expect(await thinnedIn(file)).toEqual([[0, 299, 60]]);
  const after = await samplesIn(file);
  expect(KINDS.flatMap((kind, place) => brokenPromises(kind, before[place], after[place], 60n * SECOND))).toEqual([]);
  expect(after[0].length).toBeLessThan(10);
});

test('a restore from its cold archive gives the original, also after the thinned rows have moved there', async ({
  scratch,
}) => {
  const [file, cold] = [await steadyRecording(scratch), scratch.path('cold')];
  const before = await samplesIn(file);
  const { move } = await thin({ file, every: '30s', cold });
  await cambium.restore({ file, cold, move: move.id });
  expect([await samplesIn(file), await thinnedIn(file)]).toEqual([before, []]);

  await thin({ file, every: '30s', cold });
  await cambium.evict({ files: [file], cold, before: 130n * SECOND });
  expect(await samplesIn(cold)).toEqual(before);
  await cambium.restore({ file, cold });
  expect([await samplesIn(file), await thinnedIn(file)]).toEqual([before, []]);
});

test('pinned time keeps every sample', async ({ scratch }) => {
  const file = await steadyRecording(scratch);
  await cambium.edit({ file, pin: { from: 130n * SECOND, to: 140n * SECOND, reason: 'outage' } });
  expect((await thin({ file, every: '1m' })).notes).toMatchObject([{ code: 'pinned' }]);
  expect(await thinnedIn(file)).toEqual([
    [0, 119, 60],
    [180, 299, 60],
  ]);
  expect(secondsOf((await samplesIn(file))[0])).toEqual(expect.arrayContaining([130, 135, 139]));
  expect((await thin({ file, every: '1m', ignorePins: true })).rows).toBe(60);
});

test('events in json/1 are left alone', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const before = contents(file);
  expect(await thin({ file, every: '1m' })).toMatchObject({ rows: 0, notes: [{ code: 'not-samples' }] });
  expect(contents(file)).toEqual(before);
});

test('thinned time is not a gap to coverage, the timeline or a rate, but a real gap in it still is', async ({
  scratch,
}) => {
  const file = await steadyRecording(scratch, 'a', [0, 60, 120, 400, 460]);
  const {
    streams: [whole],
  } = await cambium.coverage({ file, bucket: '2s' });
  await thin({ file, every: '30s' });
  expect((await cambium.coverage({ file, bucket: '2s' })).streams).toMatchObject([
    { ratio: whole.ratio, longestGap: whole.longestGap, thinned: { length: 2 } },
  ]);
  expect((await call('timeline', { file })).lanes).toMatchObject([
    { gaps: [{ first: 179n * SECOND, last: 400n * SECOND }], interval: SECOND, thinned: { length: 2 } },
  ]);
  const { series } = await cambium.query({ files: [file], expression: 'irate(bytes[5s])' });
  expect(series[0].points.map(([time, rate]) => [Number(time / SECOND), rate])).toEqual(
    [29, 59, 89, 119, 149, 179, 419, 449, 479, 509, 519].map((second) => [second, 10]),
  );
});

test('asks before it deletes, and neither a dry run nor a copy changes the archive', async ({ scratch }) => {
  const file = await steadyRecording(scratch);
  const before = contents(file);
  expect((await command(scratch, 'thin', file, '--every', '1m')).status).toBe(2);
  expect((await command(scratch, 'thin', file, '--every', '1m', '--dry-run')).stdout).toMatch(
    /^300 rows will be thinned/,
  );
  expect((await command(scratch, 'thin', file, '--every', '1m', '-o', 'out')).status).toBe(0);
  await expectFailure(thin({ file, every: '0s' }), 'usage', /longer than 0|positive/);
  expect([contents(file), await thinnedIn(scratch.path('out'))]).toEqual([before, [[0, 299, 60]]]);
  expect(scratch.names()).toEqual(['a.dendro', 'a.dendro-lock', 'out']);
});
