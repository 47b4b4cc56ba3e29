// Tells the lines that an earlier run has dealt with, so that recording a file again adds nothing.

import { DAY } from '../common/duration.ts';
import { earlier } from '../common/span.ts';
import { now } from '../common/time-parse.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { TimedLine } from '../writer/earlier-rows.ts';
import type { SourceWriter } from './source-writer.ts';

/** One that is `expired` lies in time that retention has removed, and that `keep` does not want back. */
export type Fate = 'new' | 'repeat' | 'expired';

export class Replay {
  readonly #source: SourceWriter;
  readonly #stream: string;
  readonly #expiredTo: bigint | undefined;
  /** Lines after this are new, unless they leap into the future. */
  #reach: bigint | undefined;
  #hasMetLeap = false;

  /** `held` is the source as it was before this run. */
  constructor(source: SourceWriter, stream: string, held: Pick<SourceInfo, 'streams' | 'frontiers'>, keep?: bigint) {
    this.#source = source;
    this.#stream = stream;
    this.#reach = held.streams.find(({ name }) => name === stream)?.last;
    const removed = held.frontiers.find((frontier) => frontier.stream === stream)?.newest;
    if (keep !== undefined && removed !== undefined)
      this.#expiredTo = earlier(removed, (source.floor ?? removed) - keep);
  }

  async fatesOf(lines: readonly TimedLine[]): Promise<Fate[]> {
    const [reach, expiredTo, future] = [this.#reach, this.#expiredTo, now() + DAY];
    const isLeap = ({ time }: TimedLine): boolean => !this.#hasMetLeap && time > future;
    const suspects = reach === undefined ? [] : lines.filter((line) => line.time <= reach || isLeap(line));
    const repeated = await this.#repeatsAmong(suspects);
    this.#hasMetLeap ||= suspects.some(isLeap);
    // Looking may have shown that rows reach further.
    const further = this.#reach ?? reach;
    const rest = further === reach ? [] : new Set(lines).difference(new Set(suspects));
    const all = repeated.union(await this.#repeatsAmong([...rest].filter(({ time }) => time <= (further ?? time))));
    return lines.map((line) =>
      all.has(line) ? 'repeat' : expiredTo !== undefined && line.time <= expiredTo ? 'expired' : 'new',
    );
  }

  async #repeatsAmong(lines: readonly TimedLine[]): Promise<Set<TimedLine>> {
    if (lines.length === 0) return new Set();
    const { repeats, reach } = await this.#source.findRepeats(this.#stream, [...lines]);
    this.#reach = reach;
    return new Set(lines.filter((_, index) => repeats[index]));
  }
}
