// The entry point of every engine thread.

import type { MessagePort } from 'node:worker_threads';
import { removeEmptySidecars } from '../archive/read.ts';
import { CambiumError, type Failure, type Reply, toReply } from '../common/errors.ts';
import { usePool } from '../compute/pool.ts';
import type { Call, Request, Result } from '../contract/calls.ts';
import type { EncoderModules } from '../contract/encoders.ts';
import { isOperation } from '../contract/operations.ts';
import type { Progress } from '../contract/reports.ts';
import { Encoders } from '../encoders/choose.ts';
import type { Aftermath, Job } from '../operations/support/job.ts';
import { loadHandler } from './handlers.ts';
import { withRemedy } from './remedy.ts';
import { threadFile } from './thread-files.ts';

export interface Task<Name extends Call = Call> {
  name: Name;
  request: Request<Name>;
  /** Shared memory, because a busy thread hears no message. Its one element turns 1 to cancel. */
  cancelled: Int32Array;
  progress: MessagePort;
  encoders: EncoderModules;
  asksFirst: boolean;
}

usePool(threadFile('pool-worker'));

const PROGRESS_MILLISECONDS = 50;

const AFTERMATH: Record<Aftermath, string> = {
  untouched: 'Nothing was changed.',
  'wal-folded': "No row was changed, but the archive's -wal may have been folded into it.",
  copied: 'No row was removed. The cold archive has gained a copy of some, and running the job again finishes it.',
  changed: 'The job had already changed files by then.',
};

export async function answer<Name extends Call>({
  name,
  request,
  cancelled,
  progress,
  encoders,
  asksFirst,
}: Task<Name>): Promise<Reply<Result<Name>>> {
  let reportedAt = -Infinity;
  const job: Job = {
    aftermath: 'untouched',
    encoders: new Encoders(),
    throwIfCancelled() {
      if (Atomics.load(cancelled, 0) === 1) throw new CambiumError('cancelled', 'Cancelled.');
    },
    requireConsent() {
      if (asksFirst) throw new CambiumError('unconfirmed', 'The user has yet to agree to this job.');
    },
    step(step, fraction) {
      job.throwIfCancelled();
      // A step of unknown length reports once, so it must not be thinned out.
      if (fraction !== undefined && performance.now() - reportedAt < PROGRESS_MILLISECONDS) return;
      reportedAt = performance.now();
      progress.postMessage({ step, fraction: fraction ?? null } satisfies Progress);
    },
  };
  try {
    const reply = await toReply(async () => {
      job.encoders = await Encoders.load(encoders);
      const handler = await loadHandler[name]();
      return handler(request, job);
    });
    const told = isSalvage(name, request) ? reply : withRemedy(reply);
    return 'failure' in told && isOperation(name) ? { failure: withAftermath(told.failure, job) } : told;
  } finally {
    progress.close();
  }
}

const isSalvage = (name: Call, request: object): boolean =>
  (name === 'recover' || name === 'planRecover') && 'output' in request && request.output !== undefined;

function withAftermath(failure: Failure, { aftermath }: Job): Failure {
  const kind = aftermath === 'changed' ? 'unfinished' : failure.kind;
  return { ...failure, kind, message: `${failure.message} ${AFTERMATH[aftermath]}` };
}

export async function prepare(names: readonly Call[]): Promise<void> {
  for (const name of names) await loadHandler[name]();
}

export { removeEmptySidecars as tidy };
