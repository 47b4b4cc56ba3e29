// Applies one policy to every archive in some folders. An archive that cannot be done is named, and the rest are done.

import { basename } from 'node:path';
import { freeBytes } from '../../archive/disk.ts';
import { sum } from '../../common/collections.ts';
import { now } from '../../common/time-parse.ts';
import { counted, formatCount, formatSize, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { LIVE, type Maintained, type MaintainPlan, type MaintainReceipt } from '../../contract/maintenance.ts';
import type { Draft } from '../../contract/reports.ts';
import { sizeNotes } from '../evict/notes.ts';
import type { Job } from '../support/job.ts';
import { noRows } from '../support/reporting.ts';
import { locationsIn } from './locations.ts';
import { type Maintenance, ManagedArchive } from './managed-archive.ts';
import { rulesOf } from './rules.ts';
import { takeRunLock } from './run-lock.ts';
import { fitInto, sizeOf } from './size.ts';
import { loadState, saveState } from './state.ts';
import { applyAges, mayLoseRows, removeIfEmpty } from './steps.ts';

type MaintainRequest = Request<'maintain'>;

const isChanged = ({ outcome }: Maintained): boolean => outcome === 'done' || outcome === 'removed';
const isLive = ({ reason }: Maintained): boolean => reason === LIVE;
const isPassedOver = (result: Maintained): boolean => result.outcome === 'skipped' && !isLive(result);
const hasFailed = ({ outcome }: Maintained): boolean => outcome === 'failed';

export async function plan(request: MaintainRequest, job: Job): Promise<Draft<MaintainPlan>> {
  const maintenance = { rules: rulesOf(request), isDryRun: true, job };
  const archives = await openAll(request.folders, maintenance);
  await applyPolicy(archives, maintenance);
  const results = archives.map(({ result }) => result);
  return {
    ...noRows(),
    operation: 'maintain',
    headline: results.some(isChanged) ? `${changedShare(results)} will be changed` : 'No archive will be changed',
    summary: `Together they will take at most about ${formatSize(sizeOf(archives))}${maintenance.rules.thinning ? ', less what thinning saves' : ''}.${notDone(results)}`,
    archives: results,
    space: { needed: 0, available: freeBytes(request.folders[0] ?? '.') },
    blocked: null,
    permanent: archives.some(({ losesRows }) => losesRows),
  };
}

export async function run(request: MaintainRequest, job: Job): Promise<Draft<MaintainReceipt>> {
  const maintenance = { rules: rulesOf(request), isDryRun: false, job };
  const { maxBytes = Infinity, cold, removeEmpty } = maintenance.rules;
  const lock = await takeRunLock(job);
  try {
    const archives = await openAll(request.folders, maintenance);
    const mayDeleteForSize = (cold === undefined || removeEmpty === true) && sizeOf(archives) > maxBytes;
    if (mayDeleteForSize || archives.some(mayLoseRows)) job.requireConsent();
    // A run that is cancelled need not verify the same archives again.
    await applyPolicy(archives, maintenance).finally(() => saveCaches(archives));
    const receipt = receiptOf(archives, maxBytes);
    for (const folder of request.folders) {
      const own = archives.filter(({ location }) => location.folder === folder).map(({ result }) => result);
      const notable = own.filter(({ outcome }) => outcome !== 'unchanged');
      saveState(folder, 'lastRun', { headline: receipt.headline, finished: now(), archives: notable });
    }
    return receipt;
  } finally {
    lock?.release();
  }
}

async function openAll(folders: readonly string[], maintenance: Maintenance): Promise<ManagedArchive[]> {
  const locations = locationsIn(folders, maintenance.rules.cold);
  const caches = new Map(folders.map((folder) => [folder, loadState(folder, 'archives')]));
  const archives: ManagedArchive[] = [];
  for (const location of locations) {
    maintenance.job.step('Reading the archives', archives.length / locations.length);
    archives.push(await ManagedArchive.open(location, caches.get(location.folder)?.get(location.path), maintenance));
  }
  return archives;
}

async function applyPolicy(archives: readonly ManagedArchive[], maintenance: Maintenance): Promise<void> {
  const { job, rules } = maintenance;
  for (const [index, archive] of archives.entries()) {
    job.step(basename(archive.location.file), index / archives.length);
    await applyAges(archive);
    if (rules.removeEmpty) await removeIfEmpty(archive);
  }
  if (rules.maxBytes !== undefined) await fitInto(rules.maxBytes, archives, maintenance);
}

function saveCaches(archives: readonly ManagedArchive[]): void {
  for (const [folder, own] of Map.groupBy(archives, ({ location }) => location.folder)) {
    const cache = new Map(
      own.flatMap(({ location, summary, state }) => (state ? [[location.path, { summary, state }]] : [])),
    );
    saveState(folder, 'archives', cache);
  }
}

function receiptOf(archives: readonly ManagedArchive[], maxBytes: number): Draft<MaintainReceipt> {
  const results = archives.map(({ result }) => result);
  const freed = sum(results, ({ bytesBefore, bytesAfter }) => bytesBefore - bytesAfter);
  const gain = freed > 0 ? `, and freed ${formatSize(freed)}` : '';
  const notes = sizeNotes(sizeOf(archives), maxBytes);
  return {
    ...noRows(),
    operation: 'maintain',
    headline: results.some(isChanged) ? `Changed ${changedShare(results)}${gain}` : 'No archive was changed',
    summary: `Together they take ${formatSize(sizeOf(archives))}.${notDone(results)}`,
    notes,
    archives: results,
    outcome: notes.length > 0 || results.some(isPassedOver) || results.some(hasFailed) ? 'incomplete' : 'done',
    checks: [],
  };
}

const changedShare = (results: readonly Maintained[]): string =>
  `${formatCount(results.filter(isChanged).length)} of ${counted(results.length, 'archive')}`;

function notDone(results: readonly Maintained[]): string {
  const counts = Object.entries({ live: isLive, 'passed over': isPassedOver, failed: hasFailed }).flatMap(
    ([words, test]) => (results.some(test) ? `${formatCount(results.filter(test).length)} ${words}` : []),
  );
  return counts.length > 0 ? ` Not done: ${listed(counts)}.` : '';
}
