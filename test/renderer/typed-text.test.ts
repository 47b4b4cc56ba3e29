import { expect, test } from 'vitest';
import { withOffset } from '../../src-main/common/time-parse.ts';
import { labelsIn, patternsIn } from '../../src-renderer/sheets/parts/typed-lists.ts';
import { nameAmong, withHome } from '../../src-renderer/state/paths.ts';

test.each([
  [' ', {}],
  ['site=New York', { site: 'New York' }],
  ['arm = b', { arm: 'b' }],
  ['arm = b site = New York, NY,', { arm: 'b', site: 'New York, NY' }],
  ['arm=a,build id=7', { arm: 'a', 'build id': '7' }],
  ['query=a=b', { query: 'a=b' }],
  ['arm', undefined],
  ['arm=, site=x', undefined],
])('the labels in "%s"', (text, labels) => {
  expect(labelsIn(text)).toEqual(labels && new Map(Object.entries(labels)));
});

test('a comma in braces does not part two columns', () => {
  expect(patternsIn('n, cpu{id=0,state=user},{a,b}*,')).toEqual(['n', 'cpu{id=0,state=user}', '{a,b}*']);
});

test('files of one name show as many folders as tell them apart', () => {
  const files = ['/x/a/run', '/y/a/run', '/x/b/run', '/x/rerun', 'D:\\c\\out', 'D:\\d\\out'];
  const names = ['x/a/run', 'y/a/run', 'b/run', 'rerun', 'c\\out', 'd\\out'];
  expect(files.map((file) => nameAmong(file, files))).toEqual(names);
});

test('only a leading ~ by itself is the home folder', () => {
  const typed = ['~', '~/out', '~out', 'a/~/b'];
  expect(typed.map((path) => withHome(path, '/h'))).toEqual(['/h', '/h/out', '~out', 'a/~/b']);
});

test('only a bare time is given the day', () => {
  expect(['16:05', 'end', '25:00'].map((text) => withOffset(text, { rows: undefined, day: 5n }))).toEqual([
    '1970-01-01T16:05:00Z',
    'end',
    '25:00',
  ]);
});
