// Tells the lines that an earlier run has dealt with, so that recording a file again adds nothing.

import { DAY } from '../common/duration.ts';
import type { Span } from '../common/span.ts';
import { now } from '../common/time-parse.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { TimedLine } from '../writer/earlier-rows.ts';
import type { SourceWriter } from './source-writer.ts';

/** The last two are replayed from time that retention has removed. `keep` does not want one that is `expired` back. */
export type Fate = 'new' | 'repeat' | 'expired' | 'unknown';

export class Replay {
  readonly #source: SourceWriter;
  readonly #stream: string;
  readonly #expiredTo: bigint | undefined;
  readonly #removed: Span | undefined;
  /** Whether the input is one that an earlier run had, up to here. Undefined before its first line. */
  #isReplaying: boolean | undefined;
  /** Lines after this are new, unless they leap into the future. */
  #reach: bigint | undefined;
  #hasMetLeap = false;

  /** `held` is the source as it was before this run. */
  constructor(source: SourceWriter, stream: string, held: Pick<SourceInfo, 'streams' | 'frontiers'>, keep?: bigint) {
    this.#source = source;
    this.#stream = stream;
    this.#reach = held.streams.find(({ name }) => name === stream)?.last;
    const { oldest, newest } = held.frontiers.find((frontier) => frontier.stream === stream) ?? {};
    if (newest === undefined) return;
    if (keep !== undefined) this.#expiredTo = (source.floor ?? newest) - keep;
    // A stream that was dropped starts afresh.
    if (this.#reach !== undefined) this.#removed = { first: oldest ?? newest, last: newest };
  }

  async fatesOf(lines: readonly TimedLine[]): Promise<Fate[]> {
    const [reach, future] = [this.#reach, now() + DAY];
    const isLeap = ({ time }: TimedLine): boolean => !this.#hasMetLeap && time > future;
    const suspects = reach === undefined ? [] : lines.filter((line) => line.time <= reach || isLeap(line));
    const repeated = await this.#repeatsAmong(suspects);
    this.#hasMetLeap ||= suspects.some(isLeap);
    // Looking may have shown that rows reach further.
    const further = this.#reach ?? reach;
    const rest = further === reach ? [] : new Set(lines).difference(new Set(suspects));
    const all = repeated.union(await this.#repeatsAmong([...rest].filter(({ time }) => time <= (further ?? time))));
    this.#isReplaying ??= this.#startsAsReplay(lines, all);
    return lines.map((line) => (all.has(line) ? 'repeat' : this.#fateAt(line.time)));
  }

  /** One old line by itself is only late, unless it is the very first that was removed. */
  #startsAsReplay([first, second]: readonly TimedLine[], repeats: ReadonlySet<TimedLine>): boolean | undefined {
    const isOld = (line?: TimedLine): boolean =>
      line !== undefined && (repeats.has(line) || this.#wasRemoved(line.time));
    return first && (repeats.has(first) || first.time === this.#removed?.first || (isOld(first) && isOld(second)));
  }

  #wasRemoved(time: bigint): boolean {
    return this.#removed !== undefined && time <= this.#removed.last;
  }

  #fateAt(time: bigint): Fate {
    this.#isReplaying &&= this.#wasRemoved(time);
    if (!this.#isReplaying) return 'new';
    return this.#expiredTo !== undefined && time <= this.#expiredTo ? 'expired' : 'unknown';
  }

  async #repeatsAmong(lines: readonly TimedLine[]): Promise<Set<TimedLine>> {
    if (lines.length === 0) return new Set();
    const { repeats, reach } = await this.#source.findRepeats(this.#stream, [...lines]);
    this.#reach = reach;
    return new Set(lines.filter((_, index) => repeats[index]));
  }
}
