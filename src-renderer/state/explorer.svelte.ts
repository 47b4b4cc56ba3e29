import { SvelteMap } from 'svelte/reactivity';
import type { SeriesList } from '../../src-main/contract/tables.ts';
import type { Position } from '../grid/cells.ts';
import type { Selection } from './selection.svelte.ts';
import type { Track } from './tracks.ts';

/** What the views of one stream show. It outlasts a change of tab. */
export class Explorer {
  /** The series ticked in each stream, once someone has changed that. A metric ticked whole takes in later series too. */
  readonly chosen = new SvelteMap<string, { ids: ReadonlySet<string>; metrics: ReadonlySet<string> }>();
  /** Where each stream's grid was left. */
  readonly places = new SvelteMap<string, { focus: Position; top: number; left: number }>();
  /** Each stream's series, as last read in full. Those of its first segment alone would not have every chosen column. */
  readonly lists = new SvelteMap<string, SeriesList>();
  search = $state('');
  show = $state<'stored' | 'rates'>('stored');
  /** Set to ask the grid to go to a time. */
  wantedTime = $state<bigint>();
  readonly #selection: Selection;

  readonly track = $derived.by((): Track | undefined => {
    const { scope } = this.#selection;
    return scope.find(({ info }) => info.supports === null) ?? scope[0];
  });

  constructor(selection: Selection) {
    this.#selection = selection;
  }

  open(track: Track): void {
    this.#selection.select([track], { kind: 'stream', key: track.key });
  }
}
