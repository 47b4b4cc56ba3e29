import { readFileSync } from 'node:fs';
import { exportArchives, seal } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { BEFORE_1970, extremesArchive, GREATEST, LEAST } from '../support/extremes.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { readExported, readManifest, readParquet } from '../support/parquet.ts';
import { append, emptyArchive, rows } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

async function exportedText(scratch, file, format) {
  const { files } = await exportArchives({ files: [file], output: scratch.path(format), format });
  return readFileSync(scratch.path(format, files[0].path), 'utf8');
}

test('CSV and JSON Lines are exact', async ({ scratch }) => {
  const file = await extremesArchive(scratch);
  expect(await exportedText(scratch, file, 'csv')).toBe(
    `_ts,_wall_offset,most,least\n${BEFORE_1970.map((ts) => `${ts},0,${GREATEST},${LEAST}\n`).join('')}`,
  );
  expect(await exportedText(scratch, file, 'jsonl')).toBe(
    BEFORE_1970.map((ts) => `{"_ts":${ts},"_wall_offset":0,"most":${GREATEST},"least":${LEAST}}\n`).join(''),
  );
});

test('text that a spreadsheet would run stays text in CSV, and is untouched in JSON Lines', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', [[1, '{"=key":"=1+1","n":-2,"nested":{"a":[1]}}']]);
  await seal({ file });
  append(file, 's', [[2, '{"=key":"","late":"@x"}']]);
  expect(await exportedText(scratch, file, 'csv')).toBe(
    `_ts,_wall_offset,'=key,n,nested,late\n1,0,'=1+1,-2,"{""a"":[1]}",\n2,0,"",,,'@x\n`,
  );
  expect((await exportedText(scratch, file, 'jsonl')).split('\n')[0]).toBe(
    '{"_ts":1,"_wall_offset":0,"=key":"=1+1","n":-2,"nested":{"a":[1]},"late":null}',
  );
});

test('a readable export names columns by metric, and joins a long table to its occupants', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  for (const flags of [
    ['-o', 'stored'],
    ['-o', 'readable', '--readable'],
  ])
    expect(
      (await cambium(scratch, 'export', file, '--source', 'case=groups', '--stream', 'edge/tasks', ...flags)).status,
    ).toBe(0);
  const [stored, occupants, readable] = await Promise.all([
    readExported(scratch.path('stored'), 'edge/tasks'),
    readExported(scratch.path('stored'), 'edge/tasks/occupants'),
    readExported(scratch.path('readable'), 'edge/tasks'),
  ]);
  expect(readManifest(scratch.path('readable')).files).toHaveLength(1);
  const storedName = stored.names.find((name) => stored.fieldMetadata[name].metric === 'task_cpu');
  const title = readable.names.find((name) => /^task_cpu(\{|$)/.test(name));
  expect(readable.rows.map((row) => [row.timestamp, row.comm, row[title]])).toEqual(
    stored.rows.map((row) => [
      row.timestamp,
      occupants.rows.find(({ occupant }) => occupant === row.occupant).comm,
      row[storedName],
    ]),
  );
});

test('the caller store and events go along, and a later export replaces them too', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  await cambium(scratch, 'edit', file, '--event', 'deploy', '--at', 'start+5s');
  const output = scratch.path('out');
  await exportArchives({ files: [file], output, from: JSON_START + 30n * SECOND });
  const { callerStore, sources } = readManifest(output);
  const held = await readParquet(readFileSync(scratch.path('out', callerStore[0].path)));
  expect(held.rows.map(({ name, ts_ns: ts, value }) => [name, ts, String(Buffer.from(value))])).toEqual(
    rows(
      file,
      'SELECT stream, ts, CAST(blob AS TEXT) FROM caller_rows WHERE ts >= ? ORDER BY stream, ts',
      JSON_START + 25n * SECOND,
    ),
  );
  expect(sources[0].events).toMatchObject([{ time: String(JSON_START + 5n * SECOND), description: 'deploy' }]);

  await exportArchives({ files: [file], output, format: 'csv', force: true });
  expect(Object.keys(scratch.state()).filter((name) => name.endsWith('.parquet'))).toEqual([]);
});
