// Runs the manual's shell examples in order, a page at a time, on the sample.

import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { openRecorder, sample } from '../src-main/index.ts';
import { CAMBIUM, runProgram } from './support/cli.ts';
import { ROOT } from './support/files.ts';
import { expect, test } from './support/unit.ts';

const linesIn = (page, language) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/```(\w*)\n([^]*?)```/g)].flatMap(([, own, block]) =>
    own === language ? block.split('\n') : [],
  );

const commandsIn = (page) =>
  linesIn(page, 'sh')
    .map((line) => line.replace('npm run -s cambium --', 'cambium'))
    .filter((line) => /(^|\| )cambium /.test(line));

const TOUR = 'docs/tour.md';
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** Followers stop at the end, and the other machine is this one. */
const STAND_INS = String.raw`
  cambium() { "$NODE" "$MAIN" "$@"; }
  ssh() { shift; "$@"; }
  my-service() { echo '{"at": "2030-01-01T00:00:00Z", "status": 500}'; }
  set -o pipefail`;
const ending = (line) => line.replace(' --follow', '').replace(/^cambium follow .*/, '$& --until-end');

async function prepare(scratch, page) {
  await sample({ output: scratch.path('run.dendro') });
  mkdirSync(scratch.path('recordings'));
  for (const name of ['dump-1.dendro', 'dump-2.dendro', 'recordings/run.dendro'])
    cpSync(scratch.path('run.dendro'), scratch.path(name));
  for (const [fixture, name] of [
    ['json-v4', 'a.dendro'],
    ['json-v5', 'b.dendro'],
  ])
    scratch.fixture(fixture, name);
  scratch.write('latency.json', '{}');
  scratch.write('prices.csv', 'time,symbol,price\n2026-01-01 09:00,AB,1.5\n');
  scratch.write('late.csv', 'time,symbol,price\n2026-01-02 09:00,AB,1.6\n');
  if (!page.includes('following')) return;
  const recorder = await openRecorder(scratch.path('app.dendro'));
  await recorder.record('requests', { status: 500 });
  await recorder.close();
}

/** Expects each of the page's commands to succeed, and returns all that they print. */
async function runPage(scratch, page) {
  await prepare(scratch, page);
  const env = { ...process.env, NODE: CAMBIUM[0], MAIN: CAMBIUM[1], CAMBIUM_HOME: scratch.path('home') };
  let printed = '';
  for (const line of commandsIn(page)) {
    const { status, stdout, stderr } = runProgram(['bash', '-c', `${STAND_INS}\n${ending(line)}`], {
      cwd: scratch.folder,
      env,
    });
    expect([line, status, stderr]).toEqual([line, 0, '']);
    printed += stdout;
  }
  return stripVTControlCharacters(printed);
}

test.skipIf(process.platform === 'win32').for(PAGES.filter((page) => page !== TOUR && commandsIn(page).length > 0))(
  'the commands of %s succeed',
  async (page, { scratch }) => {
    await runPage(scratch, page);
  },
);

test.skipIf(process.platform === 'win32')(
  "the tour's commands succeed, and print what it quotes",
  async ({ scratch }) => {
    const squeezed = (text) => text.replace(/ +/g, ' ');
    const printed = squeezed(await runPage(scratch, TOUR));
    const quoted = linesIn(TOUR, 'text').filter(Boolean);
    expect(quoted).not.toEqual([]);
    for (const line of quoted) expect(printed).toContain(squeezed(line));
  },
);

test("every link between the manual's pages leads to a page, and to a heading in it", () => {
  const anchorsIn = (text) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of PAGES) {
    for (const [, target, anchor] of readFileSync(join(ROOT, page), 'utf8').matchAll(
      /\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g,
    )) {
      const text = readFileSync(target ? join(ROOT, page, '..', target) : join(ROOT, page), 'utf8');
      if (anchor) expect(anchorsIn(text), `${page}: ${target}`).toContain(anchor);
    }
  }
});
