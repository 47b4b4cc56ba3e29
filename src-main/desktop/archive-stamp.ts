// Knows an archive again. Its path may pass to another, and its uuids are shared by its copies, trims and cold archive.

import { hash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { z } from 'zod';
import { call } from '../api/engine.ts';
import { attempt } from '../common/errors.ts';
import { toJson } from '../common/json.ts';

export const stampSchema = z.object({
  path: z.string(),
  /** It survives a rename and a change in place, but not a copy. */
  fileId: z.string(),
  /** Empty where the archive cannot be read. */
  sources: z.array(z.string()),
  /** A digest of the catalog. */
  contents: z.string(),
  /** In milliseconds. */
  taken: z.number(),
});
export type Stamp = z.infer<typeof stampSchema>;

/** A disk soon reuses an inode, hence the time of birth. Its device number may change with each mount. */
function fileIdOf(path: string): string | undefined {
  const stats = attempt(() => statSync(path, { bigint: true }));
  return stats?.isFile() ? `${stats.ino}:${stats.birthtimeNs}` : undefined;
}

/** Undefined where there is no such file. */
export async function stampOf(file: string, signal?: AbortSignal): Promise<Stamp | undefined> {
  const { sources } = await call('timeline', { file }, { signal }).catch(() => ({ sources: [] }));
  const fileId = fileIdOf(file);
  if (fileId === undefined || signal?.aborted) return undefined;
  return {
    path: realpathSync(file),
    fileId,
    sources: sources.map(({ uuid, name }) => uuid ?? name),
    contents: hash('sha256', toJson(sources)),
    taken: Date.now(),
  };
}

/** Where either has none, nothing says that they differ. */
export const mayShareSources = (some: readonly string[], others: readonly string[]): boolean =>
  some.length === 0 || others.length === 0 || !new Set(some).isDisjointFrom(new Set(others));

/** Copying over a file keeps its inode, so the sources must agree too. */
export const isSameFile = (earlier: Stamp, present: Stamp): boolean =>
  earlier.fileId === present.fileId && mayShareSources(earlier.sources, present.sources);

/** A move to another disk is an exact copy whose original is gone. */
export const isMovedCopy = (earlier: Stamp, present: Stamp): boolean =>
  present.sources.length > 0 && earlier.contents === present.contents && fileIdOf(earlier.path) !== earlier.fileId;
