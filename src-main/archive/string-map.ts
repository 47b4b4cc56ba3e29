// Labels and metadata as dendro stores them: a compact JSON object of strings, with sorted keys.

import { stringify } from 'lossless-json';
import { sortedEntries } from '../common/collections.ts';
import { isRecord, parseExactJson, parseJson } from '../common/json.ts';

export function writeStringMap(map: ReadonlyMap<string, string>): string {
  // An object would put keys such as "10" first.
  const members = sortedEntries(map).map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  return `{${members.join(',')}}`;
}

/** Undefined if the text is anything else. */
export function readStringMap(text: string): Map<string, string> | undefined {
  const object = parseJson(text);
  // A lone surrogate is valid JSON, but makes upstream fail to list any source.
  const isText = (value: unknown): boolean => typeof value === 'string' && value.isWellFormed();
  if (!isRecord(object) || !Object.entries(object).flat().every(isText)) return undefined;
  return new Map(sortedEntries(new Map(Object.entries(object as Record<string, string>))));
}

/** Every member of a broken object that can still be read, with its value as text. */
export function rescueStringMap(text: string): Map<string, string> {
  const whole = parseExactJson(text);
  const members = isRecord(whole) ? Object.entries(whole) : [...plainMembersOf(text)].reverse();
  const asText = (value: unknown): string =>
    (typeof value === 'string' ? value : (stringify(value) ?? '')).toWellFormed();
  return new Map(sortedEntries(new Map(members.map(([key, value]) => [asText(key), asText(value)]))));
}

/** A stray quote puts the strings after it out of step, so each member's start is tried afresh. */
function* plainMembersOf(text: string): Generator<[string, unknown]> {
  for (const { 1: key = '', 2: bare, 0: start, index } of text.matchAll(
    /(?<!\\)"([^"\\]{1,200})"\s*:\s*(?:(?=")|([\w.+-]+))/g,
  )) {
    const opening = index + start.length;
    let end = opening + 1;
    while (bare === undefined && end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    const value = parseExactJson(bare ?? text.slice(opening, end + 1));
    if (value !== undefined) yield [key, value];
  }
}
