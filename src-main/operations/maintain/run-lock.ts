// A user's runs take turns: another's work in progress would make a folder look larger than it is.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Lock, takeLock } from '../../archive/lock.ts';
import { isKind } from '../../common/errors.ts';
import type { Job } from '../support/job.ts';
import { STATE_FOLDER } from './state.ts';

const WAIT_MILLISECONDS = 200;

/** Undefined if the user's folder cannot be written. Each archive's own lock still keeps its rows safe. */
export async function takeRunLock(job: Job): Promise<Lock | undefined> {
  for (;;) {
    try {
      mkdirSync(STATE_FOLDER, { recursive: true, mode: 0o700 });
      return takeLock(join(STATE_FOLDER, 'run'), 'run');
    } catch (error) {
      if (!isKind(error, 'in-use')) return undefined;
    }
    job.step('Waiting for another run to end');
    await setTimeout(WAIT_MILLISECONDS);
  }
}
