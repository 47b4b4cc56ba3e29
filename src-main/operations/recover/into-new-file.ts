// A recovery that only reads its input. Where SQLite can be trusted it mends an exact copy, and otherwise it salvages.

import { realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { folderObstacle, temporaryIn } from '../../archive/disk.ts';
import { editArchive } from '../../archive/edit.ts';
import { readArchive } from '../../archive/read.ts';
import { SetAside } from '../../archive/set-aside.ts';
import { removeSidecars } from '../../archive/sidecars.ts';
import { CambiumError } from '../../common/errors.ts';
import type { Plan } from '../../contract/reports.ts';
import type { Job } from '../support/job.ts';
import { outputReadiness, publishArchive, type Target } from '../support/new-archive.ts';
import { needsMending, rowsOf } from './assess.ts';
import { askSqlite, isRefusal, readPages } from './evidence.ts';
import { mend } from './mend.ts';
import type { Evidence } from './report.ts';

interface Destination {
  file: string;
  output: string;
  force?: boolean;
}

/** What is done once the evidence is in. `build` puts the mended archive at the path that it is given. */
type Finish<Value> = (
  evidence: Evidence,
  target: Target,
  build: (temporary: string) => Promise<void>,
) => Value | Promise<Value>;

export function planIntoNewFile(
  request: Destination,
  job: Job,
): Promise<{ evidence: Evidence; readiness: Pick<Plan, 'space' | 'blocked' | 'permanent'> }> {
  return gather(request, 'plan', job, (evidence, target) => ({ evidence, readiness: outputReadiness(target) }));
}

export function recoverIntoNewFile(request: Destination, job: Job): Promise<{ evidence: Evidence; checks: string[] }> {
  return gather(request, 'run', job, async (evidence, target, build) => {
    const { aside } = evidence;
    try {
      const { checks } = await publishArchive(target, job, (temporary) => build(temporary).then(() => aside.publish()));
      return { evidence, checks };
    } catch (error) {
      if (job.aftermath !== 'changed') aside.withdraw();
      throw error;
    }
  });
}

async function gather<Value>(
  request: Destination,
  purpose: 'plan' | 'run',
  job: Job,
  finish: Finish<Value>,
): Promise<Value> {
  const { file, output } = request;
  const refuseEarly = (target: Target): void => {
    const { blocked } = outputReadiness(target);
    if (blocked && purpose === 'run') throw new CambiumError(blocked.kind, blocked.message);
  };
  try {
    using aside = new SetAside(resolve(output), purpose);
    return await readArchive(file, async (snapshot) => {
      const target = { ...request, inputs: [snapshot], bytes: snapshot.size().bytes, rows: 0 };
      refuseEarly(target);
      const evidence = await askSqlite(snapshot, aside, job);
      const { assessment } = evidence;
      return finish(evidence, { ...target, rows: rowsOf(assessment) }, async (temporary) => {
        await snapshot.copyPages(temporary, output, (fraction) => job.step('Copying', fraction));
        if (!needsMending(assessment)) return;
        editArchive(temporary, (editor) => {
          mend(editor, assessment);
          editor.commit();
          editor.checkpoint();
        });
      });
    });
  } catch (refusal) {
    if (!isRefusal(refusal) || !statSync(file).isFile()) throw refusal;
    const path = realpathSync(file);
    const target = { ...request, inputs: [{ path, confirm: () => undefined }], bytes: 0, rows: 0 };
    refuseEarly(target);
    // How much can be saved is known only by saving it, so even a plan does that, into a file of its own.
    const folder = dirname(resolve(output));
    const temporary = temporaryIn(folderObstacle(folder) ? tmpdir() : folder);
    using aside = new SetAside(resolve(output), purpose);
    try {
      const evidence = await readPages({ file, path, refusal, temporary, output }, aside, job);
      const bytes = purpose === 'plan' ? statSync(temporary).size + aside.bytes : 0;
      if (purpose === 'plan') rmSync(temporary);
      return await finish(evidence, { ...target, bytes, rows: rowsOf(evidence.assessment) }, (to) =>
        Promise.resolve(renameSync(temporary, to)),
      );
    } finally {
      rmSync(temporary, { force: true });
      removeSidecars(temporary);
    }
  }
}
