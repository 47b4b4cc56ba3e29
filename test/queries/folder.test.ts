import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { call } from '../../src-main/api/engine.ts';
import { combine, maintain, thin } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { SECOND } from '../support/files.ts';
import { execute } from '../support/sql.ts';
import { steadyRecording } from '../support/thinning.ts';
import { expect, test } from '../support/unit.ts';

/** Only `peak` has the gauge's spike, at second 100. */
async function fleet(scratch) {
  mkdirSync(scratch.path('sub'));
  return [
    await steadyRecording(scratch, 'calm', [120, 180]),
    scratch.fixture('json-v4'),
    scratch.write('junk.dendro', 'text'),
    await steadyRecording(scratch, 'sub/peak'),
  ];
}

test.for(['free > 50', '50 < free'])('find says where %s, and gives every peak', async (expression, { scratch }) => {
  const spike = 100n * SECOND;
  expect(await call('find', { inputs: await fleet(scratch), expression })).toMatchObject([
    { failure: null, matches: [], peak: { value: 10 } },
    { failure: { kind: 'query' }, peak: null },
    { failure: { kind: 'not-an-archive' } },
    { matches: [{ first: spike, last: spike }], duration: SECOND, peak: { value: 1000, time: spike } },
  ]);
});

test('time in which several sources match counts once', async ({ scratch }) => {
  const files = [await steadyRecording(scratch, 'a', [0, 60]), await steadyRecording(scratch, 'b', [60, 120])];
  execute(files[1], `UPDATE sources SET uuid = '${randomUUID()}'`);
  const { output } = await combine({ files, output: scratch.path('both') });
  expect(await call('find', { inputs: [output], expression: 'free >= 0' })).toMatchObject([
    { duration: 180n * SECOND },
  ]);
});

test('a query sums up a tree, highest first, also once it is thinned, and names what it cannot read', async ({
  scratch,
}) => {
  await thin({ file: (await fleet(scratch))[3], every: '1m' });
  const { status, stdout } = await cambium(scratch, 'query', '.', 'free', '--summary', '--recursive', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    3,
    {
      series: [{ max: 1000, maxAt: String(100n * SECOND) }, { max: 10 }],
      holes: [{ detail: expect.stringMatching(/^junk.dendro is not/) }],
    },
  ]);
});

test("a folder's pulse tells which summaries are stale, and what the last run did", async ({ scratch }) => {
  const inputs = await fleet(scratch);
  const pulse = () => call('folderPulse', { path: scratch.folder });
  const [before, summaries] = [await pulse(), await call('summaries', { inputs })];
  expect(before).toMatchObject({
    archives: summaries.map(({ file, revision }) => ({ file, revision })),
    maintained: null,
  });
  expect(summaries).toMatchObject([
    { rows: 120, isFinished: true, thinned: null },
    { problem: null },
    { problem: { kind: 'not-an-archive' }, bytes: 4 },
    { rows: 300 },
  ]);

  const receipt = await maintain({ folders: [scratch.folder], thinAfter: '1d', every: '1m' });
  const after = await pulse();
  expect(after.archives.map(({ revision }, place) => revision !== summaries[place].revision)).toEqual(
    receipt.archives.map(({ outcome }) => outcome === 'done'),
  );
  expect(after.maintained).toMatchObject({
    headline: receipt.headline,
    archives: receipt.archives.filter(({ outcome }) => outcome !== 'unchanged'),
  });
  expect(await call('summaries', { inputs: [inputs[0]] })).toMatchObject([{ thinned: { every: 60n * SECOND } }]);
});
