import { untrack } from 'svelte';
import type { Failure } from '../../src-main/common/errors.ts';
import type { SeriesList } from '../../src-main/contract/tables.ts';
import type { OpenArchive } from '../state/archive.svelte.ts';
import type { Explorer } from '../state/explorer.svelte.ts';
import { openingOf } from '../state/metric-index.svelte.ts';
import { Query } from '../state/query.svelte.ts';
import { type Track, trackKey } from '../state/tracks.ts';

export interface StreamPlace {
  sourceId: number;
  stream: string;
}

/** A track's place, which stays the same object however often a live archive's catalog is read again. */
export function stablePlace(track: () => Track | undefined): () => StreamPlace | undefined {
  const sourceId = $derived(track()?.sourceId);
  const stream = $derived(track()?.stream);
  const place = $derived(sourceId === undefined || stream === undefined ? undefined : { sourceId, stream });
  return () => place;
}

/** A stream's series: those of its first segment at once, and then all. Create it while a component starts. */
export class StreamSeries {
  readonly #place: () => StreamPlace | undefined;
  readonly #opening: Query<'series'>;
  readonly #whole: Query<'series'>;
  readonly #lists: Explorer['lists'];

  constructor(archive: OpenArchive, explorer: Explorer) {
    const track = (): Track | undefined => explorer.track;
    const place = (this.#place = stablePlace(track));
    this.#lists = explorer.lists;
    this.#opening = new Query('series', () => {
      const [own, first] = [place(), untrack(track)];
      return own && first && { file: archive.file, ...own, ...openingOf(first) };
    });
    // It waits, so that the first rows and chart do not have to.
    this.#whole = new Query(
      'series',
      () => {
        const own = place();
        return own && this.#isCurrent(this.#opening) ? archive.request(own) : undefined;
      },
      { pauseMilliseconds: 600, pausesFirst: true, isHeavy: true },
    );
    $effect(() => {
      const { answered, value } = this.#whole;
      if (answered && value) this.#lists.set(trackKey(answered), value);
    });
  }

  get place(): StreamPlace | undefined {
    return this.#place();
  }

  get list(): SeriesList | undefined {
    const whole = this.place && this.#lists.get(trackKey(this.place));
    return whole ?? (this.#isCurrent(this.#opening) ? this.#opening.value : undefined);
  }

  get failure(): Failure | undefined {
    return this.#opening.failure ?? this.#whole.failure;
  }

  #isCurrent({ answered }: Query<'series'>): boolean {
    return (
      answered !== undefined && answered.sourceId === this.place?.sourceId && answered.stream === this.place.stream
    );
  }
}
