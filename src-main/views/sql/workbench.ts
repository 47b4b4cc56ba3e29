// A query's own folder, into which the segments that it needs are unpacked. DuckDB may read nothing else.

import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explaining } from '../../archive/failures.ts';
import { cacheFolder } from '../../archive/user-folders.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';

/** Only a kill leaves a folder behind. No query runs this long. */
const STALE_MILLISECONDS = 24 * 3600 * 1000;

export class Workbench implements Disposable {
  readonly folder: string;
  readonly #files = new Map<string, string>();
  #bytes = 0;

  constructor() {
    const parent = join(cacheFolder, 'queries');
    this.folder = explaining(parent, () => {
      mkdirSync(parent, { recursive: true });
      for (const path of readdirSync(parent).map((name) => join(parent, name))) {
        const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity);
        if (age > STALE_MILLISECONDS) rmSync(path, { recursive: true, force: true });
      }
      return mkdtempSync(join(parent, 'query-'));
    });
  }

  /** Returns the file's path. */
  unpack(key: string, read: () => Uint8Array): string {
    const known = this.#files.get(key);
    if (known !== undefined) return known;
    const [path, bytes] = [join(this.folder, `${this.#files.size}.parquet`), read()];
    this.#bytes += bytes.length;
    if (this.#bytes > LIMITS.queryBytes)
      throw new CambiumError(
        'limit',
        `The query needs more than ${formatSize(LIMITS.queryBytes)} of segments. Select a shorter range, or fewer sources.`,
      );
    explaining(this.folder, () => writeFileSync(path, bytes));
    this.#files.set(key, path);
    return path;
  }

  [Symbol.dispose](): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
