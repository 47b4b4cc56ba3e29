// The two ways to learn what a recovery can save: by asking SQLite, or by reading the pages without it.

import { basename } from 'node:path';
import { editArchive, strandedCommits } from '../../archive/edit.ts';
import { readWithoutWal } from '../../archive/read.ts';
import { salvage } from '../../archive/salvage/salvage.ts';
import type { SetAside } from '../../archive/set-aside.ts';
import { inspectWal, walBytes } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { Encoders } from '../../encoders/choose.ts';
import { describeQuietly } from '../../views/catalog.ts';
import { structuralFaults } from '../damage/structure.ts';
import type { Job } from '../support/job.ts';
import { assess, type Assessment } from './assess.ts';
import { mend, setDamageAside, setWalAside } from './mend.ts';
import type { Evidence } from './report.ts';

/** Whether this is how SQLite, or the check of its header, turns a file down. */
export const isRefusal = (error: unknown): error is CambiumError =>
  error instanceof CambiumError && ['damaged', 'not-an-archive', 'unsupported'].includes(error.kind);

/** Throws the kind `damaged` if SQLite's answers cannot be trusted. */
export async function askSqlite(snapshot: Snapshot, aside: SetAside, job: Job): Promise<Evidence> {
  const { file, path } = snapshot;
  job.step('Checking the pages');
  refuse(strandedCommits(path, file));
  const [fault] = structuralFaults(snapshot, 'full');
  if (fault !== undefined) throw new CambiumError('damaged', `${basename(file)} is damaged: ${fault}.`);
  const assessment = assess(snapshot, job);
  setDamageAside(snapshot, assessment, aside);
  return { ...(await walEvidence(file, path, assessment, aside)), salvaged: undefined };
}

export interface Staging {
  file: string;
  path: string;
  /** Why SQLite will not do. */
  refusal: CambiumError;
  /** Where the mended archive is left, and what messages call it. */
  temporary: string;
  output: string;
}

export async function readPages(
  { file, path, refusal, temporary, output }: Staging,
  aside: SetAside,
  job: Job,
): Promise<Evidence> {
  const salvaged = await salvage({
    from: path,
    to: temporary,
    name: output,
    aside,
    onStep: (step, done) => job.step(step, done),
  });
  if (!salvaged) throw refusal;
  const assessment = editArchive(temporary, (editor) => {
    const found = assess(editor, job);
    setDamageAside(editor, found, aside);
    mend(editor, found);
    editor.commit();
    return found;
  });
  // The first sentence has the cause, and the rest advises what is being done.
  const cause = `${refusal.message.split(/\.(?: |$)/, 1).join()}.`;
  return { ...(await walEvidence(file, path, assessment, aside)), salvaged: { ...salvaged, cause } };
}

async function walEvidence(
  file: string,
  path: string,
  assessment: Assessment,
  aside: SetAside,
): Promise<Omit<Evidence, 'salvaged'>> {
  const wal = inspectWal(path);
  setWalAside(path, wal, aside);
  const pending = walBytes(path);
  const withoutWal = pending === 0 ? assessment.sources.map(({ source }) => source) : await sourcesWithoutWal(file);
  return { assessment, wal, walBytes: pending, withoutWal, aside };
}

/** A crash during a checkpoint leaves a main file that makes no sense without its `-wal`. */
async function sourcesWithoutWal(file: string): Promise<SourceInfo[] | undefined> {
  try {
    return await readWithoutWal(file, (alone) => {
      const tolerant = new TolerantSnapshot(alone);
      const sources = describeQuietly(tolerant, new Encoders());
      return tolerant.holes.some(({ stream }) => stream !== null) ? undefined : sources;
    });
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}
