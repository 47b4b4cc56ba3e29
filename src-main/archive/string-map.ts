// Labels and metadata as dendro stores them: a compact JSON object of strings, with sorted keys.

import { sortedEntries } from '../common/collections.ts';
import { isRecord } from '../common/json.ts';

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
  if (!isRecord(object) || Object.values(object).some((value) => typeof value !== 'string')) return undefined;
  return new Map(sortedEntries(new Map(Object.entries(object as Record<string, string>))));
}
