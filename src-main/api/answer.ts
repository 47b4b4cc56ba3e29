// Answers one call, on whichever thread it has been given to.

import { CambiumError, type Failure, type Reply, toFailure } from '../common/errors.ts';
import type { Question, QuestionGroup } from '../contract/calls.ts';
import type { EncoderModules } from '../contract/encoders.ts';
import type { Progress } from '../contract/reports.ts';
import { Encoders } from '../encoders/choose.ts';
import type { Aftermath, Job } from '../operations/support/job.ts';
import type { Handler } from './answers/handler.ts';
import { ANSWER_MODULES } from './handlers.ts';
import { withRemedy } from './remedy.ts';
import type { OperationTask } from './run-operation.ts';

interface QuestionTask {
  name: Question;
  group: QuestionGroup;
  request: object;
}

export type Task = (QuestionTask | OperationTask) & { encoders: EncoderModules; asksFirst: boolean };

interface Caller {
  isCancelled: () => boolean;
  onProgress: (progress: Progress) => void;
}

const PROGRESS_MILLISECONDS = 50;

const AFTERMATH: Record<Aftermath, string> = {
  untouched: 'Nothing was changed.',
  'wal-folded': "No row was changed, but the archive's -wal may have been folded into it.",
  copied: 'No row was removed. The cold archive has gained a copy of some, and running the job again finishes it.',
  changed: 'The job had already changed files by then.',
};

export async function answer(task: Task, { isCancelled, onProgress }: Caller): Promise<Reply<unknown>> {
  let reportedAt = -Infinity;
  const job: Job = {
    aftermath: 'untouched',
    encoders: new Encoders(),
    throwIfCancelled() {
      if (isCancelled()) throw new CambiumError('cancelled', 'Cancelled.');
    },
    requireConsent() {
      if (task.asksFirst) throw new CambiumError('unconfirmed', 'The user has yet to agree to this job.');
    },
    step(step, fraction) {
      job.throwIfCancelled();
      // A step of unknown length reports once, so it must not be thinned out.
      if (fraction !== undefined && performance.now() - reportedAt < PROGRESS_MILLISECONDS) return;
      reportedAt = performance.now();
      onProgress({ step, fraction: fraction ?? null });
    },
  };
  try {
    job.encoders = await Encoders.load(task.encoders);
    if ('isPlan' in task) return { value: await (await import('./run-operation.ts')).runOperation(task, job) };
    const answers: Record<string, Handler<never, unknown>> = (await ANSWER_MODULES[task.group]()).answers;
    return { value: await answers[task.name]?.(task.request as never, job) };
  } catch (error) {
    const failure = isSalvage(task) ? toFailure(error) : withRemedy(toFailure(error));
    return { failure: 'isPlan' in task && !task.isPlan ? withAftermath(failure, job) : failure };
  }
}

const isSalvage = ({ name, request }: Task): boolean =>
  name === 'recover' && 'output' in request && request.output !== undefined;

function withAftermath(failure: Failure, { aftermath }: Job): Failure {
  const kind = aftermath === 'changed' ? 'unfinished' : failure.kind;
  return { ...failure, kind, message: `${failure.message} ${AFTERMATH[aftermath]}` };
}
