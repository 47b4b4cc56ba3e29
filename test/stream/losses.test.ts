// What no query meets as an error must still be reported, by every reader.

import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { call } from '../../src-main/api/engine.ts';
import * as cambium from '../../src-main/index.ts';
import { flip, WAL_FRAME } from '../support/damage.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { execute, ownCopy } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const stream = 'sensor/00';

/** What each reader says that it lacks. */
async function complaints(file, output) {
  const board = { shifts: new Map([[1, 0n]]), charts: [{ expression: 'n', most: 1 }], slots: 10 };
  const answers = [
    await cambium.rows({ file, stream }),
    await cambium.sql({ file, query: `SELECT count(*) FROM "${stream}"` }),
    await cambium.coverage({ file, streams: [stream], bucket: '1s' }),
    await call('charts', { file, from: JSON_START, to: JSON_START + 7200n * SECOND, ...board }),
    await cambium.exportArchives({ files: [file], streams: [stream], output }),
  ];
  const [followed, published] = [[], []];
  const following = { streams: [stream], untilEnd: true, onMissed: ({ detail }) => followed.push(detail) };
  for await (const { ack } of await cambium.follow(file, following)) ack();
  await Array.fromAsync(
    cambium.publish(file, {
      onMissed: ({ detail }) => published.push(detail),
      onUnsent: (text) => published.push(text),
    }),
  );
  return [
    ...answers.map(({ leftOut, holes }) => [...leftOut, ...holes].map(({ detail }) => detail)),
    followed,
    published,
  ];
}

test('live rows that a wrong catalog hides', async ({ scratch }) => {
  const file = ownCopy(scratch, 'json-v4');
  execute(file, `UPDATE segments SET last_ts = last_ts + ${3600n * SECOND} WHERE stream = '${stream}' AND seq = 2`);
  expect(await complaints(file, scratch.path('out'))).toEqual(Array(7).fill([expect.stringMatching(/hides them/)]));
  expect((await cambium.rows({ file, stream })).leftOut).toMatchObject([
    { reason: 'hidden-rows', rows: 10, first: JSON_START + 90n * SECOND, last: JSON_START + 99n * SECOND },
  ]);
});

test('commits behind a damaged frame of the -wal', async ({ scratch }) => {
  const original = ownCopy(scratch, 'json-v4');
  const db = new Database(original);
  for (let n = 100n; n < 110n; n++)
    db.prepare('INSERT INTO wal VALUES (1, ?, ?, 0, ?)').run(stream, JSON_START + n * SECOND, Buffer.from('{}'));
  const file = scratch.write('torn', readFileSync(original));
  flip(scratch.copy(`${original}-wal`, 'torn-wal'), 32 + 5 * WAL_FRAME + 500);
  db.close();
  expect(await complaints(file, scratch.path('out'))).toEqual(Array(7).fill([expect.stringMatching(/later commits/)]));
});
