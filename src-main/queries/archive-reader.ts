// Finds the streams that a question is about.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { getOrAdd } from '../common/collections.ts';
import { noMatch } from '../common/patterns.ts';
import { ALL_TIME, covers, type Range, touches } from '../common/span.ts';
import type { Selection } from '../contract/calls.ts';
import type { Hole, SourceInfo } from '../contract/catalog.ts';
import { mayLieIn } from '../contract/holes.ts';
import type { Lacking } from '../contract/tables.ts';
import { SeriesStream } from '../metrics/series-stream.ts';
import { rowsLacking } from '../stream/losses.ts';
import { type ReadContext, StreamReader } from '../stream/reader.ts';
import { unplacedHoles } from '../stream/structure.ts';
import { catalogOf, describeQuietly } from './catalog.ts';
import { rowStreams, selectStreams } from './selection.ts';

export class ArchiveReader {
  readonly sources: SourceInfo[];
  readonly snapshot: TolerantSnapshot;
  readonly #context: ReadContext;
  readonly #opened = new Map<string, StreamReader>();

  constructor(strict: Snapshot, context: ReadContext, describe = catalogOf) {
    this.snapshot = new TolerantSnapshot(strict);
    this.sources = describe(this.snapshot, context.encoders);
    this.#context = context;
  }

  /** An encoder that was given need fit only one of them. */
  static ofAll(snapshots: readonly Snapshot[], context: ReadContext): ArchiveReader[] {
    const archives = snapshots.map((snapshot) => new ArchiveReader(snapshot, context, describeQuietly));
    context.encoders.requireFit(archives.flatMap(({ sources }) => sources));
    return archives;
  }

  /** The streams in which a source has its series. */
  streamsOf(source: SourceInfo): SeriesStream[] {
    return source.streams.flatMap(({ name, supports }) => {
      const reader = this.of({ sourceId: source.id, stream: name });
      return supports === null ? new SeriesStream(reader, () => this.supportOf(reader)) : [];
    });
  }

  of({ sourceId, stream }: StreamKey): StreamReader {
    const key = `${sourceId}:${stream}`;
    const source = this.sources.find(({ id }) => id === sourceId);
    const info = source?.streams.find(({ name }) => name === stream);
    if (!source || !info) throw noMatch('stream', stream, source?.streams.map(({ name }) => name) ?? []);
    return getOrAdd(this.#opened, key, () => new StreamReader(this.snapshot, source, info, this.#context));
  }

  selected(selection: Selection): StreamKey[] {
    return [...selectStreams(this.sources, selection)].flatMap(([source, names]) =>
      rowStreams(source.streams, names).map(({ name }) => ({ sourceId: source.id, stream: name })),
    );
  }

  supportOf({ source, stream }: StreamReader): StreamReader | undefined {
    const support = source.streams.find(({ supports }) => supports === stream.name);
    return support && this.of({ sourceId: source.id, stream: support.name });
  }

  /** In the catalog of the streams that were read. */
  placedHoles(range: Range): Hole[] {
    const wasRead = ({ sourceId, stream }: Hole): boolean => this.#opened.has(`${sourceId}:${stream}`);
    return this.snapshot.holes.filter((hole) => wasRead(hole) && mayLieIn(range, hole));
  }

  /** Ask this last: it is of the streams that were read. */
  lacking(range: Range): Lacking {
    const opened = [...this.#opened.values()];
    return {
      leftOut: opened.flatMap((reader) => [
        ...reader.losses(reader.stream.supports === null ? range : ALL_TIME),
        ...rowsLacking(reader.droppedValues(range)),
      ]),
      holes: [...this.placedHoles(range), ...unplacedHoles(this.snapshot)],
      uncut: opened.flatMap(({ encoder, runs, stream }) =>
        !encoder?.timeColumn && runs.some((run) => touches(range, run) && !covers(range, run)) ? stream.name : [],
      ),
    };
  }
}
