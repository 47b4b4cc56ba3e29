import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import type { Timeline } from '../../src-main/contract/catalog.ts';
import type { Receipt } from '../../src-main/contract/operations.ts';
import { engine } from '../client.ts';
import { type Track, tracksOf } from './tracks.ts';

/** Neither a timeline nor a failure while it is being read. */
export interface FolderEntry {
  file: string;
  timeline?: Timeline;
  tracks: Track[];
  failure?: Failure;
}

/** The folder that a window shows. */
export class OpenFolder {
  readonly path: string;
  entries = $state.raw<FolderEntry[]>([]);
  selected = $state.raw<ReadonlySet<string>>(new Set());
  receipt = $state.raw<Receipt>();
  failure = $state.raw<Failure>();

  readonly ticked = $derived(this.entries.filter(({ file }) => this.selected.has(file)));
  /** What an action applies to. Nothing selected means everything. */
  readonly scope = $derived(this.ticked.length > 0 ? this.ticked : this.entries);
  /** Those of them that can be read. */
  readonly chosen = $derived(this.scope.flatMap(({ timeline }) => timeline ?? []));

  constructor(path: string, files: readonly string[]) {
    this.path = path;
    this.#list(files);
  }

  async refresh(): Promise<void> {
    try {
      this.#list((await engine('folder', { path: this.path })) ?? []);
      this.failure = undefined;
    } catch (error) {
      this.failure = toFailure(error);
    }
    for (const entry of this.entries) {
      const fresh = await reread(entry);
      if (fresh !== entry) this.entries = this.entries.map((each) => (each.file === entry.file ? fresh : each));
    }
  }

  #list(files: readonly string[]): void {
    const known = new Map(this.entries.map((entry) => [entry.file, entry]));
    if (files.length === known.size && files.every((file) => known.has(file))) return;
    this.entries = files.map((file) => known.get(file) ?? { file, tracks: [] });
  }
}

async function reread(entry: FolderEntry): Promise<FolderEntry> {
  const { file } = entry;
  try {
    const { revision, inUse } = await engine('pulse', { file });
    if (revision === entry.timeline?.revision && inUse === entry.timeline.inUse) return entry;
    const timeline = await engine('timeline', { file });
    return { file, timeline, tracks: tracksOf(timeline) };
  } catch (error) {
    return { file, tracks: [], failure: toFailure(error) };
  }
}
