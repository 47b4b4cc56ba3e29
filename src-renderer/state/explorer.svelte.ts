import { SvelteMap } from 'svelte/reactivity';
import type { OpenArchive } from './archive.svelte.ts';
import type { Selection } from './selection.svelte.ts';
import type { Track } from './tracks.ts';

type Alignment = 'clock' | 'start' | 'event';

/** What the views of one stream show. It outlasts a change of tab. */
export class Explorer {
  /** The series ticked in each stream, once someone has changed that. A metric ticked whole takes in later series too. */
  readonly chosen = new SvelteMap<string, { ids: ReadonlySet<string>; metrics: ReadonlySet<string> }>();
  /** A metric to choose as soon as the stream's series are known. */
  wantedMetric = $state<string>();
  search = $state('');
  showsCharts = $state<boolean>();
  otherSourceId = $state<number>();
  alignment = $state<Alignment>('clock');
  /** The time that the charts and the grid point at, on the first source's clock. */
  cursor = $state<bigint>();
  /** Set to ask the grid to go to a time. */
  wantedTime = $state<bigint>();
  readonly #archive: OpenArchive;
  readonly #selection: Selection;

  readonly track = $derived.by((): Track | undefined => {
    const { scope } = this.#selection;
    return scope.find(({ info }) => info.supports === null) ?? scope[0];
  });

  /** The other sources that have a stream of the same name. */
  readonly namesakes = $derived.by(() =>
    this.#archive.tracks.filter((each) => each.stream === this.track?.stream && each.key !== this.track.key),
  );
  readonly other = $derived(this.namesakes.find(({ sourceId }) => sourceId === this.otherSourceId));

  /** The first event that both have by one description, or else the first of each. */
  readonly events = $derived.by((): [bigint, bigint] | undefined => {
    const [own = [], others = []] = [this.track?.source.events, this.other?.source.events];
    const first = own.find(({ description }) => others.some((event) => event.description === description)) ?? own[0];
    const second = others.find(({ description }) => description === first?.description) ?? others[0];
    return first && second && [first.time, second.time];
  });

  /** What to add to the other source's times to line it up. */
  readonly shift = $derived.by(() => {
    if (!this.track || !this.other || this.alignment === 'clock') return 0n;
    if (this.alignment === 'start') return this.track.info.first - this.other.info.first;
    return this.events ? this.events[0] - this.events[1] : 0n;
  });

  constructor(archive: OpenArchive, selection: Selection) {
    this.#archive = archive;
    this.#selection = selection;
  }

  show(track: Track): void {
    this.#selection.select([track], { kind: 'stream', key: track.key });
  }
}
