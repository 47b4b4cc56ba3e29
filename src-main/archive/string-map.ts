// Labels and metadata as dendro stores them: a compact JSON object of strings, with sorted keys.

import { sortedEntries } from '../common/collections.ts';
import { isRecord, parseExactJson } from '../common/json.ts';

export function writeStringMap(map: ReadonlyMap<string, string>): string {
  // An object would put keys such as "10" first.
  const members = sortedEntries(map).map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  return `{${members.join(',')}}`;
}

/** Undefined if the text is anything else. */
export function readStringMap(text: string): Map<string, string> | undefined {
  let object: unknown;
  try {
    object = JSON.parse(text);
  } catch {
    return undefined;
  }
  // A lone surrogate is valid JSON, but makes upstream fail to list any source.
  const isText = (value: unknown): boolean => typeof value === 'string' && value.isWellFormed();
  if (!isRecord(object) || !Object.entries(object).flat().every(isText)) return undefined;
  return new Map(sortedEntries(new Map(Object.entries(object as Record<string, string>))));
}

/** Every member of a broken object that still reads as a name and a plain value. */
export function rescueStringMap(text: string): Map<string, string> {
  const members = new Map<string, string>();
  // A stray quote puts the strings after it out of step, so each member's start is tried afresh.
  for (const start of text.matchAll(/(?<!\\)"(?=[^"\\]{1,200}"\s*:)/g)) {
    const key = tokenAt(text, start.index);
    const value = key && tokenAt(text, text.indexOf(':', start.index + key.length) + 1);
    if (key && value) members.set(key.text, value.text);
  }
  return new Map(sortedEntries(members));
}

function tokenAt(text: string, from: number): { text: string; length: number } | undefined {
  const pattern = /\s*("[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+)/y;
  pattern.lastIndex = from;
  const [whole, token = ''] = pattern.exec(text) ?? [];
  const value = parseExactJson(token);
  if (whole === undefined || value === undefined) return undefined;
  return { text: typeof value === 'string' ? value.toWellFormed() : token, length: whole.length };
}
