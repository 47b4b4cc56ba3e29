import { join } from 'node:path';
import { describe } from 'vitest';
import * as cambium from '../../src-main/index.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { JSON_START, ROOT, SECOND } from '../support/files.ts';
import { killAtRandom } from '../support/kill.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { reading, reopening } from '../support/writing.ts';
import { dendro, digests, generate, RELEASES, REZOLUS_ARCHIVES, series, startOracle } from './oracles.ts';

const decodedIn = (file, release) => digests(file, ...release)[0].streams.map(({ decoded }) => decoded);

describe.for(RELEASES)('%s', ([, release]) => {
  test.for([[[]], [['--leave-tail']]])(
    'finds in what Cambium wrote the rows that it writes itself %j',
    async ([flags], { scratch }) => {
      const shape = ['--rows', '700', '--commit-rows', '50', ...flags];
      const [ours, theirs] = [scratch.path('ours'), scratch.path('theirs')];
      expect(runProgram([process.execPath, join(ROOT, 'test/bench/append.ts'), ours, ...shape]).stderr).toBe('');
      dendro(...release, 'generate', theirs, ...shape);
      dendro(...release, 'verify', ours);
      const withoutUuid = (file) => digests(file, ...release).map((source) => ({ ...source, uuid: null }));
      expect(withoutUuid(ours)).toEqual(withoutUuid(theirs));
    },
  );

  test('and Cambium resume each other in turn', async ({ scratch }) => {
    const file = generate(scratch.path('a'), release, '--leave-tail');
    for (let round = 1; round <= 2; round++) {
      const writer = await reopening(file);
      const { last } = (await cambium.info({ file })).sources[0].streams[0];
      const source = await writer.resumeSource(1, { clockAnchor: last + SECOND });
      await source.append([{ stream: 'sensor/00', ts: last + SECOND, data: { n: round } }]);
      await source.addEvent({ time: last, description: 'ours' });
      if (round === 1) await source.seal();
      await writer.close();
      dendro(...release, 'resume', file, '--rows', 5);
      dendro(...release, 'verify', file);
    }
    expect(decodedIn(file, release)).toEqual([712, 710, 710]);
    const [{ writerSessions, events }] = (await cambium.info({ file })).sources;
    expect([writerSessions.length, events.length]).toEqual([5, 6]);
  });

  test('resumes a rolling recording of the command, and a killed writer', async ({ scratch }) => {
    const input = Array.from({ length: 500 }, (_, n) => `{"t":${JSON_START + BigInt(n) * SECOND}}`).join('\n');
    runProgram([...CAMBIUM, 'record', scratch.path('rolled'), '--stream', 'a', '--time', 't', '--keep', '1m'], {
      input,
    });
    const confirmed = await killAtRandom(scratch.path('killed'), 1, 0.5);
    for (const [name, least] of [
      ['rolled', 61],
      ['killed', confirmed],
    ]) {
      dendro(...release, 'resume', scratch.path(name), '--rows', 5);
      dendro(...release, 'verify', scratch.path(name));
      expect(decodedIn(scratch.path(name), release)[0]).toBeGreaterThanOrEqual(least);
    }
  });
});

test("upstream's editor and Cambium's writer keep each other out", async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  const { child, exited } = await startOracle('dendro', 1, 'hold', file, '--exclusive');
  await expectFailure(cambium.openWriter(file), 'in-use', /another program/);
  child.stdin.end();
  await exited;
  await reopening(file);
  expect(() => dendro('seal', file)).toThrow(/in use|another/i);
});

test("documents pass between upstream and Cambium, through upstream's copy too", async ({ scratch }) => {
  const [file, name] = [scratch.fixture('json-v5'), { kind: 'k', name: 'n' }];
  await cambium.putDocument({ file, ...name, schema: 's', body: '1' });
  dendro('put-document', file, 'k', 'n', '2');
  await cambium.deleteDocument({ file, ...name });
  const history = await cambium.documentHistory({ file, ...name });
  expect(history.map(({ body, displaced }) => [body, displaced])).toEqual([
    ['1', false],
    ['2', false],
    [null, false],
  ]);
  dendro('copy', scratch.path('copy'), file);
  expect(await cambium.documentHistory({ file: scratch.path('copy'), ...name })).toEqual(history);
});

// The synthetic archives have rows that cannot be read, which a writer refuses to seal past.
test.for(REZOLUS_ARCHIVES.filter(([name]) => !name.includes('synth')))(
  'Rezolus finds the same series after a writer seals %s',
  async ([, original], { scratch }) => {
    const file = scratch.copy(original);
    const before = series(file);
    const reader = await reading(file);
    const { sources } = await reader.info();
    await reader.close();
    const writer = await reopening(file, { encoder: 'metriken-archive/1' });
    for (const { id } of sources) await (await writer.resumeSource(id)).seal({ maxRows: 3 });
    await writer.close();
    expect(series(file)).toEqual(before);
  },
);
