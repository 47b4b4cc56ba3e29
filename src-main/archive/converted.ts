// Archives that were made from files of other formats, only so that those can be read. They lie in the user's cache.

import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VERSION } from '../common/version.ts';
import { wholeHole } from '../contract/holes.ts';
import { Connection } from './connection.ts';
import { exists, rename, syncFile } from './disk.ts';
import { buildArchive } from './edit.ts';
import type { Editor } from './editor.ts';
import { explaining } from './failures.ts';
import { locate } from './identify.ts';
import type { Question } from './read.ts';
import { readLayout } from './schema.ts';
import { ScratchFolder } from './scratch.ts';
import { revisionOf } from './sidecars.ts';
import { Snapshot } from './snapshot.ts';
import { cacheFolder } from './user-folders.ts';

const FOLDER = join(cacheFolder, 'converted');
const KEPT_MILLISECONDS = 24 * 3600 * 1000;

/** The conversion of a file as it is now. */
export class Conversion {
  /** If so, it is quick to make, but is not what Rezolus would write. */
  readonly isForLooking: boolean;
  readonly #file: string;
  readonly #original: string;
  readonly #revision: string;
  readonly #path: string;

  constructor(file: string, isForLooking: boolean) {
    this.isForLooking = isForLooking;
    [this.#file, this.#original] = [file, locate(file)];
    this.#revision = revisionOf(this.#original);
    this.#path = join(FOLDER, hash('sha1', `${VERSION} ${isForLooking} ${this.#original} ${this.#revision}`));
  }

  get exists(): boolean {
    return exists(this.#path) && exists(`${this.#path}.json`);
  }

  /** `lacking` says what the file turned out to lack. */
  async build(fill: (editor: Editor) => Promise<void>, lacking: readonly string[]): Promise<void> {
    using scratch = new ScratchFolder();
    const temporary = join(scratch.path, 'converted');
    await buildArchive(temporary, this.#file, 4, fill);
    explaining(FOLDER, () => {
      mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
      for (const old of readdirSync(FOLDER).map((name) => join(FOLDER, name)))
        if (Date.now() - (statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > KEPT_MILLISECONDS)
          rmSync(old, { force: true });
      // Another thread may have made it meanwhile, and be reading it.
      if (this.exists) return;
      syncFile(temporary);
      writeFileSync(`${temporary}.json`, JSON.stringify(lacking));
      for (const suffix of ['.json', '']) rename(temporary + suffix, this.#path + suffix);
    });
  }

  async read<Answer>(question: Question<Answer>): Promise<Answer> {
    const [path, now] = [this.#path, new Date()];
    const lacking = explaining(path, () => {
      for (const suffix of ['.json', '']) utimesSync(path + suffix, now, now);
      return (JSON.parse(readFileSync(`${path}.json`, 'utf8')) as string[]).map(wholeHole);
    });
    using db = new Connection(path, this.#file, 'immutable');
    const opening = { layout: readLayout(db, 4), revision: this.#revision, lacking, isConverted: true };
    return await question(new Snapshot(db, this.#original, opening));
  }
}
