import { mkdirSync, truncateSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const changed = (sql) => (scratch) => execute(scratch.fixture('json-v5', 'bad'), sql);
const cutTo = (bytes) => (scratch) => truncateSync(scratch.fixture('json-v5', 'bad'), bytes);

test.for([
  ['missing', () => undefined, 'not-found', /bad does not exist/],
  ['empty', (scratch) => scratch.write('bad', ''), 'not-an-archive', /bad is empty/],
  ['one byte', (scratch) => scratch.write('bad', '\n'), 'not-an-archive', /not a SQLite file/],
  ['text', (scratch) => scratch.write('bad', 'time,value\n'.repeat(50)), 'not-an-archive', /not a SQLite file/],
  ['Parquet', (scratch) => scratch.write('bad', 'PAR1'.repeat(50)), 'not-an-archive', /is a Parquet file/],
  ['a folder', (scratch) => mkdirSync(scratch.path('bad')), 'not-an-archive', /is a folder/],
  ['another database', changed('PRAGMA application_id = 0'), 'not-an-archive', /SQLite file, but not a dendro archive/],
  ['newer', changed('PRAGMA user_version = 6'), 'unsupported', /schema 6, but Cambium reads 4 and 5.*newer/],
  ['cut in its header', cutTo(60), 'damaged', /truncated: it has 60 of/],
  ['cut in half', cutTo(61_440), 'damaged', /truncated: it has 61,440 of its 126,976 bytes/],
  ['cut in its last page', cutTo(126_000), 'damaged', /truncated: it has 126,000 of/],
  ['without a table', changed('DROP TABLE wal'), 'damaged', /has no wal table/],
  [
    'with a view for a table',
    changed('ALTER TABLE wal RENAME TO w; CREATE VIEW wal AS SELECT * FROM w'),
    'damaged',
    /has no wal table/,
  ],
])('every call refuses a file that is %s, and touches nothing', async ([, make, kind, message], { scratch }) => {
  make(scratch);
  const [file, good, output] = [scratch.path('bad'), scratch.fixture('json-v4'), scratch.path('out')];
  const before = scratch.state();
  const calls = [
    () => cambium.info({ file }),
    () => cambium.callerNames({ file }),
    () => cambium.seal({ file }),
    () => cambium.evict({ files: [good, file], keep: '1s' }),
    () => cambium.recover({ file }),
    () => cambium.copy({ file, output }),
    () => cambium.combine({ files: [good, file], output }),
    () => cambium.exportArchives({ files: [good, file], output }),
  ];
  for (const call of calls) await expectFailure(call(), kind, message);
  expect(scratch.state()).toEqual(before);
});
