import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import type { SourceInfo, Timeline } from '../../src-main/contract/catalog.ts';
import type { ConsumerInfo } from '../../src-main/contract/following.ts';
import { hasChain } from '../../src-main/contract/provenance.ts';
import type { InnerGaps } from '../../src-main/contract/tables.ts';
import { spanOfSources, streamsOf } from '../../src-main/contract/totals.ts';
import { engine } from '../client.ts';
import { type Observation, observe, type SourceState, stateOf } from './liveness.ts';
import { poll } from './polling.ts';
import { tracksOf } from './tracks.ts';

const POLL_MILLISECONDS = 500;
/** Views that decode rows follow a live archive this much more slowly. */
const THROTTLE_MILLISECONDS = 4000;

/** The archive that a window shows, kept up to date without holding it open. */
export class OpenArchive {
  readonly file: string;
  timeline: Timeline;
  inUse: boolean | null;
  /** Why the picture is stale, if the latest look failed. */
  failure = $state.raw<Failure>();
  #seen = $state.raw<ReadonlyMap<number, Observation>>(new Map());
  #now = $state(0);
  #throttled = $state.raw({ file: '', revision: '', at: -Infinity });
  innerGaps = $state.raw<readonly InnerGaps[]>([]);
  consumers = $state.raw<readonly ConsumerInfo[]>([]);
  /** The revisions of the archive and of the positions that `consumers` is from. */
  #consumersAsOf = '';

  readonly tracks = $derived.by(() => tracksOf(this.timeline, this.innerGaps));
  readonly streams = $derived.by(() => streamsOf(this.timeline.sources));
  readonly events = $derived.by(() => this.timeline.sources.flatMap(({ events }) => events));
  readonly hasChain = $derived.by(() => hasChain(this.timeline.sources));
  readonly span = $derived.by(() => spanOfSources(this.timeline.sources));
  readonly #states = $derived.by(() => this.timeline.sources.map((source) => this.stateOf(source)));
  readonly isLive = $derived(this.#states.includes('live'));
  readonly isChecking = $derived(!this.isLive && this.#states.includes('checking'));

  constructor(timeline: Timeline) {
    this.file = timeline.file;
    this.timeline = $state.raw(timeline);
    this.inUse = $state(timeline.inUse);
    this.#observe();
  }

  stateOf(source: SourceInfo): SourceState {
    const seen = this.#seen.get(source.id);
    return seen ? stateOf(source, seen, this.inUse, this.#now) : 'checking';
  }

  /** A request about this archive. Whatever derives from it runs again after a change, but not at a recorder's every write. */
  request<Asked extends object>(request: Asked): Asked & { file: string } {
    return { file: this.#throttled.file, ...request };
  }

  /** Reads the archive again if it has changed, or `anyway`. */
  async refresh({ anyway = false, afterJob = false } = {}): Promise<void> {
    // A job of this window that moves the newest row is no sign of a recorder.
    const isOwnChange = afterJob && !this.isLive;
    try {
      const { revision, inUse, positionsRevision } = await engine('pulse', { file: this.file });
      if (anyway || revision !== this.timeline.revision) this.timeline = await engine('timeline', { file: this.file });
      this.inUse = inUse;
      if (positionsRevision !== null) await this.#refreshConsumers(`${revision} ${positionsRevision}`);
      this.failure = undefined;
    } catch (error) {
      this.failure = toFailure(error);
    }
    this.#observe(isOwnChange);
    if (anyway) this.#throttled = { ...this.#throttled };
  }

  /** Refreshes until the returned function is called. */
  follow(isPaused: () => boolean): () => void {
    return poll(() => (isPaused() ? undefined : this.refresh()), POLL_MILLISECONDS);
  }

  /** A worker that is killed changes neither file, so while any runs, it looks every time. */
  async #refreshConsumers(revisions: string): Promise<void> {
    if (revisions === this.#consumersAsOf && this.consumers.every(({ workers }) => workers === 0)) return;
    this.consumers = await engine('consumers', { file: this.file });
    this.#consumersAsOf = revisions;
  }

  #observe(isOwnChange = false): void {
    const now = (this.#now = performance.now());
    const { revision } = this.timeline;
    if (revision !== this.#throttled.revision && (!this.inUse || now - this.#throttled.at > THROTTLE_MILLISECONDS))
      this.#throttled = { file: this.file, revision, at: now };
    this.#seen = new Map(
      this.timeline.sources.map((source) => {
        const before = this.#seen.get(source.id);
        const seen = observe(before, source, this.inUse, now);
        return [source.id, isOwnChange && before ? { ...before, signs: seen.signs } : seen];
      }),
    );
  }
}
