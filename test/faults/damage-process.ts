// Damages copies of an archive and puts each to Cambium. Prints a line of JSON for each, with whatever went wrong.
// Arguments: the archive, and the first and last seed.

import { existsSync, readFileSync } from 'node:fs';
import * as cambium from '../../dist/index.js';
import { dendro } from '../interop/oracles.ts';
import { Scratch } from '../support/files.ts';
import { column } from '../support/sql.ts';
import { DAMAGE } from './damage.ts';
import { recordsOf, total } from './records.ts';
import { randomFrom } from './scale.ts';

const [archive, firstSeed, lastSeed] = process.argv.slice(2);
const home = new Scratch();
const original = readFileSync(archive);
const records = recordsOf(home.copy(archive));
const deleted = new Set(existsSync(`${archive}.deleted`) ? readFileSync(`${archive}.deleted`, 'utf8').split('\n') : []);
const wholeExport = await cambium.planExport({ files: [home.copy(archive)], output: home.path('out') });
home.remove();

async function trial(scratch, seed) {
  const kind = Object.keys(DAMAGE)[seed % Object.keys(DAMAGE).length];
  const { bytes, isTouched } = DAMAGE[kind](original, randomFrom(seed));
  const [file, output] = [scratch.write('damaged', bytes), scratch.path('recovered')];
  const intact = records.filter(({ pages }) => !pages.some(isTouched));
  const problems = [];
  const expect = (holds, problem) => void (holds || problems.push(problem));
  const attempt = (call) =>
    call.catch((error) => expect(error.name === 'CambiumError' && error.kind !== 'internal', error.stack));

  await attempt(cambium.info({ file }));
  const verification = await attempt(cambium.verify({ file, deep: true }));
  const exported = await attempt(cambium.exportArchives({ files: [file], output: scratch.path('export') }));
  expect(exported?.outcome !== 'done' || exported.rows >= wholeExport.rows, 'a partial export passes as complete');
  const receipt = await attempt(cambium.recover({ file, output }));
  expect(readFileSync(file).equals(bytes), 'the input has changed');
  expect(!scratch.names().some((name) => /^\.|-(wal|shm|journal)$/.test(name)), `there is litter: ${scratch.names()}`);
  const result = {
    seed,
    kind,
    problems,
    intact: total(intact),
    saved: 0,
    revived: 0,
    outcome: receipt?.outcome ?? 'refused',
  };
  expect(receipt || total(intact) === 0, 'it was refused, though rows are intact');
  if (!receipt) return result;

  const saved = recordsOf(output);
  const savedIds = new Set(saved.map(({ identity }) => identity));
  const kept = total(intact.filter(({ identity }) => savedIds.has(identity)));
  expect(kept === total(intact), `${total(intact) - kept} intact rows are not saved`);
  const revived = saved.filter(({ identity }) => deleted.has(identity)).length;
  const isWarned = receipt.notes.some(({ code }) => code === 'doubtful-records');
  expect(revived === 0 || isWarned, `${revived} deleted records are back`);

  const missing = total(records) - receipt.sealedRows - receipt.liveRows;
  const isUncounted = receipt.holes.some(
    ({ stream, detail }) => stream !== null || /^(Segments|Unsealed)/.test(detail),
  );
  expect(missing <= receipt.lostRows || isUncounted, `${missing} rows are lost, but ${receipt.lostRows} reported`);
  expect(missing <= 0 || verification?.sound !== true, 'verify calls it sound');
  const { findings } = await cambium.verify({ file: output, deep: true });
  const remaining = findings.filter(({ level }) => level === 'error');
  const isAdmitted = receipt.notes.some(({ code }) =>
    ['unchecked', 'catalog-doubtful', 'unanchored-rows'].includes(code),
  );
  expect(remaining.length === 0 || isAdmitted, `the result is not sound: ${remaining[0]?.detail}`);
  if (process.env.CAMBIUM_ORACLE && remaining.length === 0) {
    for (const release of column(output, 'PRAGMA user_version')[0] === 4n ? [[], ['--v4']] : [[]])
      await Promise.try(dendro, ...release, 'verify', output).catch(({ message }) => problems.push(message));
  }
  return { ...result, saved: kept, revived };
}

for (let seed = Number(firstSeed); seed <= Number(lastSeed); seed++) {
  const scratch = new Scratch();
  console.log(JSON.stringify(await trial(scratch, seed)));
  scratch.remove();
}
