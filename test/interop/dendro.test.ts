import { describe } from 'vitest';
import * as cambium from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { dendro, digests, generate, python, RELEASES, startOracle } from './oracles.ts';

const [from, to] = [JSON_START + 310n * SECOND, JSON_START + 750n * SECOND];

describe.for(RELEASES)('%s', ([, release]) => {
  test('has the same catalog as Cambium', async ({ scratch }) => {
    const file = generate(scratch.path('a'), release, '--leave-tail');
    const ours = (await cambium.info({ file })).sources.map(({ uuid, streams }) => [
      uuid,
      streams.map((stream) => [
        stream.name,
        {
          segments: stream.segments,
          sealed: stream.sealedRows,
          live: stream.liveRows,
          span: [`${stream.first}`, `${stream.last}`],
        },
      ]),
    ]);
    expect(ours).toEqual(
      dendro(...release, 'describe', file).sources.map(({ uuid, streams }) => [uuid, Object.entries(streams)]),
    );
  });

  test('finds the same rows after a seal, a combine and a copy, and resumes each', async ({ scratch }) => {
    const files = [
      generate(scratch.path('a'), release, '--leave-tail'),
      generate(scratch.path('b'), release, '--host', 'db'),
    ];
    const before = files.map((file) => digests(file, ...release));
    await cambium.combine({ files, output: scratch.path('combined') });
    await cambium.copy({ file: files[0], output: scratch.path('copy') });
    expect((await cambium.seal({ file: files[0] })).rows).toBe(600);

    for (const [name, expected] of [
      ['a', before[0]],
      ['copy', before[0]],
      ['combined', before.flat()],
    ]) {
      expect(digests(scratch.path(name), ...release)).toEqual(expected);
      dendro(...release, 'resume', scratch.path(name), '--rows', 5);
      dendro(...release, 'verify', scratch.path(name));
      expect(digests(scratch.path(name), ...release)[0].streams[0].decoded).toBe(705);
    }
  });

  test("keeps the rows that upstream's own retention keeps", async ({ scratch }) => {
    const file = generate(scratch.path('a'), release, '--leave-tail');
    const theirs = scratch.copy(file, 'theirs');
    dendro('evict', theirs, '--before', from);
    expect((await cambium.evict({ files: [file], before: from })).rows).toBe(1800);
    expect(digests(file, ...release).map(({ streams }) => streams)).toEqual(
      digests(theirs).map(({ streams }) => streams),
    );
    dendro(...release, 'verify', file);
  });

  test('wrote exactly the values that an export holds', async ({ scratch }) => {
    const file = generate(scratch.path('a'), release, '--leave-tail');
    await cambium.exportArchives({ files: [file], output: scratch.path('out'), from, to });
    dendro('seal', file);
    expect(python('check_export.py', scratch.path('out'), file, from, to)).toEqual({ rows: 6 * 350, problems: [] });
  });

  test('records undisturbed while Cambium reads and copies', async ({ scratch }) => {
    const [file, unwatched] = [scratch.path('live'), scratch.path('unwatched')];
    const shape = ['--rows', 400, '--segment-rows', 7];
    const { child, exited } = await startOracle('dendro', 1, ...release, 'generate', file, ...shape, '--pace-ms', 10);
    await cambium.copy({ file, output: scratch.path('copy') });
    while (child.exitCode === null) {
      for (const { sealedRows, liveRows, first, last } of (await cambium.info({ file })).sources[0].streams) {
        expect(BigInt(sealedRows + liveRows)).toBe((last - first) / SECOND + 1n);
      }
    }
    expect(await exited).toEqual([0, null]);
    dendro(...release, 'generate', unwatched, ...shape);
    expect(digests(file, ...release)[0].streams).toEqual(digests(unwatched, ...release)[0].streams);
    expect(digests(scratch.path('copy'), ...release)[0].streams[0].decoded).toBeGreaterThan(0);
  });

  test('loses no acknowledged row to a kill and a recovery', async ({ scratch }) => {
    const file = scratch.path('killed');
    const { child, exited, progress } = await startOracle(
      'dendro',
      40,
      ...release,
      'generate',
      file,
      '--segment-rows',
      15,
      '--pace-ms',
      5,
    );
    child.kill('SIGKILL');
    await exited;
    expect((await cambium.recover({ file })).rescuedRows).toBeGreaterThan(0);
    expect(scratch.names()).toEqual(['killed']);
    expect(digests(file, ...release)[0].streams[0].decoded).toBeGreaterThanOrEqual(progress.length);
  });

  test('reads the sample', async ({ scratch }) => {
    const { rows } = await cambium.sample({ output: scratch.path('sample') });
    dendro(...release, 'verify', scratch.path('sample'));
    // dendro cannot decode Rezolus's live rows.
    await cambium.seal({ file: scratch.path('sample') });
    const streams = digests(scratch.path('sample'), ...release).flatMap((source) => source.streams);
    expect(streams.reduce((total, { decoded }) => total + decoded, 0)).toBe(rows);
  });
});

test.for([
  ['reader', []],
  ['editor', ['--exclusive']],
])("upstream's %s keeps a change out", async ([, flags], { scratch }) => {
  const file = scratch.fixture('json-v5');
  const { child, exited } = await startOracle('dendro', 1, 'hold', file, ...flags);
  await expectFailure(cambium.seal({ file }), 'in-use', /another program has it open/);
  child.stdin.end();
  await exited;
  expect((await cambium.seal({ file })).rows).toBe(40);
});
