import { expect, test } from 'vitest';
import { parentOf } from '../../src-renderer/state/paths.ts';

test.each([
  ['/runs/a.dendro', '/runs'],
  ['/a.dendro', '/'],
  ['D:\\runs\\a.dendro', 'D:\\runs'],
  ['D:\\a.dendro', 'D:\\'],
])('the folder of %s is %s', (path, folder) => {
  expect(parentOf(path)).toBe(folder);
});
