// Finds the streams that a question is about.

import type { StreamKey } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { getOrAdd } from '../../common/collections.ts';
import { covers, type Range, touches } from '../../common/span.ts';
import type { Selection } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { Lacking } from '../../contract/tables.ts';
import { catalogOf } from '../catalog.ts';
import { noMatch } from '../patterns.ts';
import { rowStreams, selectStreams } from '../selection.ts';
import { type Asking, StreamTable } from './stream-table.ts';

export class Tables {
  readonly sources: SourceInfo[];
  readonly snapshot: TolerantSnapshot;
  readonly #asking: Asking;
  readonly #opened = new Map<string, StreamTable>();

  constructor(strict: Snapshot, asking: Asking) {
    this.snapshot = new TolerantSnapshot(strict);
    this.sources = catalogOf(this.snapshot, asking.encoders);
    this.#asking = asking;
  }

  of({ sourceId, stream }: StreamKey): StreamTable {
    const key = `${sourceId}:${stream}`;
    const source = this.sources.find(({ id }) => id === sourceId);
    const info = source?.streams.find(({ name }) => name === stream);
    if (!source || !info) throw noMatch('stream', stream, source?.streams.map(({ name }) => name) ?? []);
    return getOrAdd(this.#opened, key, () => new StreamTable(this.snapshot, source, info, this.#asking));
  }

  selected(selection: Selection): StreamKey[] {
    return [...selectStreams(this.sources, selection)].flatMap(([source, names]) =>
      rowStreams(source.streams, names).map(({ name }) => ({ sourceId: source.id, stream: name })),
    );
  }

  supportOf({ source, stream }: StreamTable): StreamTable | undefined {
    const support = source.streams.find(({ supports }) => supports === stream.name);
    return support && this.of({ sourceId: source.id, stream: support.name });
  }

  /** Ask this last: it is of the streams that were read. */
  lacking(range: Range): Lacking {
    const opened = [...this.#opened.values()];
    return {
      leftOut: opened.flatMap(({ leftOut, stream }) =>
        leftOut.filter((rows) => stream.supports !== null || touches(range, rows)),
      ),
      holes: this.snapshot.holes.filter(
        ({ sourceId, stream, after, before }) =>
          this.#opened.has(`${sourceId}:${stream}`) &&
          (after ?? range.from) < range.to &&
          (before ?? range.to) > range.from,
      ),
      uncut: opened.flatMap(({ encoder, runs, stream }) =>
        !encoder?.timeColumn && runs.some((run) => touches(range, run) && !covers(range, run)) ? stream.name : [],
      ),
    };
  }
}
