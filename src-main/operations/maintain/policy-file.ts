import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { parse } from 'lossless-json';
import { explaining } from '../../archive/failures.ts';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { isRecord } from '../../common/json.ts';
import { listed } from '../../common/words.ts';
import { overLimit } from '../../contract/limits.ts';
import { type Policy, policy } from '../../contract/operations/policy.ts';
import { OVERHEAD_BYTES } from '../content/sizes.ts';

const MOST_BYTES = 1e6;
const KEYS = policy.keyof().options;

/** A key may be spelled as its flag is, too: `thin-after` or `sign`. */
const normalised = (key: string): string => key.toLowerCase().replace(/[\s_-]|s$/g, '');

/** A relative `cold` starts from the file's folder, since a scheduler's working folder could be any. */
export function readPolicy(file: string): Policy {
  const refusal = (cause: string): CambiumError =>
    new CambiumError('usage', `${basename(file)} is not a policy. ${cause}.`);
  const text = explaining(file, () => {
    const { size } = statSync(file);
    if (size > MOST_BYTES) throw overLimit(basename(file), size, MOST_BYTES);
    return new TextDecoder().decode(readFileSync(file));
  });
  let given: unknown;
  try {
    // Unlike JSON.parse, this refuses a key that is given twice.
    given = parse(text, null, Number);
  } catch (error) {
    throw refusal(`It must be JSON in UTF-8: ${messageOf(error)}`);
  }
  if (!isRecord(given)) throw refusal('It must be one JSON object, such as {"keep": "90d"}');
  const entries = Object.entries(given).map(([key, value]) => {
    const known = KEYS.find((each) => normalised(each) === normalised(key));
    if (!known) throw refusal(`It has the key "${key}", and the keys are ${listed(KEYS, KEYS.length)}`);
    return [known, value ?? undefined] as const;
  });
  if (new Set(entries.map(([key]) => key)).size < entries.length) throw refusal('It gives one key in two spellings');
  const { data, error } = policy.safeParse(Object.fromEntries(entries));
  if (!data) {
    const forms = 'Write a duration as "7d", a size as "2GB", and a switch as true';
    throw refusal(`Its ${error.issues[0]?.path.join()} cannot be read. ${forms}`);
  }
  if (/^[\d.]+$/.test(String(data.maxSize)) && Number(data.maxSize) < OVERHEAD_BYTES.archive)
    throw refusal(`Its maxSize of ${data.maxSize} bytes is less than an empty archive. Give it a unit, as in "2GB"`);
  return { ...data, cold: data.cold === undefined ? undefined : resolve(dirname(file), data.cold) };
}
