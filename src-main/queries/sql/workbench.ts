// A query's own folder, into which the segments that it needs are unpacked. DuckDB may read nothing else.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explaining } from '../../archive/failures.ts';
import { ScratchFolder } from '../../archive/scratch.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';

export class Workbench extends ScratchFolder {
  readonly #files = new Map<string, string>();
  #bytes = 0;

  /** Returns the file's path. */
  unpack(key: string, read: () => Uint8Array): string {
    const known = this.#files.get(key);
    if (known !== undefined) return known;
    const [path, bytes] = [join(this.path, `${this.#files.size}.parquet`), read()];
    this.#bytes += bytes.length;
    if (this.#bytes > LIMITS.queryBytes)
      throw new CambiumError(
        'limit',
        `The query needs more than ${formatSize(LIMITS.queryBytes)} of segments. Select a shorter range, or fewer sources.`,
      );
    explaining(this.path, () => writeFileSync(path, bytes));
    this.#files.set(key, path);
    return path;
  }
}
