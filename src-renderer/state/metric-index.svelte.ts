import { SvelteMap } from 'svelte/reactivity';
import type { Series } from '../../src-main/contract/tables.ts';
import { engine } from '../client.ts';
import type { OpenArchive } from './archive.svelte.ts';
import type { Track } from './tracks.ts';

/** Just the stream's first segment, which gives most of its series at little cost. */
export const openingOf = ({ info }: Track): { from: bigint; to: bigint } => ({ from: info.first, to: info.first + 1n });

/** The series that each stream starts with, for searching and completing names. */
export class MetricIndex {
  readonly byTrack = new SvelteMap<string, Series[]>();
  readonly #archive: OpenArchive;

  constructor(archive: OpenArchive) {
    this.#archive = archive;
  }

  /** Reads one stream after another until the returned function is called. */
  fill(): () => void {
    const controller = new AbortController();
    const { file, tracks } = this.#archive;
    void (async () => {
      for (const track of tracks.filter(({ key, info }) => info.supports === null && !this.byTrack.has(key))) {
        const request = { file, sourceId: track.sourceId, stream: track.stream, ...openingOf(track) };
        // A stream that cannot be read has nothing to offer here, and its own view says why.
        const list = await engine('series', request, { signal: controller.signal }).catch(() => undefined);
        if (controller.signal.aborted) return;
        this.byTrack.set(track.key, list?.series ?? []);
      }
    })();
    return () => controller.abort();
  }
}
