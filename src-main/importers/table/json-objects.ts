// JSON objects as programs really write them, and the values inside them.

import { attempt } from '../../common/errors.ts';
import { compactText, forEachMember, requireObject, stringOf } from '../../encoders/json/members.ts';
import { asStrictJson } from '../../encoders/json/values.ts';
import type { Text } from './row-file.ts';

const MOST_DEPTH = 3;

/** Throws the reason if it is not one JSON object. Python's bare NaN and Infinity pass. */
export function objectOf(line: Buffer): Buffer {
  const isPythons = line.includes('NaN') || line.includes('Infinity');
  requireObject(isPythons ? Buffer.from(asStrictJson(line.toString('latin1')), 'latin1') : line);
  return line;
}

/** By key. A value inside an object is there too, by its path, if `isWanted` takes each step to it. */
export function membersOf(
  object: Buffer,
  isWanted: (path: string) => boolean,
  within: string[] = [],
): Map<string, Text> {
  const [members, inner] = [new Map<string, Text>(), [] as [string, Text][]];
  forEachMember(object, (keyStart, keyEnd, start, end) => {
    const steps = [...within, stringOf(object.toString('utf8', keyStart, keyEnd))];
    if (!isWanted(steps.join('.'))) return;
    const json = compactText(object, start, end);
    members.set(steps.join('.'), json === 'null' ? null : json.startsWith('"') ? stringOf(json) : json);
    if (json.startsWith('{') && within.length < MOST_DEPTH)
      for (const member of membersOf(object.subarray(start, end), isWanted, steps)) inner.push(member);
  });
  // A key with a dot in it comes before a path.
  for (const [path, value] of inner) if (!members.has(path)) members.set(path, value);
  return members;
}

/** An inner object that has the row's time, as in `data.time`, has its measurements too. They become keys: `data.value`. */
export function withNumbersBeside(time: string, row: string): string {
  const prefix = time.slice(0, time.lastIndexOf('.') + 1);
  if (prefix === '') return row;
  const [bytes, taken] = [Buffer.from(row), new Set([time])];
  forEachMember(bytes, (start, end) => void taken.add(stringOf(bytes.toString('utf8', start, end))));
  const inner = membersOf(bytes, (path) => prefix.startsWith(`${path}.`)).get(prefix.slice(0, -1));
  const object = inner?.startsWith('{') ? attempt(() => objectOf(Buffer.from(inner))) : undefined;
  let added = '';
  if (object)
    forEachMember(object, (keyStart, keyEnd, start, end) => {
      const key = prefix + stringOf(object.toString('utf8', keyStart, keyEnd));
      const value = object.toString('utf8', start, end);
      if (/^-?\d/.test(value) && !taken.has(key)) added += `,${JSON.stringify(key)}:${value}`;
    });
  return row.replace(/\}\s*$/, () => `${added}}`);
}

/** The object, in which the numbers and booleans of these keys or paths are strings of what was typed. */
export function withText(object: Buffer, keys: readonly string[]): string {
  let [text, from] = ['', 0];
  if (keys.length > 0)
    forEachMember(object, (keyStart, keyEnd, start, end) => {
      const value = object.toString('utf8', start, end);
      const key = stringOf(object.toString('utf8', keyStart, keyEnd));
      const inner = keys.flatMap((path) => (path.startsWith(`${key}.`) ? path.slice(key.length + 1) : []));
      const isNamed = keys.includes(key);
      if (isNamed ? /^("|null)/.test(value) : inner.length === 0 || !value.startsWith('{')) return;
      text += object.toString('utf8', from, start);
      text += isNamed ? JSON.stringify(value) : withText(object.subarray(start, end), inner);
      from = end;
    });
  return text + object.toString('utf8', from);
}
