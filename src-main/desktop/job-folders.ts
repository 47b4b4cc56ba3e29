// The store of past jobs: a folder for each archive, with its latest stamp and a file for each job. It is synchronous,
// so that two windows cannot each start a folder for one archive.

import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { rename } from '../archive/disk.ts';
import { home } from '../archive/user-folders.ts';
import { attempt } from '../common/errors.ts';
import type { PastJob } from '../contract/bridge.ts';
import { isMovedCopy, isSameFile, mayShareSources, type Stamp, stampSchema } from './archive-stamp.ts';

const ROOT = join(home, 'receipts');
const STAMP = 'archive.json';
const KEPT = 100;

/** `file` is what the job called the archive. */
export type StoredJob = PastJob & { file: string };

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

const newestFirst = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => /^\d/.test(name))
    .sort()
    .reverse()
    .map((name) => join(folder, name));

/** By path. One that cannot be read is passed over. */
function readEach<Value>(paths: readonly string[], parse: (bytes: Buffer) => Value): [string, Value][] {
  return paths.flatMap((path) => attempt((): [string, Value][] => [[path, parse(readFileSync(path))]]) ?? []);
}

const readJobs = (folder: string): [string, StoredJob][] =>
  readEach(newestFirst(folder), (bytes) => deserialize(bytes) as StoredJob);

export class JobFolder {
  readonly #path: string;
  #stamp: Stamp;

  constructor(path: string, stamp: Stamp) {
    this.#path = path;
    this.#stamp = stamp;
  }

  get stamp(): Stamp {
    return this.#stamp;
  }

  /** Newest first. */
  jobs(): StoredJob[] {
    return readJobs(this.#path).map(([, job]) => job);
  }

  add(job: StoredJob): void {
    mkdirSync(this.#path, { recursive: true });
    // V8's format keeps bigints, and later versions read what earlier ones wrote.
    writeFileSync(join(this.#path, `${job.finished}-${randomUUID()}`), serialize(job));
    for (const old of newestFirst(this.#path).slice(KEPT)) rmSync(old);
  }

  /** An archive that has had no job leaves nothing here. */
  restamp(present: Stamp): void {
    this.#stamp = present.sources.length > 0 ? present : { ...present, sources: this.#stamp.sources };
    if (!existsSync(this.#path)) return;
    const file = join(this.#path, STAMP);
    writeFileSync(`${file}.new`, JSON.stringify(this.#stamp));
    rename(`${file}.new`, file);
  }
}

/** The latest stamped first. */
export function jobFolders(): JobFolder[] {
  const stamps = namesIn(ROOT).map((name) => join(ROOT, name, STAMP));
  return readEach(stamps, (bytes) => stampSchema.parse(JSON.parse(bytes.toString())))
    .sort(([, a], [, b]) => b.taken - a.taken)
    .map(([file, stamp]) => new JobFolder(join(file, '..'), stamp));
}

/** The archive's own among `folders`, or else a new one. */
export function folderOf(file: string, present: Stamp, folders: readonly JobFolder[]): JobFolder {
  const own = folders.find(({ stamp }) => isSameFile(stamp, present));
  const folder = own ?? new JobFolder(join(ROOT, hash('sha256', [present.fileId, ...present.sources].join())), present);
  try {
    // They are copied, since the original may only have been renamed.
    const inherited = own ? undefined : folders.find(({ stamp }) => isMovedCopy(stamp, present));
    for (const job of inherited?.jobs() ?? []) folder.add(job);
    adoptByPath(file, present, folder);
    folder.restamp(present);
  } catch (error) {
    // What is stored can still be read on a full disk.
    console.warn('Receipts were not brought up to date:', error);
  }
  return folder;
}

/** Release 0.1.0 kept jobs by path alone. Those that name only other sources were an earlier archive's. */
function adoptByPath(file: string, { path, sources }: Stamp, folder: JobFolder): void {
  for (const [stored, job] of readJobs(join(ROOT, hash('sha256', path).slice(0, 32)))) {
    const named = job.receipt?.streams.flatMap(({ source }) => source ?? []) ?? [];
    if (!mayShareSources(named, sources)) continue;
    folder.add({ ...job, file });
    rmSync(stored);
  }
}
