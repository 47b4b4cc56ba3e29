// Applies one policy to every archive in some folders. An archive that cannot be done is named, and the rest are done.

import { lstatSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve, sep } from 'node:path';
import { freeBytes, identityOf, isFolder } from '../../archive/disk.ts';
import { archivesIn } from '../../archive/folder.ts';
import { sum } from '../../common/collections.ts';
import { attempt, CambiumError } from '../../common/errors.ts';
import { now } from '../../common/time-parse.ts';
import { counted, formatCount, formatSize, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { LIVE, type Maintained, type MaintainPlan, type MaintainReceipt } from '../../contract/maintenance.ts';
import type { Draft } from '../../contract/reports.ts';
import { sizeNotes } from '../evict/notes.ts';
import type { Job } from '../support/job.ts';
import { noRows } from '../support/reporting.ts';
import { Charge, type Round } from './charge.ts';
import { remember, settledIn, waitForTurn } from './memory.ts';
import { rulesOf } from './rules.ts';
import { fitInto, sizeOf } from './size.ts';

type MaintainRequest = Request<'maintain'>;

export async function plan(request: MaintainRequest, job: Job): Promise<Draft<MaintainPlan>> {
  const round = { rules: rulesOf(request), isPlan: true, job };
  const charges = [...(await chargesIn(request.folders, round)).values()].flat();
  await applyPolicy(charges, round);
  const { changed, ...found } = summarise(charges, round);
  return {
    ...found,
    headline:
      changed > 0
        ? `${formatCount(changed)} of ${counted(charges.length, 'archive')} will be changed`
        : 'No archive needs anything',
    space: { needed: 0, available: freeBytes(request.folders[0] ?? '.') },
    blocked: null,
    permanent: charges.some(({ destroys }) => destroys),
  };
}

export async function run(request: MaintainRequest, job: Job): Promise<Draft<MaintainReceipt>> {
  const round = { rules: rulesOf(request), isPlan: false, job };
  const turn = await waitForTurn(job);
  try {
    const byFolder = await chargesIn(request.folders, round);
    const charges = [...byFolder.values()].flat();
    const { maxBytes = Infinity, cold, removeEmpty } = round.rules;
    const mayFit = (cold === undefined || removeEmpty) && sizeOf(counting(charges)) > maxBytes;
    if (mayFit || charges.some(({ mayDestroy }) => mayDestroy)) job.requireConsent();
    await applyPolicy(charges, round);

    const { changed, ...found } = summarise(charges, round);
    const freed = sum(found.archives, ({ bytesBefore, bytesAfter }) => bytesBefore - bytesAfter);
    const headline =
      changed > 0
        ? `Changed ${formatCount(changed)} of ${counted(charges.length, 'archive')}${freed > 0 ? `, and freed ${formatSize(freed)}` : ''}`
        : 'No archive was changed';
    for (const [folder, own] of byFolder) {
      const archives = own.flatMap(({ result }) => (result.outcome === 'unchanged' ? [] : result));
      remember(folder, {
        settled: new Map(own.flatMap(({ path, settled }) => (settled ? [[path, settled]] : []))),
        last: { headline, finished: now(), archives },
      });
    }
    const isComplete = found.notes.length === 0 && !found.archives.some(needsAttention);
    return { ...found, headline, outcome: isComplete ? 'done' : 'incomplete', checks: [] };
  } finally {
    turn?.release();
  }
}

const needsAttention = ({ outcome, reason }: Maintained): boolean =>
  outcome === 'failed' || (outcome === 'skipped' && reason !== LIVE);

/** Rows were put in a cold archive to be kept, so it does not count towards a size. */
const counting = (charges: readonly Charge[]): Charge[] => charges.filter(({ summary }) => !summary.isCold);

async function applyPolicy(charges: readonly Charge[], round: Round): Promise<void> {
  const { job, rules } = round;
  const removeEmpty = async (): Promise<void> => {
    for (const charge of rules.removeEmpty ? charges : []) await charge.removeIfEmpty();
  };
  for (const [index, charge] of charges.entries()) {
    job.step(basename(charge.file), index / charges.length);
    await charge.tend();
  }
  await removeEmpty();
  if (rules.maxBytes !== undefined) await fitInto(rules.maxBytes, counting(charges), round, removeEmpty);
}

/** By folder. Each archive is there once, and a link, which may lead anywhere, is not. */
async function chargesIn(folders: readonly string[], round: Round): Promise<Map<string, Charge[]>> {
  const { cold } = round.rules;
  const coldPath = cold === undefined ? undefined : (attempt(() => realpathSync.native(cold)) ?? resolve(cold)) + sep;
  if (cold !== undefined && identityOf(cold) !== undefined && !isFolder(cold))
    throw new CambiumError('usage', `${cold} is a file. Name a folder for the cold archives.`);
  const [byFolder, seen] = [new Map<string, Charge[]>(), new Set<string>()];
  for (const folder of folders) {
    if (!isFolder(folder)) throw new CambiumError('not-found', `${folder} is not a folder.`);
    const [root, known, charges] = [realpathSync.native(folder), settledIn(folder), [] as Charge[]];
    if (coldPath !== undefined && (root + sep).startsWith(coldPath))
      throw new CambiumError(
        'usage',
        `The cold archives cannot lie in ${cold}, which is or holds ${folder}. Name a subfolder, or another folder.`,
      );
    const files = archivesIn(folder, { recursive: true });
    for (const [index, file] of files.entries()) {
      round.job.step('Reading the archives', index / files.length);
      const [within, stats] = [relative(folder, file), lstatSync(file, { bigint: true, throwIfNoEntry: false })];
      const identity = `${stats?.dev}:${stats?.ino}`;
      if (
        !stats ||
        stats.isSymbolicLink() ||
        seen.has(identity) ||
        (coldPath !== undefined && join(root, within).startsWith(coldPath))
      )
        continue;
      seen.add(identity);
      const name = `${within.replace(/\.dendro$/i, '')}.cold.dendro`;
      charges.push(
        await Charge.of(
          file,
          cold === undefined ? undefined : join(cold, folders.length > 1 ? basename(root) : '', name),
          known,
          round,
        ),
      );
    }
    byFolder.set(folder, [...(byFolder.get(folder) ?? []), ...charges]);
  }
  return byFolder;
}

function summarise(
  charges: readonly Charge[],
  { rules, isPlan }: Round,
): Omit<Draft<MaintainReceipt>, 'headline' | 'outcome' | 'checks'> & { changed: number } {
  const archives = charges.map(({ result }) => result);
  const count = (test: (each: Maintained) => boolean, words: string): string[] =>
    archives.some(test) ? [`${formatCount(archives.filter(test).length)} ${words}`] : [];
  const others = [
    ...count(({ reason }) => reason === LIVE, 'live'),
    ...count((each) => each.outcome === 'skipped' && each.reason !== LIVE, 'passed over'),
    ...count(({ outcome }) => outcome === 'failed', 'failed'),
  ];
  const size = sizeOf(counting(charges));
  return {
    ...{ operation: 'maintain', ...noRows(), archives, notes: isPlan ? [] : sizeNotes(size, rules.maxBytes) },
    summary: `Together they ${isPlan ? 'will take at most about' : 'take'} ${formatSize(size)}.${others.length > 0 ? ` Not done: ${listed(others)}.` : ''}`,
    changed: archives.filter(({ outcome }) => outcome === 'done' || outcome === 'removed').length,
  };
}
