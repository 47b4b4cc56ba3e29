// Makes one sound file of a crashed or damaged archive: in place, or as a new file that leaves the input alone.

import { basename, resolve } from 'node:path';
import { readArchive, readWithoutWal } from '../../archive/read.ts';
import { SetAside } from '../../archive/set-aside.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { lossOf } from '../../contract/holes.ts';
import type { RecoverFacts, RecoverPlan, RecoverReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import * as inPlace from '../support/in-place.ts';
import { check, type Job } from '../support/job.ts';
import { outputOf } from '../support/output.ts';
import { refuseIfStale, tokenOf } from '../support/plan-token.ts';
import { rowsHeldBy } from '../support/reporting.ts';
import { needsMending, rowsOf } from './assess.ts';
import { askSqlite, type Evidence } from './evidence.ts';
import { planIntoNewFile, recoverIntoNewFile } from './into-new-file.ts';
import { mend } from './mend.ts';
import { isNeeded, type RecoverFindings, summarise } from './report.ts';

type RecoverRequest = Request<'recover'>;

const NOTHING_TO_RECOVER = 'There is nothing to recover';
const DECODED = 'Every remaining segment opens and reads';

export async function plan(request: RecoverRequest, job: Job): Promise<Draft<RecoverPlan>> {
  const { file, output } = request;
  if (output !== undefined) {
    const { evidence, readiness } = await planIntoNewFile({ file, ...outputOf({ ...request, output }) }, job);
    const found = summarise(request, evidence);
    const headline = `${counted(savedRows(found), 'row')} will be saved in ${basename(output)}${lossOf(found)}`;
    return { ...found, headline, summary: `${basename(file)} is not changed.`, ...readiness };
  }
  using aside = new SetAside(resolve(file), 'plan');
  return await readArchive(file, async (snapshot) => {
    const evidence = await askSqlite(snapshot, aside, job);
    const found = summarise(request, evidence);
    const effect =
      found.walBytes > 0 ? `${rescued(found)} will be moved into the archive` : 'The archive will be mended';
    return {
      ...found,
      headline: found.needed ? effect + lossOf(found) : NOTHING_TO_RECOVER,
      summary:
        found.walBytes > 0
          ? `The newest changes are in the companion file ${basename(file)}-wal. Afterwards one file holds everything.`
          : `${counted(savedRows(found), 'row')} can be read.`,
      ...inPlace.readiness([snapshot], found.walBytes + aside.bytes),
      permanent: false,
      token: tokenOf([snapshot], 'recover'),
    };
  });
}

export async function run(request: RecoverRequest, job: Job): Promise<Draft<RecoverReceipt>> {
  const { file, output } = request;
  const { evidence, checks } = await (output === undefined
    ? recoverInPlace(request, job)
    : recoverIntoNewFile({ file, ...outputOf({ ...request, output }) }, job));
  const found = summarise(request, evidence);
  const isChecked = evidence.assessment.streams.every(({ unchecked }) => unchecked.length === 0);
  return {
    ...found,
    headline: headlineOf(found),
    summary:
      output === undefined && found.needed
        ? `${basename(file)} now holds ${counted(savedRows(found), 'row')} by itself.`
        : `${basename(file)} was not changed.`,
    checks: [...checks, ...(isChecked ? [DECODED] : [])],
    outcome: found.setAside !== null || found.notes.some(({ level }) => level === 'warning') ? 'incomplete' : 'done',
  };
}

async function recoverInPlace(
  { file, expect }: RecoverRequest,
  job: Job,
): Promise<{ evidence: Evidence; checks: string[] }> {
  using aside = new SetAside(resolve(file), 'run');
  const { basis, evidence } = await readArchive(file, async (snapshot) => {
    refuseIfStale(tokenOf([snapshot], 'recover'), expect);
    inPlace.refuseIfBlocked([snapshot]);
    return { basis: inPlace.basisOf(snapshot), evidence: await askSqlite(snapshot, aside, job) };
  });
  const checks = ['The file passes its integrity check'];
  if (!isNeeded(evidence)) return { evidence, checks };

  job.step('Saving');
  aside.publish();
  const isMended = needsMending(evidence.assessment);
  try {
    inPlace.changeInPlace(basis, job, (editor) => {
      if (isMended) mend(editor, evidence.assessment);
      editor.commit();
      // Until the checkpoint succeeds, the `-wal` still holds all that it did.
      job.aftermath = isMended ? 'changed' : 'untouched';
      editor.checkpoint();
      job.aftermath = 'changed';
    });
  } catch (error) {
    if (job.aftermath === 'untouched') aside.withdraw();
    throw error;
  }
  const rows = await readWithoutWal(file, rowsHeldBy);
  check(
    rows === rowsOf(evidence.assessment),
    `the archive alone has ${rows} rows instead of ${rowsOf(evidence.assessment)}`,
  );
  return { evidence, checks: [...checks, 'The archive alone holds every row of the preview'] };
}

function headlineOf(found: RecoverFindings): string {
  if (found.output !== null)
    return `Saved ${counted(savedRows(found), 'row')} in ${basename(found.output)}${lossOf(found)}`;
  if (!found.needed) return NOTHING_TO_RECOVER;
  return (found.walBytes > 0 ? `${rescued(found)} moved into the archive` : 'The archive is mended') + lossOf(found);
}

const savedRows = ({ sealedRows, liveRows }: RecoverFacts): number => sealedRows + liveRows;

const rescued = ({ rescuedRows }: RecoverFacts): string =>
  rescuedRows ? counted(rescuedRows, 'rescued row') : 'The newest changes';
