import { spanOf } from '../../src-main/common/span.ts';
import type { SourceInfo } from '../../src-main/contract/catalog.ts';
import { thinnedText } from '../../src-main/contract/totals.ts';
import type { OpenArchive } from '../state/archive.svelte.ts';
import type { Selection } from '../state/selection.svelte.ts';

export type Alignment = 'clock' | 'start' | 'event';

/** The sources that the charts draw, which are those of the selection, and how they are lined up. */
export class ShownSources {
  alignment = $state<Alignment>('clock');
  readonly #archive: OpenArchive;
  readonly #selection: Selection;

  readonly all = $derived.by(() => [...new Set(this.#archive.tracks.map(({ source }) => source))]);
  readonly shown = $derived.by(() => [...new Set(this.#selection.scope.map(({ source }) => source))]);

  /** Of each source, the first event that all have by one description, or else its first. */
  readonly anchors = $derived.by(() => {
    const has = ({ events }: SourceInfo, wanted: string): boolean =>
      events.some(({ description }) => description === wanted);
    const common = this.shown[0]?.events.find(({ description }) =>
      this.shown.every((source) => has(source, description)),
    );
    const found = this.shown.flatMap(
      ({ events }) => (events.find(({ description }) => description === common?.description) ?? events[0])?.time ?? [],
    );
    return found.length === this.shown.length ? found : undefined;
  });

  /** By a source's id, what is added to its times to line it up with the first. */
  readonly shifts = $derived.by(() => {
    const starts = this.shown.map(({ streams }) => spanOf(streams)?.first ?? 0n);
    const times = { clock: [], start: starts, event: this.anchors ?? [] }[this.alignment];
    return new Map(this.shown.map(({ id }, place) => [id, (times[0] ?? 0n) - (times[place] ?? 0n)]));
  });

  /** As they are drawn. */
  readonly spans = $derived.by(() =>
    this.shown.flatMap(({ id, streams }) => {
      const [span, shift] = [spanOf(streams), this.shifts.get(id) ?? 0n];
      return span ? { first: span.first + shift, last: span.last + shift } : [];
    }),
  );

  /** As they are drawn. One that several sources have is listed once. */
  readonly events = $derived.by(() => {
    const shifted = this.shown.flatMap(({ id, events }) =>
      events.map((event) => ({ ...event, time: event.time + (this.shifts.get(id) ?? 0n) })),
    );
    return [...new Map(shifted.map((event) => [`${event.time} ${event.description}`, event])).values()];
  });

  /** As it is drawn: each source's thinned time, from its start to its end. */
  readonly thinned = $derived.by(() =>
    this.shown.flatMap(({ id, thinned }) => {
      const [span, shift] = [spanOf(thinned), this.shifts.get(id) ?? 0n];
      return span ? { first: span.first + shift, last: span.last + shift, label: thinnedText(thinned) ?? '' } : [];
    }),
  );

  constructor(archive: OpenArchive, selection: Selection) {
    this.#archive = archive;
    this.#selection = selection;
  }

  show(sources: readonly SourceInfo[]): void {
    const [only] = sources;
    const tracks =
      sources.length < this.all.length ? this.#archive.tracks.filter(({ source }) => sources.includes(source)) : [];
    this.#selection.select(tracks, only && sources.length === 1 ? { kind: 'source', sourceId: only.id } : undefined);
  }
}
