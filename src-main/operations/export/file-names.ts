import { getOrAdd } from '../../common/collections.ts';
import { claimFolded } from '../../common/words.ts';
import type { SourceInfo } from '../../contract/catalog.ts';

/** In characters, each of up to four bytes, so that a name stays within a file system's 255. */
const LONGEST_NAME = 56;
export const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/** Gives each stream a path, `source/stream`, that is safe and distinct on every system, whatever its name. */
export class FileNames {
  readonly #folders = new Map<SourceInfo, string>();
  readonly #taken = new Set<string>();

  folderFor(source: SourceInfo): string {
    return getOrAdd(this.#folders, source, () => this.nameFor(source.name));
  }

  /** For something at the top of the export. */
  nameFor(wanted: string): string {
    return this.#claim(safeName(wanted));
  }

  pathFor(source: SourceInfo, stream: string): string {
    return this.#claim(`${this.folderFor(source)}/${safeName(stream)}`);
  }

  #claim(wanted: string): string {
    // macOS and Windows take names that differ only by case for one.
    return claimFolded(wanted, this.#taken, (n) => `${wanted}-${n}`);
  }
}

/** Readers of Parquet folders skip names that start with an underscore, so none does. */
function safeName(name: string): string {
  const plain = name
    .normalize('NFC')
    .replace(/[^\p{L}\p{N}-]+/gu, '_')
    .replace(/^[_-]+/, '');
  const short = Array.from(plain).slice(0, LONGEST_NAME).join('') || 'unnamed';
  return WINDOWS_DEVICE.test(short) ? `${short}_` : short;
}
