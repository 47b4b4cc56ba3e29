// What a run does to one archive, and in which order.

import { readArchive } from '../../archive/read.ts';
import { removeArchive } from '../../archive/removal.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, isKind } from '../../common/errors.ts';
import { insertHints } from '../../common/hints.ts';
import { later } from '../../common/span.ts';
import type { Finding } from '../../contract/verification.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import * as compact from '../compact/compact.ts';
import { verifyFile } from '../damage/verify.ts';
import * as evict from '../evict/evict.ts';
import * as seal from '../seal/seal.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import * as thin from '../thin/thin.ts';
import { applyOperation, quietly, refuseIfProtected } from './apply-operation.ts';
import type { ManagedArchive } from './managed-archive.ts';
import { isDue, type Thinning } from './rules.ts';
import type { ArchiveState } from './state.ts';

/** As far as its summary tells. */
export function mayLoseRows(archive: ManagedArchive): boolean {
  const { keep, cold, removeEmpty } = archive.maintenance.rules;
  if (!archive.isEligible) return false;
  if (isDue(keep, archive.summary.span) || isDueForThinning(archive)) return cold === undefined || removeEmpty === true;
  return removeEmpty === true && archive.summary.rows === 0;
}

/** All that depends neither on the other archives nor on its being empty. An archive that needs nothing is not opened. */
export async function applyAges(archive: ManagedArchive): Promise<void> {
  const { keep, thinning } = archive.maintenance.rules;
  await archive.attempt(async () => {
    const state = (archive.state ??= await verify(archive));
    if (state.damage !== undefined) throw new CambiumError('damaged', state.damage);
    if (archive.summary.walBytes > 0) await foldWal(archive);
    if (keep && isDue(keep, archive.summary.span)) await evictBefore(archive, keep.time);
    if (!state.isSealed) await sealFinished(archive, state);
    if (thinning && isDueForThinning(archive)) await thinBefore(archive, state, thinning);
    // Compacting is never worth a signature.
    if (!state.isCompacted && !archive.isProtected) await compactFinished(archive, state);
  });
}

export async function evictBefore(archive: ManagedArchive, before: bigint): Promise<void> {
  const { file, cold } = archive.location;
  const { after } = await applyOperation(archive, 'evict', evict, { files: [file], before, cold, unsealed: 'drop' });
  if (!archive.maintenance.isDryRun) return;
  const { span } = archive.summary;
  const left = span && after.oldest !== null ? { ...span, first: after.oldest } : null;
  archive.summary = { ...archive.summary, rows: after.rows, bytes: after.bytes, span: left };
}

export async function removeIfEmpty(archive: ManagedArchive): Promise<void> {
  if (archive.summary.rows > 0) return;
  const { isDryRun, job } = archive.maintenance;
  // In a dry run, it still holds what would have gone.
  const isEmptied = isDryRun && archive.planned.replaced.length > 0;
  await archive.attempt(async () => {
    const basis = await readArchive(
      archive.location.file,
      (snapshot) => holdsNothing(snapshot, job, isEmptied) && inPlace.soundBasisOf(snapshot),
    );
    if (!basis) return;
    refuseIfProtected(archive);
    inPlace.refuseIfBlocked([basis]);
    if (!isDryRun) inPlace.changeInPlace(basis, job, removeArchive);
    await archive.recordRemoval(isDryRun ? 'The empty file will be removed' : 'Removed the empty file');
  });
}

/** A recorder that has only just begun has no rows either, so an unfinished archive must have had some. */
function holdsNothing(snapshot: Snapshot, job: Job, isEmptied: boolean): boolean {
  const sources = describeQuietly(snapshot, job.encoders);
  const isEmpty = sources.every(
    ({ id, streams, complete, frontiers }) =>
      streams.length === 0 && (complete || frontiers.length > 0) && snapshot.callerStore.totals(id).length === 0,
  );
  return sources.length > 0 && (isEmpty || isEmptied) && snapshot.documents.bytes() === 0;
}

/** Decoding every segment is the only way to find a damaged one. */
async function verify({ location, maintenance }: ManagedArchive): Promise<ArchiveState> {
  const { findings } = await verifyFile(location.file, true, quietly(maintenance.job));
  // A sound recorder can leave rows whose anchor it has dropped. Every step keeps them until they are old enough to go.
  const { unanchored = [], damage = [] } = Object.groupBy(
    findings.filter(({ level }) => level === 'error'),
    ({ code }) => (code === 'unanchored-rows' ? 'unanchored' : 'damage'),
  );
  const explained = ({ detail, advice, hints }: Finding): string => `${detail} ${insertHints(advice, hints)}`;
  return { damage: damage.map(explained)[0], hasUnanchoredRows: unanchored.length > 0 };
}

async function foldWal(archive: ManagedArchive): Promise<void> {
  const { isDryRun, job } = archive.maintenance;
  const basis = await readArchive(archive.location.file, inPlace.soundBasisOf);
  inPlace.refuseIfBlocked([basis]);
  if (!isDryRun)
    inPlace.changeInPlace(basis, job, (editor) => {
      editor.commit();
      editor.checkpoint();
    });
  await archive.recordChange(isDryRun ? 'Its -wal will be folded in' : 'Folded in its -wal');
}

/** The others may yet be resumed. */
async function finishedSources({ location, maintenance, summary }: ManagedArchive): Promise<string[]> {
  if (summary.rows === 0) return [];
  const sources = await readArchive(location.file, (snapshot) => describeQuietly(snapshot, maintenance.job.encoders));
  return sources.flatMap(({ name, complete }) => (complete ? name : []));
}

async function sealFinished(archive: ManagedArchive, state: ArchiveState): Promise<void> {
  const sources = archive.summary.liveRows > 0 ? await finishedSources(archive) : [];
  if (sources.length > 0) await applyOperation(archive, 'seal', seal, { file: archive.location.file, sources });
  state.isSealed = true;
}

async function compactFinished(archive: ManagedArchive, state: ArchiveState): Promise<void> {
  const sources = await finishedSources(archive);
  try {
    if (sources.length > 0)
      await applyOperation(archive, 'compact', compact, { files: [archive.location.file], sources });
  } catch (error) {
    // Nor is it worth a recorder's indexes.
    if (!isKind(error, 'unconfirmed')) throw error;
  }
  state.isCompacted = true;
}

function isDueForThinning({ maintenance, summary: { span }, state }: ManagedArchive): boolean {
  const { thinning } = maintenance.rules;
  const done = state?.thinned?.every === thinning?.every ? state?.thinned : undefined;
  return isDue(thinning, span && done ? { ...span, first: later(span.first, done.time) } : span);
}

async function thinBefore(archive: ManagedArchive, state: ArchiveState, { every, time }: Thinning): Promise<void> {
  const { file, cold } = archive.location;
  const { notes } = await applyOperation(archive, 'thin', thin, { file, every, before: time, cold });
  // A consumer moves on without the archive changing.
  if (!notes.some(({ code }) => code === 'unread')) state.thinned = { every, time };
}
