import { readArchive } from '../../src-main/archive/read.ts';
import { encodeTail } from '../../src-main/encoders/tail.ts';
import { append, emptyArchive, numbered } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

function encodeWith(scratch, encode, rows = [10, 20, 30].map((ts) => [ts, 'x'])) {
  const file = emptyArchive(scratch);
  append(file, 's', rows);
  const tail = { key: { sourceId: 1, stream: 's' }, encoder: { version: 'test/1', encode }, streams: new Set(['s']) };
  return readArchive(file, (snapshot) => encodeTail(snapshot, tail, () => undefined));
}

const claiming = (rows, first, last) => () => ({ rows, first, last, bytes: Buffer.from('x') });

test.for([
  ['skips a middle row', claiming(2, 10n, 30n), /claims 2 rows for a span that holds 3/],
  ['claims a row too many', claiming(4, 10n, 30n), /claims 4 rows/],
  ['starts before its input', claiming(3, 5n, 30n), /starts at 5/],
  ['ends between two rows', claiming(2, 10n, 25n), /ends at 25/],
  ['runs backwards', claiming(1, 30n, 10n), /ends before it starts/],
  ['throws', () => JSON.parse('{'), /test\/1 encoder failed on s: /],
])('an encoder that %s is refused', ([, encode, message], { scratch }) =>
  expectFailure(encodeWith(scratch, encode), 'encoder', message),
);

test('a skipped leading row is counted as lost, and a trailing one stays live', async ({ scratch }) => {
  const { unreadable } = await encodeWith(scratch, claiming(1, 20n, 20n));
  expect([...unreadable.keys()]).toEqual([10n]);
});

test('a row left at the end of one part is counted once the next part shadows it', async ({ scratch }) => {
  const allButLast = (_, rows) => claiming(rows.length - 1, rows[0].ts, rows.at(-2).ts)();
  const { unreadable } = await encodeWith(scratch, allButLast, numbered(0, 20_010));
  expect([...unreadable.keys()]).toEqual([19_999n]);
});
