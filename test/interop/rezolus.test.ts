import { basename } from 'node:path';
import { describe } from 'vitest';
import { cambium } from '../support/command.ts';
import { column } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import {
  dendro,
  python,
  rezolus,
  isChangeOfKind,
  REZOLUS_ARCHIVES,
  samples,
  series,
  startOracle,
  withoutRuns,
} from './oracles.ts';

async function run(scratch, ...args) {
  const { status, stdout, stderr } = await cambium(scratch, ...args.map(String), '--json');
  expect(stderr).toBe('');
  const result = JSON.parse(stdout);
  expect(status).toBe(result.outcome === 'incomplete' ? 3 : 0);
  return result;
}

/** A time `percent` of the way through the archive. */
async function partWay(scratch, file, percent) {
  const { first, last } = (await run(scratch, 'info', file)).sources[0].streams[0];
  return BigInt(first) + ((BigInt(last) - BigInt(first)) * BigInt(percent)) / 100n;
}

async function expectRetentionToKeep(scratch, file, from) {
  const before = series(file, { from });
  const receipt = await run(scratch, 'evict', file, '--before', from, '--yes');
  expect(withoutRuns(series(file, { from }))).toEqual(withoutRuns(before));
  dendro('verify', file);
  return receipt;
}

describe.for(REZOLUS_ARCHIVES)('%s', ([name, original]) => {
  test('Rezolus finds the same series after a seal, and after dropping what it cannot read', async ({ scratch }) => {
    const file = scratch.copy(original);
    const before = series(file);
    expect(before[0].series.length).toBeGreaterThan(5);
    expect((await run(scratch, 'seal', file)).outcome).toBe(name.includes('synth') ? 'incomplete' : 'done');
    expect(series(file)).toEqual(before);
    await run(scratch, 'seal', file, '--drop-unreadable', '--yes');
    expect(column(file, 'SELECT count(*) FROM wal')).toEqual([0n]);
    expect(series(file)).toEqual(before);
    dendro('verify', file);
  });

  test('and after a combine, and a copy', async ({ scratch }) => {
    const [file, other, combined, copy] = [
      scratch.copy(original),
      ...['other', 'combined', 'copy'].map((each) => scratch.path(each)),
    ];
    rezolus('synth', other);
    await run(scratch, 'combine', file, other, '-o', combined);
    await run(scratch, 'copy', combined, '-o', copy);
    const expected = [...series(file), ...series(other)];
    for (const result of [combined, copy]) {
      expect(series(result)).toEqual(expected);
      dendro('verify', result);
    }
  });

  test.for([45, 99])('and in the time that retention keeps, from %i percent on', async (percent, { scratch }) => {
    const file = scratch.copy(original);
    const hasSegments = column(file, 'SELECT count(*) FROM segments')[0] > 0n;
    expect((await expectRetentionToKeep(scratch, file, await partWay(scratch, file, percent))).rows > 0).toBe(
      hasSegments,
    );
  });

  test.for([
    [0, 101],
    [33, 95],
  ])('pyarrow and pandas read an export of %i to %i percent with exact values', async ([start, end], { scratch }) => {
    const [file, sealed] = [scratch.copy(original), scratch.copy(original, 'sealed')];
    const [from, to] = [await partWay(scratch, file, start), await partWay(scratch, file, end)];
    const { rows } = await run(scratch, 'export', file, '-o', 'out', '--from', from, '--to', to);
    // Upstream's seal would discard the values that change their kind.
    if (name.includes('synth')) await run(scratch, 'seal', sealed, '--stream', 'edge');
    dendro('seal', sealed);
    expect(python('check_export.py', scratch.path('out'), sealed, from, to)).toEqual({ rows, problems: [] });
  });
});

test('after a seal, Rezolus also finds the values that changed their kind', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const found = () => rezolus('series', file).sources.flatMap((source) => source.series.filter(isChangeOfKind));
  expect(found()).toEqual([]);
  await run(scratch, 'seal', file);
  expect(found().map((each) => each.samples)).toEqual([2, 2]);
});

describe.for(samples('.parquet').map((path) => [basename(path), path]))('replayed from %s', ([, recording]) => {
  test('labels that were stated only before the cut survive retention', async ({ scratch }) => {
    const file = scratch.path('replayed');
    rezolus('replay', recording, file, '--ticks', 70, '--segment-rows', 20, '--leave-tail');
    await run(scratch, 'seal', file);
    const from = await partWay(scratch, file, 70);
    expect(
      column(file, "SELECT count(*) FROM segments WHERE stream LIKE '%/occupants' AND last_ts < ?", from)[0],
    ).toBeGreaterThan(0n);
    expect((await expectRetentionToKeep(scratch, file, from)).rows).toBeGreaterThan(0);
  });

  test('a killed recorder loses no committed tick to recovery and a seal', async ({ scratch }) => {
    const file = scratch.path('killed');
    const { child, exited, progress } = await startOracle(
      'rezolus',
      12,
      'replay',
      recording,
      file,
      '--segment-rows',
      5,
      '--pace-ms',
      20,
    );
    child.kill('SIGKILL');
    await exited;
    for (const suffix of ['', '-wal']) scratch.copy(file + suffix, `witness${suffix}`);
    const before = series(scratch.path('witness'));

    await run(scratch, 'recover', file);
    await run(scratch, 'seal', file);
    expect(series(file)).toEqual(before);
    expect(Math.max(...before[0].series.map((each) => each.samples))).toBeGreaterThanOrEqual(progress.length);
  });
});
