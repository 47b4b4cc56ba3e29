import * as fs from 'node:fs';
import { createHash } from 'node:crypto';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const SECOND = 1_000_000_000n;

/** The first row of every `json` and `foreign` fixture. Rows are a second apart. */
export const JSON_START = 1_790_000_000_000_000_001n;
/** The first of the 28 ticks of `rezolus-synth`. Ticks from 20 on are live. */
export const SYNTH_START = 1_800_000_000_000_000_001n;

/** A folder for one test's files. */
export class Scratch {
  folder = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'cambium-test-')));

  path(...names) {
    return join(this.folder, ...names);
  }

  /** A writable copy of any file. */
  copy(original, name = basename(original)) {
    fs.writeFileSync(this.path(name), fs.readFileSync(original));
    return this.path(name);
  }

  fixture(fixture, name = `${fixture}.dendro`) {
    return this.copy(join(ROOT, 'test/fixtures', `${fixture}.dendro`), name);
  }

  write(name, content) {
    fs.writeFileSync(this.path(name), content);
    return this.path(name);
  }

  names() {
    return fs.readdirSync(this.folder).sort();
  }

  /** Every file's content and time, to show that nothing was touched. SQLite rebuilds a `-shm` at will. */
  state() {
    const describe = (path) => {
      try {
        const stats = fs.statSync(path);
        if (!stats.isFile() || path.endsWith('-shm')) return '';
        return `${createHash('sha256').update(fs.readFileSync(path)).digest('hex')} ${stats.mtimeMs}`;
      } catch (error) {
        // A running app may remove a companion file after it has been listed.
        if (error.code === 'ENOENT') return '';
        throw error;
      }
    };
    const names = fs.readdirSync(this.folder, { recursive: true, encoding: 'utf8' });
    return Object.fromEntries(names.map((name) => [name, describe(this.path(name))]));
  }

  remove() {
    fs.chmodSync(this.folder, 0o700);
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const IS_WINDOWS = process.platform === 'win32';
