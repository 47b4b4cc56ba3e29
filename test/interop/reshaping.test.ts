import * as fc from 'fast-check';
import { describe } from 'vitest';
import { spanOf } from '../../src-main/common/span.ts';
import * as cambium from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';
import { dendro, digests, rezolus, REZOLUS_ARCHIVES, RELEASES, samples, series, withoutRuns } from './oracles.ts';

/** Runs a job, and checks that it did what its plan said. */
async function run(name, request) {
  const plan = await cambium[`plan${name[0].toUpperCase()}${name.slice(1)}`](request);
  const receipt = await cambium[name](request);
  const rowsOf = ({ streams }) => streams.map(({ sourceId, stream, rows }) => [sourceId, stream, rows]);
  expect([receipt.rows, rowsOf(receipt)]).toEqual([plan.rows, rowsOf(plan)]);
  return receipt;
}

/** Times at these percentages of the way through an archive. */
async function partWay(file, ...percents) {
  const streams = (await cambium.info({ file })).sources.flatMap((source) => source.streams);
  const { first, last } = spanOf(streams);
  return percents.map((percent) => first + ((last - first) * BigInt(percent)) / 100n);
}

const replayed = (recording) => (scratch) => {
  rezolus('replay', recording, scratch.path('replayed'), '--ticks', 50, '--segment-rows', 7, '--leave-tail');
  return scratch.path('replayed');
};
const ARCHIVES = [
  ...REZOLUS_ARCHIVES.map(([name, path]) => [name, (scratch) => scratch.copy(path)]),
  ...samples('demo.parquet').map((path) => ['a replay in small segments', replayed(path)]),
];

describe.for(ARCHIVES)('Rezolus finds the same series in %s', ([, open]) => {
  test('after a trim, as in that range before it', async ({ scratch }) => {
    const [file, output] = [open(scratch), scratch.path('out')];
    for (const percents of [
      [13, 58],
      [93, 98],
    ]) {
      const [from, to] = await partWay(file, ...percents);
      await run('trim', { file, output, from, to, force: true });
      expect(withoutRuns(series(output))).toEqual(withoutRuns(series(file, { from, to })));
    }
  });

  test('after a projection, for the metric that is kept', async ({ scratch }) => {
    const [file, output] = [open(scratch), scratch.path('out')];
    const [source] = series(file);
    const { name } = source.series.at(-1);
    await run('trim', { file, output, columns: [name] });
    expect(series(output)[0].series).toEqual(source.series.filter((each) => each.name === name));
  });

  test('after compaction, under either policy', async ({ scratch }) => {
    const file = open(scratch);
    await cambium.seal({ file });
    const before = series(file);
    for (const columns of ['stop', 'union']) {
      await run('compact', { files: [file], columns, full: true });
      expect(series(file)).toEqual(before);
    }
    dendro('verify', file);
  });

  test('after cutting it into overlapping parts and combining them', async ({ scratch }) => {
    const [file, output] = [open(scratch), scratch.path('out')];
    const [a, b, c, d] = await partWay(file, 27, 41, 92, 96);
    const files = ['middle', 'late', 'early'].map((name) => scratch.path(name));
    for (const [index, range] of [{ from: a, to: d }, { from: c }, { to: b }].entries())
      await cambium.trim({ file, output: files[index], ...range });
    expect((await run('combine', { files, output })).sources).toBe(series(file).length);
    expect(series(output)).toEqual(series(file));
    dendro('verify', output);
  });

  test('after a cold move and a restore, and in the cold archive by itself', async ({ scratch }) => {
    const [file, cold] = [open(scratch), scratch.path('cold')];
    const [original, [early, before]] = [series(file), await partWay(file, 10, 101)];
    const oldest = series(file, { to: early });
    await run('evict', { files: [file], cold, before, unsealed: 'seal' });
    expect(withoutRuns(series(cold, { to: early }))).toEqual(withoutRuns(oldest));
    await run('restore', { file, cold });
    expect(series(file)).toEqual(original);
  });
});

const percent = fc.integer({ min: 1, max: 99 });
const operation = fc.oneof(
  fc.record({ name: fc.constant('compact'), rows: fc.integer({ min: 10, max: 200 }) }),
  fc.record({ name: fc.constant('move'), at: percent, unsealed: fc.constantFrom('keep', 'seal', 'drop') }),
  fc.record({ name: fc.constant('split'), at: percent, overlap: fc.nat(30), sealed: fc.boolean() }),
  fc.record({ name: fc.constant('append'), rows: fc.integer({ min: 1, max: 40 }), sealed: fc.boolean() }),
  fc.record({ name: fc.constantFrom('seal', 'restore') }),
);
const scenario = fc.record({
  rows: fc.integer({ min: 30, max: 150 }),
  segmentRows: fc.integer({ min: 4, max: 60 }),
  operations: fc.array(operation, { minLength: 5, maxLength: 7 }),
});

test.for([1, 2, 3, 4, 5, 6, 7, 8])(
  "dendro's digests survive the random operations of seed %i",
  async (seed, { scratch }) => {
    const [{ rows, segmentRows, operations }] = await fc.sample(scenario, { seed, numRuns: 1, unbiased: true });
    const [, release] = RELEASES[seed % 2];
    const [file, cold, witness, early, late] = ['a', 'cold', 'witness', 'early', 'late'].map((name) =>
      scratch.path(name),
    );
    dendro(
      ...release,
      'generate',
      file,
      '--streams',
      2,
      '--rows',
      rows,
      '--segment-rows',
      segmentRows,
      '--commit-rows',
      10,
      '--caller-every',
      13,
      '--leave-tail',
    );
    await cambium.copy({ file, output: witness });
    let hasMoved = false;

    const perform = {
      seal: () => run('seal', { file }),
      compact: (step) => run('compact', { files: [file], rows: step.rows }),
      restore: () => hasMoved && run('restore', { file, cold }),
      async move({ at, unsealed }) {
        const [before] = await partWay(file, at);
        const receipt = await run('evict', { files: [file], cold, before, unsealed });
        hasMoved ||= receipt.rows + receipt.before.callerEntries - receipt.after.callerEntries > 0;
      },
      async split({ at, overlap, sealed }) {
        const [from, to] = await partWay(file, at, at + overlap);
        await run('trim', { file, output: early, to: to + 1n, force: true });
        await run('trim', { file, output: late, from, force: true });
        if (sealed) await run('seal', { file: late });
        await run('combine', { files: [early, late], output: file, force: true });
      },
      /** Upstream appends the same rows to the witness, to which nothing else is ever done. */
      append(step) {
        for (const each of [file, witness])
          dendro(
            ...release,
            'resume',
            each,
            '--streams',
            2,
            '--rows',
            step.rows,
            '--caller-every',
            13,
            ...(step.sealed ? [] : ['--leave-tail']),
          );
      },
    };
    const evictAppendSealRestore = [
      { name: 'move', at: 80, unsealed: 'drop' },
      { name: 'append', rows: 9, sealed: true },
      { name: 'restore' },
    ];
    for (const step of [...operations, ...evictAppendSealRestore]) {
      await perform[step.name](step);
      dendro(...release, 'verify', file);
    }
    expect(digests(file, ...release)).toEqual(digests(witness, ...release));
    expect((await cambium.info({ file })).sources[0]).toMatchObject({
      frontiers: [],
      streams: [{ first: JSON_START }, { first: JSON_START }],
    });
  },
);

test('successive dumps of a rolling recording join into all that it ever held', async ({ scratch }) => {
  const [file, whole, output] = ['rolling', 'whole', 'out'].map((name) => scratch.path(name));
  dendro('generate', file, '--rows', 100, '--segment-rows', 30, '--commit-rows', 10, '--leave-tail');
  await cambium.copy({ file, output: whole });
  const files = [];
  for (let dump = 0; dump < 3; dump++) {
    await cambium.copy({ file, output: files[files.push(scratch.path(`dump-${dump}`)) - 1] });
    if (dump === 2) break;
    for (const each of [file, whole]) dendro('resume', each, '--rows', 50, '--segment-rows', 30, '--leave-tail');
    dendro('evict', file, '--before', JSON_START + BigInt(70 * (dump + 1)) * SECOND);
  }
  await run('combine', { files, output });
  expect(digests(output)).toEqual(digests(whole));
});
