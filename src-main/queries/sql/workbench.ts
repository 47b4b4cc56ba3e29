// A query's own folder, into which the segments that it needs are unpacked. DuckDB may read nothing else.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explaining } from '../../archive/failures.ts';
import { ScratchFolder } from '../../archive/scratch.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';

export class Workbench extends ScratchFolder {
  #files = 0;
  #bytes = 0;

  /** Returns the file's path. */
  add(bytes: Uint8Array): string {
    const path = join(this.path, `${this.#files++}.parquet`);
    this.#bytes += bytes.length;
    if (this.#bytes > LIMITS.queryBytes)
      throw new CambiumError(
        'limit',
        `The query needs more than ${formatSize(LIMITS.queryBytes)} of segments. Select a shorter range, or fewer sources.`,
      );
    explaining(this.path, () => writeFileSync(path, bytes));

    return path;
  }
}
