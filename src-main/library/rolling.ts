// Keeps a recorder's source to a length of time.

import { ALL_TIME, earlier, later } from '../common/span.ts';
import type { SourceWriter } from './source-writer.ts';

/** Retention deletes whole segments, so a rolling source is cut into at least this many. */
const SEGMENTS_PER_KEEP = 4n;

interface Settings {
  ignoreConsumers: boolean | undefined;
  /** Hears of each consumer as it begins to hold rows back. */
  onHeldBack: (consumers: string[]) => void;
}

export class Rolling {
  evictedRows = 0;
  /** The consumers that held the latest pass back. */
  #heldBy: readonly string[] = [];
  readonly #source: SourceWriter;
  readonly #keep: bigint;
  readonly #settings: Settings;
  #latest: bigint | undefined;
  /** A time that two durable rows in a row have reached. One wrong time must not be able to delete a recording. */
  #reached = ALL_TIME.from;
  #evictedBefore = ALL_TIME.from;

  constructor(source: SourceWriter, keep: bigint, settings: Settings) {
    this.#settings = settings;
    this.#source = source;
    this.#keep = keep;
  }

  /** The longest that a segment should span. */
  get segmentLength(): bigint {
    return later(this.#keep / SEGMENTS_PER_KEEP, 1n);
  }

  confirmed(ts: bigint): void {
    if (this.#latest !== undefined) this.#reached = later(this.#reached, earlier(this.#latest, ts));
    this.#latest = ts;
  }

  /** A pass looks at every stream, so until the `last` one it waits for the cutoff to have moved some way. */
  async evict(pass: 'interim' | 'last'): Promise<void> {
    const before = this.#reached - this.#keep;
    if (before <= (pass === 'last' ? ALL_TIME.from : this.#evictedBefore + this.segmentLength / 2n)) return;
    this.#evictedBefore = before;
    const { ignoreConsumers, onHeldBack } = this.#settings;
    const { sealedRows, heldBy } = await this.#source.evict({ before, ignoreConsumers });
    const newcomers = heldBy.filter((name) => !this.#heldBy.includes(name));
    this.#heldBy = heldBy;
    if (newcomers.length > 0) onHeldBack(newcomers);
    this.evictedRows += sealedRows;
  }
}
