// The two ways to learn what a recovery can save: by asking SQLite, or by reading the pages without it.

import { remove } from '../../archive/disk.ts';
import { editArchive } from '../../archive/edit.ts';
import type { Editor } from '../../archive/editor.ts';
import { damaged } from '../../archive/failures.ts';
import type { WalContents } from '../../archive/pages/wal-file.ts';
import { readWithoutWal } from '../../archive/read.ts';
import { salvage, type Salvaged } from '../../archive/salvage/salvage.ts';
import type { SetAside } from '../../archive/set-aside.ts';
import { inspectWal, walBytes } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { staleWal, walFault } from '../../archive/wal-faults.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { ALL_TIME } from '../../common/span.ts';
import type { Hole, SourceInfo } from '../../contract/catalog.ts';
import { Encoders } from '../../encoders/choose.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import { structuralFaults } from '../../stream/structure.ts';
import type { Job } from '../support/job.ts';
import { assess, type Assessment } from './assess.ts';
import { mend, setDamageAside, setWalAside } from './mend.ts';

/** All that a recovery has learnt. */
export interface Evidence {
  assessment: Assessment;
  walBytes: number;
  wal: WalContents | undefined;
  /** The sources as the main file has them by itself, or undefined if it cannot be read so. */
  withoutWal: SourceInfo[] | undefined;
  /** Set where the rows came from a salvage. `cause` says why it was needed. */
  salvaged: (Salvaged & { cause: string }) | undefined;
  aside: SetAside;
}

/** Whether this is how SQLite, or the check of its header, turns a file down. */
export const isRefusal = (error: unknown): error is CambiumError =>
  error instanceof CambiumError && ['damaged', 'not-an-archive', 'unsupported'].includes(error.kind);

/** Throws the kind `damaged` if SQLite's answers cannot be trusted. */
export async function askSqlite(snapshot: Snapshot, aside: SetAside, job: Job): Promise<Evidence> {
  const { file, path } = snapshot;
  job.step('Checking the pages');
  refuse(walFault(snapshot));
  const [fault] = structuralFaults(snapshot, 'full');
  if (fault !== undefined) throw damaged(file, fault);
  const assessment = assess(snapshot, job);
  setDamageAside(snapshot, assessment, aside);
  return { ...(await walEvidence(file, path, assessment, aside)), salvaged: undefined };
}

interface Staging {
  file: string;
  path: string;
  /** Why SQLite will not do. */
  refusal: CambiumError;
  /** Where the mended archive is left, and what messages call it. */
  temporary: string;
  output: string;
}

export async function readPages(staging: Staging, aside: SetAside, job: Job, usesWal = true): Promise<Evidence> {
  const { file, path, refusal, temporary, output } = staging;
  const salvaged = await salvage({
    from: path,
    to: temporary,
    name: output,
    usesWal,
    aside,
    onStep: (step, done) => job.step(step, done),
  });
  if (!salvaged) throw refusal;
  const outcome = editArchive(temporary, (editor) => {
    const assessment = assess(editor, job);
    setDamageAside(editor, assessment, aside);
    mend(editor, assessment);
    const holes = dropShadowedRows(editor, assessment, job);
    editor.commit();
    return { assessment, holes, stale: usesWal ? staleWal(editor, path, file) : undefined };
  });
  const { assessment, holes, stale } = outcome;
  if (stale) {
    remove(temporary);
    aside.clear();
    return readPages({ ...staging, refusal: stale }, aside, job, false);
  }

  // The first sentence has the cause, and the rest advises what is being done.
  const cause = `${refusal.message.split(/\.(?: |$)/, 1).join()}.${usesWal ? '' : ' It is not used.'}`;
  const evidence = usesWal
    ? await walEvidence(file, path, assessment, aside)
    : {
        assessment,
        aside,
        wal: undefined,
        walBytes: walBytes(path),
        withoutWal: assessment.sources.map(({ source }) => source),
      };
  return { ...evidence, salvaged: { ...salvaged, holes: [...salvaged.holes, ...holes], cause } };
}

/** They may be rows that were deleted once sealed. Without an encoder, nothing confirms the time that hides them. */
function dropShadowedRows(editor: Editor, { sources, streams }: Assessment, job: Job): Hole[] {
  const confirmed = new Set(
    sources.flatMap(({ source }) => (job.encoders.of(source)?.timeColumn === undefined ? [] : source.id)),
  );
  return streams.flatMap(({ place: { sourceId, stream }, unchecked }) => {
    const key = { sourceId, stream };
    if (confirmed.has(sourceId) && unchecked.length === 0) editor.deleteShadowedRows(key);
    const span = editor.integrity.walSpan(key, { ...ALL_TIME, to: editor.liveRange(key).from });
    const detail = 'A segment hides unsealed rows, which it may or may not hold';
    return span ? { ...key, after: span.first - 1n, before: span.last + 1n, detail } : [];
  });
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
