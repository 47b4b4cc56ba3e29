import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { byUtf8 } from '../../src-main/common/collections.ts';
import { formatSize } from '../../src-main/common/words.ts';

test('sizes are decimal with three digits', () => {
  const sizes = [0, 999, 1000, 95_800, 999_600, 1_370_000_000];
  expect(sizes.map(formatSize)).toEqual(['0 B', '999 B', '1.00 kB', '95.8 kB', '1.00 MB', '1.37 GB']);
});

test('names sort as their UTF-8 bytes do', async () => {
  const name = fc.string({ unit: fc.constantFrom('a', 'B', 'é', '\uffff', '😀', '😁') });
  const property = fc.property(
    name,
    name,
    (a, b) => Math.sign(byUtf8(a, b)) === Buffer.compare(Buffer.from(a), Buffer.from(b)),
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect(['😀', '\uffff'].sort(byUtf8)).toEqual(['\uffff', '😀']);
});
