// A recovery that only reads its input. Where SQLite can be trusted it mends an exact copy, and otherwise it salvages.

import { realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { folderObstacle, remove, rename, temporaryIn } from '../../archive/disk.ts';
import { editArchive } from '../../archive/edit.ts';
import { readArchive } from '../../archive/read.ts';
import { SetAside } from '../../archive/set-aside.ts';
import { removeSidecars } from '../../archive/sidecars.ts';
import { type CambiumError, refuse } from '../../common/errors.ts';
import type { Job } from '../support/job.ts';
import { obstacleTo, outputReadiness, publishArchive, type Readiness, type Target } from '../support/new-archive.ts';
import type { Output } from '../support/output.ts';
import { needsMending, rowsOf } from './assess.ts';
import { askSqlite, type Evidence, isRefusal, readPages } from './evidence.ts';
import { mend } from './mend.ts';

interface Destination extends Output {
  file: string;
}

/** A recovery that is worked out. `build` puts the mended archive at the path that it is given. */
interface Prepared {
  evidence: Evidence;
  target: Target;
  build: (temporary: string) => Promise<void> | void;
}

interface Preparing<Value> extends Destination {
  purpose: 'plan' | 'run';
  job: Job;
  /** Called while the input, and all that `Prepared` refers to, are still open. */
  finish: (prepared: Prepared) => Value | Promise<Value>;
}

export function planIntoNewFile(request: Destination, job: Job): Promise<{ evidence: Evidence; readiness: Readiness }> {
  return prepare({
    ...request,
    purpose: 'plan',
    job,
    finish: ({ evidence, target }) => ({ evidence, readiness: outputReadiness(target) }),
  });
}

export function recoverIntoNewFile(request: Destination, job: Job): Promise<{ evidence: Evidence; checks: string[] }> {
  const finish = async ({ evidence, target, build }: Prepared): Promise<{ evidence: Evidence; checks: string[] }> => {
    try {
      const { checks } = await publishArchive(target, job, async (temporary) => {
        await build(temporary);
        evidence.aside.publish();
      });
      return { evidence, checks };
    } catch (error) {
      if (job.aftermath !== 'changed') evidence.aside.withdraw();
      throw error;
    }
  };
  return prepare({ ...request, purpose: 'run', job, finish });
}

async function prepare<Value>(preparing: Preparing<Value>): Promise<Value> {
  try {
    return await byCopying(preparing);
  } catch (error) {
    if (isRefusal(error) && statSync(preparing.file).isFile()) return bySalvaging(preparing, error);
    throw error;
  }
}

async function byCopying<Value>({ file, purpose, job, finish, ...destination }: Preparing<Value>): Promise<Value> {
  const { output } = destination;
  using aside = new SetAside(resolve(output), purpose);
  return await readArchive(file, async (snapshot) => {
    const target = { ...destination, inputs: [snapshot], bytes: snapshot.size().bytes, rows: 0 };
    if (purpose === 'run') refuse(obstacleTo(target));
    const evidence = await askSqlite(snapshot, aside, job);
    const { assessment } = evidence;
    const build = async (temporary: string): Promise<void> => {
      await snapshot.copyPages(temporary, output, (fraction) => job.step('Copying', fraction));
      if (!needsMending(assessment)) return;
      editArchive(temporary, (editor) => {
        mend(editor, assessment);
        editor.commit();
        editor.checkpoint();
      });
    };
    return finish({ evidence, target: { ...target, rows: rowsOf(assessment) }, build });
  });
}

/** How much can be saved is known only by saving it, so even a plan does that, into a file of its own. */
async function bySalvaging<Value>(
  { file, purpose, job, finish, ...destination }: Preparing<Value>,
  refusal: CambiumError,
): Promise<Value> {
  const { output } = destination;
  const path = realpathSync(file);
  const target = { ...destination, inputs: [{ path, confirm: () => undefined }], bytes: 0, rows: 0 };
  if (purpose === 'run') refuse(obstacleTo(target));
  const folder = dirname(resolve(output));
  const temporary = temporaryIn(folderObstacle(folder) ? tmpdir() : folder);
  using aside = new SetAside(resolve(output), purpose);
  try {
    const evidence = await readPages({ file, path, refusal, temporary, output }, aside, job);
    if (purpose === 'plan') {
      target.bytes = statSync(temporary).size + aside.bytes;
      remove(temporary);
    }
    const build = (to: string): void => rename(temporary, to);
    return await finish({ evidence, target: { ...target, rows: rowsOf(evidence.assessment) }, build });
  } finally {
    remove(temporary);
    removeSidecars(temporary);
  }
}
