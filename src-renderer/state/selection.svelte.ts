import type { Range, Span } from '../../src-main/common/span.ts';
import type { Selection as Filters } from '../../src-main/contract/calls.ts';
import type { SourceEvent } from '../../src-main/contract/catalog.ts';
import type { OpenArchive } from './archive.svelte.ts';
import type { Track } from './tracks.ts';

/** Something on a lane. */
export type LaneItem = Span & ({ kind: 'segment'; seq: number } | { kind: 'gap' | 'live' | 'removed' });

/** What the inspector describes. It holds keys, since a live archive's objects are replaced as it grows. */
export type Focus =
  | { kind: 'source'; sourceId: number }
  | { kind: 'stream'; key: string; item?: LaneItem }
  | { kind: 'event'; sourceId: number; event: SourceEvent };

/** A time range and some streams, shared by every view and filled into every action. Nothing selected means everything. */
export class Selection {
  range = $state.raw<Range>();
  focus = $state.raw<Focus>();
  keys = $state.raw<ReadonlySet<string>>(new Set());
  readonly #archive: OpenArchive;

  /** The selected streams. */
  readonly tracks = $derived.by(() => this.#archive.tracks.filter(({ key }) => this.keys.has(key)));
  /** The streams that the selection applies to. */
  readonly scope = $derived.by(() => (this.tracks.length > 0 ? this.tracks : this.#archive.tracks));

  /** The source that is selected as a whole. */
  readonly source = $derived.by(() => {
    const { focus } = this;
    const source = this.#archive.timeline.sources.find(({ id }) => focus?.kind === 'source' && id === focus.sourceId);
    return this.tracks.length === source?.streams.length && this.tracks.every(({ sourceId }) => sourceId === source.id)
      ? source
      : undefined;
  });

  constructor(archive: OpenArchive) {
    this.#archive = archive;
  }

  select(tracks: readonly Track[], focus?: Focus): void {
    this.keys = new Set(tracks.map(({ key }) => key));
    this.focus = focus;
  }

  clear(): void {
    this.range = undefined;
    this.select([]);
  }

  /** Exactly the selected streams, in the shortest terms that a command line has. */
  filters(): Filters {
    const all = this.#archive.tracks;
    if (this.scope.length === all.length) return {};
    const sources = new Set(this.tracks.map(({ source }) => source));
    const names = new Set(this.tracks.map(({ stream }) => stream));
    const ofSources = all.filter(({ source }) => sources.has(source));
    const sourceNames = [...sources].map(({ name }) => name);

    if (ofSources.length === this.tracks.length) return { sources: sourceNames };
    const isAllNamed = (tracks: Track[]): boolean =>
      tracks.every(({ key, stream }) => this.keys.has(key) || !names.has(stream));
    if (isAllNamed(all)) return { streams: [...names] };
    if (isAllNamed(ofSources)) return { sources: sourceNames, streams: [...names] };
    return { streams: this.tracks.map(({ source, stream }) => `${source.name}::${stream}`) };
  }
}
