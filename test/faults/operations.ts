// Every operation that changes or creates a file, each with the folder that it starts from.

import { hash } from 'node:crypto';
import { cpSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as cambium from '../../dist/index.js';
import { startRecorder } from '../support/recorder.ts';
import { execute } from '../support/sql.ts';
import { recorded, rowsFrom } from './archives.ts';

const moveOut = (before) => (file, cold) => cambium.evict({ files: [file], cold, before });

const TIMED = { time: 't', timeUnit: 'ns' };
const writeCsv = (file) =>
  writeFileSync(
    `${file}.csv`,
    `t,text\n${Array.from({ length: 3000 }, (_, row) => `${20_000 - row},${hash('sha512', String(row))}\n`).join('')}`,
  );

/** `run` gets the archive and the name of a second file. `prepare` gets the same, beforehand. */
export const OPERATIONS = {
  seal: { run: (file) => cambium.seal({ file }) },
  compact: { run: (file) => cambium.compact({ files: [file], full: true }) },
  evict: { run: (file) => cambium.evict({ files: [file], before: 2001n }) },
  'evict to a new cold archive': { run: moveOut(2001n) },
  'evict to an old cold archive': { prepare: moveOut(401n), run: moveOut(2001n) },
  restore: { prepare: moveOut(2001n), run: (file, cold) => cambium.restore({ file, cold }) },
  edit: { run: (file) => cambium.edit({ file, sources: ['host=a'], labels: { arm: 'a' } }) },
  drop: { run: (file) => cambium.drop({ file, streams: ['a/*'] }) },
  'put a document': {
    schema: 5,
    run: (file) => cambium.putDocument({ file, kind: 'k', name: 'n', schema: 's', body: `"${'x'.repeat(300_000)}"` }),
  },
  append: {
    async run(file) {
      await using writer = await cambium.openWriter(file);
      const source = await writer.resumeSource(1);
      await source.append(rowsFrom('a/large', 10_000, 2000));
      await source.seal();
    },
  },
  recover: {
    async prepare(file) {
      execute(file, "UPDATE segments SET bytes = substr(bytes, 9) || 'cut' WHERE seq % 7 = 3");
      const recorder = await startRecorder(file, 'a/small');
      await recorder.append(50);
      await recorder.kill();
    },
    run: (file) => cambium.recover({ file }),
  },
  salvage: { prepare: (file) => truncateSync(file, 500_000), run: (file, output) => cambium.recover({ file, output }) },
  trim: { run: (file, output) => cambium.trim({ file, output, from: 1050n, to: 4100n }) },
  combine: { run: (file, output) => cambium.combine({ files: [file], output }) },
  copy: { run: (file, output) => cambium.copy({ file, output }) },
  export: { run: (file, output) => cambium.exportArchives({ files: [file], output }) },
  import: {
    run: (file, output) => cambium.importFiles({ inputs: [`${file}.csv`], output, ...TIMED }),
    prepare: writeCsv,
  },
  'import into an archive': {
    prepare: writeCsv,
    run: (file) =>
      cambium.importFiles({ inputs: [`${file}.csv`], into: file, labels: { host: 'a' }, stream: 'a/small', ...TIMED }),
  },
  sample: { run: (_, output) => cambium.sample({ output }) },
};

export const runIn = (folder, name) => OPERATIONS[name].run(join(folder, 'archive'), join(folder, 'other'));

/** Makes the folders `before` and `after` in `folder`. */
export async function rehearse(folder, name, run = runIn) {
  const [before, after] = ['before', 'after'].map((state) => join(folder, state));
  const { schema, prepare } = OPERATIONS[name];
  mkdirSync(before);
  await recorded(join(before, 'archive'), { schema });
  await prepare?.(join(before, 'archive'), join(before, 'other'));
  cpSync(before, after, { recursive: true });
  await run(after, name);
  return { before, after };
}
