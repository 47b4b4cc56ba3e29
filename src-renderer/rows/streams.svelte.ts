import { untrack } from 'svelte';
import type { Failure } from '../../src-main/common/errors.ts';
import type { SeriesList } from '../../src-main/contract/tables.ts';
import type { OpenArchive } from '../state/archive.svelte.ts';
import { openingOf } from '../state/metric-index.svelte.ts';
import { Query } from '../state/query.svelte.ts';
import type { Track } from '../state/tracks.ts';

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

  constructor(archive: OpenArchive, track: () => Track | undefined) {
    const place = (this.#place = stablePlace(track));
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
  }

  get place(): StreamPlace | undefined {
    return this.#place();
  }

  get list(): SeriesList | undefined {
    return [this.#whole, this.#opening].find((query) => this.#isCurrent(query))?.value;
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
