import type { Selection } from '../../../src-main/contract/calls.ts';
import type { ArchiveView } from '../../state/view.svelte.ts';

/** The streams that a sheet applies to. It keeps the selection as it was when the sheet opened. */
export class Scope {
  usesSelection = $state(true);
  readonly selected: string[];
  readonly total: number;
  readonly #filters: Selection;

  constructor(view: () => ArchiveView) {
    const { selection, archive } = view();
    this.selected = selection.scope.map(({ stream }) => stream);
    this.total = archive.tracks.length;
    this.#filters = selection.filters();
  }

  get filters(): Selection {
    return this.usesSelection ? this.#filters : {};
  }
}
