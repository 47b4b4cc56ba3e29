import { call } from '../../src-main/api/engine.ts';
import { seal } from '../../src-main/index.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

/** Rows are at 10, 20 and so on. The last list stays unsealed. */
async function historyOf(scratch, pieces, range) {
  const file = emptyArchive(scratch);
  let time = 0;
  for (const rows of pieces) {
    await seal({ file });
    append(
      file,
      's',
      rows.map((row) => [(time += 10), JSON.stringify(row)]),
    );
  }
  const { changes } = await call('schemaHistory', { file, sourceId: 1, stream: 's', ...range });
  const named = (sign, columns) => columns.filter(({ name }) => name[0] !== '_').map(({ name }) => sign + name);
  return changes.map(({ time, added, removed, changed }) =>
    [
      time,
      ...named('+', added),
      ...named('-', removed),
      ...named(
        '~',
        changed.map(({ after }) => after),
      ),
    ].join(' '),
  );
}

const [A, B, AB] = [{ a: 1 }, { b: 1 }, { a: 1, b: 1 }];

test.for([
  ['within the only piece', [[A, AB, AB, B]], ['10 +a', '20 +b', '40 -a']],
  ['within later pieces', [[A, A], [A, AB], [AB, A], [A]], ['10 +a', '40 +b', '60 -b']],
  ['at the seams', [[A], [AB], [A]], ['10 +a', '20 +b', '30 -b']],
  [
    'with values now and then',
    [
      [AB, A],
      [A, AB],
    ],
    ['10 +a +b'],
  ],
  ['twice', [[AB, A], [A], [A, AB]], ['10 +a +b', '20 -b', '50 +b']],
  [
    'with another type',
    [
      [AB, A],
      [A, { a: 1, b: 'text' }],
    ],
    ['10 +a +b', '40 ~b'],
  ],
])(
  'a column appears with its first value and vanishes after its last: %s',
  async ([, pieces, history], { scratch }) => {
    expect(await historyOf(scratch, pieces)).toEqual(history);
  },
);

test('a range starts with the columns of its start, and has no later change', async ({ scratch }) => {
  const pieces = [[{ old: 1 }, A, AB, AB, B]];
  expect(await historyOf(scratch, pieces, { from: 20n, to: 50n })).toEqual(['20 +a', '30 +b']);
});
