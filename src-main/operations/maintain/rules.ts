// A policy, from a request and its file, in the terms that a run needs.

import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { explaining } from '../../archive/failures.ts';
import { toNanoseconds } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { isRecord, parseJson } from '../../common/json.ts';
import { ALL_TIME, later } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import { listed, toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { overLimit } from '../../contract/limits.ts';
import { type Policy, policy } from '../../contract/operations/policy.ts';

/** Rows before `time` are old enough. An archive that still has newer ones waits until it has some from before `due`. */
export interface Age {
  time: bigint;
  due: bigint;
}

export interface Rules extends Pick<Policy, 'cold' | 'removeEmpty' | 'signs'> {
  thin: (Age & { every: bigint }) | undefined;
  keep: Age | undefined;
  maxBytes: number | undefined;
}

const MOST_BYTES = 1e6;
/** Without this slack, every run would rewrite a segment to take off the few rows that have aged since the last. */
const SLACK_SHARE = 50n;

export function rulesOf({ folders: _, policy: file, ...given }: Request<'maintain'>): Rules {
  const stated = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as Policy;
  const { thinAfter, every, keep, maxSize, ...rest } = { ...(file !== undefined && readPolicy(file)), ...stated };
  if ((thinAfter === undefined) !== (every === undefined))
    throw new CambiumError(
      'usage',
      `Thinning needs both an age${hint({ field: 'thinAfter' })} and a step${hint({ field: 'every' })}.`,
    );
  if (every !== undefined && toNanoseconds(every) === 0n)
    throw new CambiumError('usage', 'The step to keep must be longer than 0.');
  const ageOf = (length: bigint): Age => {
    const time = later(ALL_TIME.from, now() - length);
    return { time, due: time - length / SLACK_SHARE };
  };
  return {
    ...rest,
    thin:
      thinAfter === undefined || every === undefined
        ? undefined
        : { ...ageOf(toNanoseconds(thinAfter)), every: toNanoseconds(every) },
    keep: keep === undefined ? undefined : ageOf(toNanoseconds(keep)),
    maxBytes: maxSize === undefined ? undefined : toBytes(maxSize),
  };
}

/** A key may be spelled as its flag is, too: `thin-after` or `sign`. */
function readPolicy(file: string): Policy {
  const refusal = (cause: string): CambiumError =>
    new CambiumError('usage', `${basename(file)} is not a policy. ${cause}.`);
  const given = explaining(file, () => {
    const { size } = statSync(file);
    if (size > MOST_BYTES) throw overLimit(basename(file), size, MOST_BYTES);
    return parseJson(new TextDecoder().decode(readFileSync(file)));
  });
  if (!isRecord(given)) throw refusal('It must be one JSON object in UTF-8, such as {"keep": "90d"}');
  const keys = policy.keyof().options;
  const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]|s$/g, '');
  const entries = Object.entries(given).map(([key, value]) => {
    const known = keys.find((each) => plain(each) === plain(key));
    if (!known) throw refusal(`It has the key "${key}", and the keys are ${listed(keys, keys.length)}`);
    return [known, value ?? undefined] as const;
  });
  if (new Set(entries.map(([key]) => key)).size < entries.length) throw refusal('It gives one key in two spellings');
  const { data, error } = policy.safeParse(Object.fromEntries(entries));
  if (!data)
    throw refusal(
      `Its ${error.issues[0]?.path.join()} has the wrong type. Write a duration as "7d", a size as "2GB", and a switch as true`,
    );
  return { ...data, cold: data.cold === undefined ? undefined : resolve(dirname(file), data.cold) };
}
