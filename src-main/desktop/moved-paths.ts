import { existsSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { getOrAdd } from '../common/collections.ts';

/** `record`, with the paths that it would have now that an archive has moved. Its neighbours may have moved with it. */
export function withMovedPaths<Data>(record: Data, from: string, to: string): Data {
  if (from === to) return record;
  const places = new Map([[from, to]]);
  const placeOf = (path: string): string => {
    const alongside = resolve(dirname(to), relative(dirname(from), path));
    return !existsSync(path) && existsSync(alongside) ? alongside : path;
  };
  const moved = (value: unknown): unknown => {
    if (typeof value === 'string') return isAbsolute(value) ? getOrAdd(places, value, () => placeOf(value)) : value;
    if (Array.isArray(value)) return value.map(moved);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, moved(member)]));
  };
  return moved(record) as Data;
}
