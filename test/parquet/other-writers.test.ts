// Flaws in a footer that other readers pass over, and that say nothing of the values.

import * as cambium from '../../src-main/index.ts';
import { archiveOf, parquetSegment, withFooter } from '../support/segments.ts';
import { expect, test } from '../support/unit.ts';

test.for([
  ['no count of rows for the file', (footer) => (footer.field_3 = 0n)],
  [
    'an offset of 0 for no dictionary',
    ({
      field_4: [
        {
          field_1: [chunk],
        },
      ],
    }) => {
      const fields = Object.entries({ ...chunk.field_3, field_11: 0n });
      chunk.field_3 = Object.fromEntries(fields.sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })));
    },
  ],
  [
    'a list of another type than the format says',
    (footer) => (footer.field_4[0].field_1[0].field_3.field_16 = { field_2: [1] }),
  ],
])('a segment with %s is sound', async ([, change], { scratch }) => {
  const segment = parquetSegment(1, 3);
  const file = await archiveOf(scratch, { s: [{ ...segment, bytes: withFooter(segment.bytes, change) }] });
  expect((await cambium.verify({ file, deep: true })).findings).toEqual([]);
  expect((await cambium.rows({ file, stream: 's' })).rows).toHaveLength(3);
});
