// A policy, from a request and its file, in the terms that a run needs.

import { toNanoseconds, toStep } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME, later, type Span } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import { toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { Policy } from '../../contract/operations/policy.ts';
import { readPolicy } from './policy-file.ts';

/** Rows before `time` are old enough. An archive that still has newer ones waits until it has some from before `due`. */
export interface Age {
  time: bigint;
  due: bigint;
}

export type Thinning = Age & { every: bigint };

export interface Rules extends Pick<Policy, 'cold' | 'removeEmpty' | 'signs'> {
  thinning: Thinning | undefined;
  keep: Age | undefined;
  maxBytes: number | undefined;
}

/** Without this slack, every run would rewrite a segment to take off the few rows that have aged since the last. */
const SLACK_SHARE = 50n;

export const isDue = (age: Age | undefined, span: Span | null): boolean =>
  age !== undefined && span !== null && span.first <= span.last && (span.last < age.time || span.first < age.due);

/** What the request says counts over what its file does. */
export function rulesOf(request: Request<'maintain'>): Rules {
  const stored = request.policy === undefined ? {} : readPolicy(request.policy);
  const setting = <Key extends keyof Policy>(key: Key): Policy[Key] => (request as Policy)[key] ?? stored[key];
  const [keep, maxSize] = [setting('keep'), setting('maxSize')];
  return {
    cold: setting('cold'),
    removeEmpty: setting('removeEmpty'),
    signs: setting('signs'),
    thinning: thinningOf(setting('thinAfter'), setting('every')),
    keep: keep === undefined ? undefined : ageOf(toNanoseconds(keep)),
    maxBytes: maxSize === undefined ? undefined : toBytes(maxSize),
  };
}

function thinningOf(after: Policy['thinAfter'], every: Policy['every']): Thinning | undefined {
  if (after === undefined && every === undefined) return undefined;
  if (after === undefined || every === undefined) {
    const needed = `an age${hint({ field: 'thinAfter' })} and a step${hint({ field: 'every' })}`;
    throw new CambiumError('usage', `Thinning needs both ${needed}.`);
  }
  return { ...ageOf(toNanoseconds(after)), every: toStep(every) };
}

function ageOf(length: bigint): Age {
  const time = later(ALL_TIME.from, now() - length);
  return { time, due: time - length / SLACK_SHARE };
}
