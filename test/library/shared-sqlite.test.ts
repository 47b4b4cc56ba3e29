// SQLite's URI file names can be turned on only before its first use, which a program may make before it imports Cambium.

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { crash } from '../support/recorder.ts';
import { column } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

test('jobs work in a program that opened the archive with its own better-sqlite3 first', async ({ scratch }) => {
  const [file, crashed] = [scratch.fixture('json-v5'), await crash(scratch.fixture('json-v5', 'crashed'), 5)];
  const script = `
    import Database from 'better-sqlite3';
    const [file, crashed, folder] = process.argv.slice(1);
    const own = new Database(file);
    own.pragma('user_version');
    const cambium = await import(${JSON.stringify(pathToFileURL(join(ROOT, 'dist/index.js')))});
    for (const each of [file, crashed]) await cambium.copy({ file: each, output: each + '.copy' });
    const { archives } = await cambium.planMaintain({ folders: [folder] });
    own.close();
    console.log(archives.length);`;
  const run = runProgram([process.execPath, '--input-type=module', '-e', script, file, crashed, scratch.folder], {
    cwd: ROOT,
    env: { ...process.env, SQLITE_USE_URI: undefined },
  });
  expect(run).toEqual({ status: 0, stdout: '4\n', stderr: '' });
  expect(scratch.names().filter((name) => !name.startsWith('crashed-'))).toEqual([
    'crashed',
    'crashed.copy',
    'json-v5.dendro',
    'json-v5.dendro.copy',
  ]);
  expect(column(`${crashed}.copy`, 'SELECT count(*) FROM wal')).toEqual(column(crashed, 'SELECT count(*) FROM wal'));
});
