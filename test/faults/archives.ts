// Archives to do harm to.

import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createWriter } from '../../dist/index.js';
import { append, execute, numbered } from '../support/sql.ts';
import { recordsOf } from './records.ts';

const noise = (seed, length) =>
  hash('sha512', String(seed))
    .repeat(Math.ceil(length / 128))
    .slice(0, length);

export const rowsFrom = (stream, first, count, width = 40) =>
  Array.from({ length: count }, (_, index) => {
    const n = first + index;
    return { stream, ts: BigInt(n), data: JSON.stringify({ n, text: noise(`${stream}${n}`, width) }) };
  });

const recordings = new Map();

/** A source for each host, each with small and large segments, a tail of short rows and one of long rows. */
export async function recorded(file, options = {}) {
  const key = JSON.stringify(options);
  if (!recordings.has(key)) recordings.set(key, readFileSync(await record(file, options)));
  writeFileSync(file, recordings.get(key));
  return file;
}

async function record(file, { schema = 4, rounds = 20, hosts = ['a', 'b'] }) {
  const writer = await createWriter(file, { schema });
  for (const host of hosts) {
    const source = await writer.addSource({ labels: { host } });
    for (let round = 0; round < rounds; round++) {
      await source.append([
        ...rowsFrom(`${host}/small`, 1 + round * 200, 5),
        ...rowsFrom(`${host}/large`, 1 + round * 200, 200),
      ]);
      await source.seal();
    }
    await source.append([
      ...rowsFrom(`${host}/small`, 1 + rounds * 200, 300),
      ...rowsFrom(`${host}/large`, 1 + rounds * 200, 8, 9000),
    ]);
  }
  await writer.close();
  return file;
}

/** Its free pages hold old segments, and old rows that would be live if they came back. `FILE.deleted` lists them. */
export async function withDeletions(file, options) {
  const before = recordsOf(await recorded(file, options));
  execute(
    file,
    `PRAGMA secure_delete = OFF; DELETE FROM segments WHERE seq < 10;
     DELETE FROM wal WHERE source_id = 2 AND ts % 1000 BETWEEN 3 AND 250;
     DELETE FROM wal WHERE source_id = 2 AND ts % 1000 > 250`,
  );
  // These take the rowids of deleted rows.
  append(file, 'later', numbered(1, 60));
  const kept = new Set(recordsOf(file).map(({ identity }) => identity));
  writeFileSync(`${file}.deleted`, before.flatMap(({ identity }) => (kept.has(identity) ? [] : identity)).join('\n'));
  return file;
}
