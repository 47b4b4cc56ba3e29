// The values that Datumesh allows. Whatever is not canonical is refused, never repaired.

import { hash } from 'node:crypto';
import UNASSIGNED_IN_UNICODE_15_1 from '@unicode/unicode-15.1.0/General_Category/Unassigned/regex.mjs';
import canonicalize from 'canonicalize';
import { isoTime } from '../common/time-format.ts';

/** Its message is one of the verifier's codes. */
export class Refusal extends Error {}

export function demand(holds: unknown, code: string): asserts holds {
  if (!holds) throw new Refusal(code);
}

/** Puts `code` in the place of whatever `work` refuses for. */
export function refusingAs<Value>(code: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(code) : error;
  }
}

/** RFC 8785 */
export const canonical = (value: object): string => canonicalize(value) ?? '';
export const sha256 = (content: string | Uint8Array): string => hash('sha256', content);

export const HASH = '[0-9a-f]{64}';
const LONGEST_STRING = 1024;

export const isName = (text: string): boolean => /^(?=.{1,64}$)[a-z][a-z0-9]*(_[a-z0-9]+)*$/.test(text);
export const isHost = (text: string): boolean =>
  /^(?=.{1,253}$)([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.(?!$)|$)){2,}$/.test(text);
export const isHex = (text: string, digits: number): boolean => text.length === digits && /^[0-9a-f]*$/.test(text);

/** JavaScript would take 30 February for 2 March. */
const isRealTime = (iso: string): boolean => new Date(iso).toJSON() === iso && !iso.startsWith('0000');
export const isInstant = (text: string): boolean =>
  /^\d{4}-.{14}\.\d{6}Z$/.test(text) && isRealTime(`${text.slice(0, -4)}Z`);

const MICROSECOND = 1000n;
export const instantOf = (time: bigint): string =>
  `${isoTime(time).slice(0, 19)}.${String((time / MICROSECOND) % 1_000_000n).padStart(6, '0')}Z`;
export const timeOf = (instant: string): bigint =>
  (BigInt(Date.parse(`${instant.slice(0, 19)}Z`)) * 1000n + BigInt(instant.slice(20, 26))) * MICROSECOND;
export const justAfter = (instant: string): bigint => timeOf(instant) + MICROSECOND;

const FORMS: Partial<Record<string, (text: string) => boolean>> = {
  string: (text) => text.normalize() === text && !/\p{Cc}/u.test(text) && !UNASSIGNED_IN_UNICODE_15_1.test(text),
  number: (text) => /^(?!-0$)-?(0|[1-9]\d*)(\.\d*[1-9])?$/.test(text),
  date: (text) => /^\d{4}-/.test(text) && isRealTime(`${text}T00:00:00.000Z`),
  instant: isInstant,
  blob: (text) =>
    new RegExp(`^${HASH}:(0|[1-9]\\d*):[a-z0-9][a-z0-9!#$&^_.+-]*/[a-z0-9][a-z0-9!#$&^_.+-]*$`).test(text),
};

export function checkValue(type: string, value: string | boolean): void {
  const isInForm = Object.hasOwn(FORMS, type) ? FORMS[type] : undefined;
  demand(isInForm ?? type === 'boolean', 'E_CANON_TYPE');
  demand((typeof value === 'boolean') === (type === 'boolean'), 'E_SCHEMA');
  if (typeof value === 'boolean') return;
  demand(Buffer.byteLength(value) <= LONGEST_STRING, 'E_CANON_LIMIT');
  demand(isInForm?.(value), `E_CANON_${type.toUpperCase()}`);
}

/** The value that stands for some content. */
export const blobOf = (content: string | Uint8Array, mediaType: string): string =>
  `${sha256(content)}:${Buffer.byteLength(content)}:${mediaType}`;
