import { byUtf8 } from '../../src-main/common/collections.ts';
import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import {
  type ArchiveSummary,
  coldArchiveFinder,
  type LastMaintenance,
  type ListedArchive,
} from '../../src-main/contract/maintenance.ts';
import type { Receipt } from '../../src-main/contract/operations.ts';
import { engine } from '../client.ts';
import { FocusRequest } from '../state/focus-request.svelte.ts';
import { type Entry, filtered } from './entries.ts';
import { Search } from './search.svelte.ts';

/** The first batch fills the window quickly. Later ones are larger, since each has the list laid out again. */
const [FIRST_BATCH, LARGEST_BATCH] = [32, 512];

/** The folder that a window shows, with its subfolders. */
export class OpenFolder {
  readonly path: string;
  readonly search = new Search();
  readonly filterFocus = new FocusRequest();
  filter = $state('');
  selected = $state.raw<ReadonlySet<string>>(new Set());
  maintained = $state.raw<LastMaintenance | null>(null);
  /** How many files may be Rezolus's older recordings, which are not listed. */
  recordings = $state(0);
  /** What the inspector shows. */
  result = $state.raw<Receipt | 'last maintenance'>();
  failure = $state.raw<Failure>();
  #listed = $state.raw<ListedArchive[]>([]);
  #summaries = $state.raw<ReadonlyMap<string, ArchiveSummary>>(new Map());
  #refreshing = Promise.resolve();

  readonly entries = $derived(
    this.#listed.map((listed): Entry => ({
      ...listed,
      name: this.nameOf(listed.file),
      summary: this.#summaries.get(listed.file),
    })),
  );
  readonly labelKeys = $derived(
    [...new Set(this.entries.flatMap(({ summary }) => [...(summary?.labels.keys() ?? [])]))].sort(byUtf8),
  );
  readonly filtered = $derived(filtered(this.entries, this.filter));
  readonly shown = $derived(
    this.search.hidesOthers ? this.filtered.filter(({ file }) => this.search.matches(file)) : this.filtered,
  );
  readonly ticked = $derived(this.entries.filter(({ file }) => this.selected.has(file)));
  /** What an action applies to. Nothing selected means all that are shown. */
  readonly scope = $derived(this.ticked.length > 0 ? this.ticked : this.shown);
  /** Their summaries. There are none until all have been read, so that no action misses some unnoticed. */
  readonly chosen = $derived(
    this.scope.every(({ summary }) => summary) ? this.scope.flatMap(({ summary }) => summary ?? []) : [],
  );

  constructor(path: string, files: readonly string[]) {
    this.path = path;
    this.#listed = files.map((file) => ({ file, revision: '', inUse: false }));
  }

  /** Its path within the folder. */
  nameOf(file: string): string {
    return file.startsWith(this.path) ? file.slice(this.path.length).replace(/^[\\/]/, '') : file;
  }

  select(entries: readonly Entry[], isSelected: boolean): void {
    const files = new Set(entries.map(({ file }) => file));
    this.selected = isSelected ? this.selected.union(files) : this.selected.difference(files);
  }

  /** The cold archives here that have rows of this archive's sources. */
  coldArchivesOf(file: string): string[] {
    const summary = this.#summaries.get(file);
    return summary && !summary.isCold ? this.#findCold(summary) : [];
  }

  readonly #findCold = $derived(
    coldArchiveFinder(this.entries.flatMap(({ summary }) => (summary?.isCold ? summary : []))),
  );

  /** Reads only the catalogs that have changed. */
  refresh(): Promise<void> {
    return (this.#refreshing = this.#refreshing.then(async () => {
      try {
        await this.#list();
        await this.#readStale();
        this.failure = undefined;
      } catch (error) {
        this.failure = toFailure(error);
      }
    }));
  }

  async #list(): Promise<void> {
    const { archives, recordings, maintained } = await engine('folderPulse', { path: this.path });
    this.recordings = recordings;
    const isKnown = ({ file, revision, inUse }: ListedArchive, index: number): boolean => {
      const known = this.#listed[index];
      return known?.file === file && known.revision === revision && known.inUse === inUse;
    };
    if (archives.length !== this.#listed.length || !archives.every(isKnown)) this.#listed = archives;
    if (maintained?.finished !== this.maintained?.finished) this.maintained = maintained;
  }

  async #readStale(): Promise<void> {
    const isStale = ({ revision, summary }: Entry): boolean =>
      summary?.revision !== revision || summary.problem?.kind === 'in-use';
    const stale = this.entries.filter(isStale).map(({ file }) => file);
    for (let batch = FIRST_BATCH; stale.length > 0; batch = Math.min(2 * batch, LARGEST_BATCH)) {
      const read = await engine('summaries', { inputs: stale.splice(0, batch) });
      this.#summaries = new Map([...this.#summaries, ...read.map((summary) => [summary.file, summary] as const)]);
    }
  }
}
