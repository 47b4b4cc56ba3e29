import { commandGroups, commandNames } from '../support/cli.ts';
import { cambium } from '../support/command.ts';
import { expect, test } from '../support/unit.ts';

test('the help puts every command under a heading that says what it is for', () => {
  const groups = commandGroups();
  expect(Object.keys(groups)).toEqual([
    'Look at a recording',
    'Share it, or bring data in',
    'Keep archives small',
    'Check and mend',
    'Describe and sign',
    'Record and follow',
    'Learn more',
  ]);
  expect(groups['Check and mend']).toEqual(['verify', 'recover']);
  expect(groups['Learn more']).toEqual(['help']);
});

test("each command's example uses only its own flags", async ({ scratch }) => {
  for (const name of commandNames()) {
    const { stdout } = await cambium(scratch, name, '--help');
    const own = [...stdout.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap(([, ...flags]) => flags);
    const [, example] = new RegExp(`Example:\\n {2}cambium ${name} ([^|]+)`).exec(stdout);
    expect(own).toEqual(expect.arrayContaining(example.match(/(?<=^| )--?[a-z][\w-]*/g) ?? []));
  }
});
