// What earlier connections left in one source of the copy. The publisher cannot know that, so the copy itself passes
// over what comes again, and looks for what was lost in between.

import type { Editor } from '../../archive/editor.ts';
import { readMissed } from '../../archive/missed-record.ts';
import type { CallerRow, SourceRecord } from '../../archive/records.ts';
import { frontiersByStream } from '../../archive/retention-record.ts';
import { later } from '../../common/span.ts';
import type { Frontier } from '../../contract/catalog.ts';
import { type Loss, overtaken } from '../../contract/following.ts';

export class Resumption {
  readonly #editor: Editor;
  readonly #sourceId: number;
  readonly #originFrontiers: Map<string, Frontier>;
  /** For each stream of which this connection has brought nothing yet: one past what is accounted for. */
  readonly #resumeFrom = new Map<string, bigint>();
  /** Caller store entries up to this id are old. Each stands for one that comes again. */
  readonly #lastOldEntry: bigint;
  readonly #matched = new Set<bigint>();
  /** By name. Entries of one time come in the order in which they were stored, so a search goes on from here. */
  readonly #lastMatch = new Map<string, { ts: bigint; id: bigint }>();

  constructor(editor: Editor, { id, metadata }: SourceRecord, originMetadata: ReadonlyMap<string, string>) {
    this.#editor = editor;
    this.#sourceId = id;
    this.#originFrontiers = frontiersByStream(originMetadata);
    this.#lastOldEntry = editor.growth.bookmark('caller_rows').id;
    const account = (stream: string, to: bigint): unknown =>
      this.#resumeFrom.set(stream, later(to, this.#resumeFrom.get(stream) ?? to));
    for (const { stream, newest } of frontiersByStream(metadata).values()) account(stream, newest + 1n);
    for (const { stream, to } of readMissed(metadata)) account(stream, to);
    for (const stream of editor.growth.streamNames(id)) {
      const span = editor.growth.span({ sourceId: id, stream });
      if (span) account(stream, span.last + 1n);
    }
  }

  /** What the origin's own record of retention shows to be lost, by stream. Ask once. */
  removedMeanwhile(): [string, Loss][] {
    return [...this.#originFrontiers].flatMap(([stream, frontier]): [string, Loss][] => {
      const from = this.#resumeFrom.get(stream) ?? frontier.oldest ?? frontier.newest;
      const lost = overtaken(from, frontier.next ?? undefined, frontier);
      if (lost) this.#resumeFrom.set(stream, lost.to);
      return lost ? [[stream, lost]] : [];
    });
  }

  /** Any other loss before the first of a stream that this connection brings. */
  lossBefore(stream: string, first: bigint | undefined): Loss | undefined {
    const from = this.#resumeFrom.get(stream);
    this.#resumeFrom.delete(stream);
    const lost =
      from === undefined || first === undefined ? undefined : overtaken(from, first, this.#originFrontiers.get(stream));
    return lost && { ...lost, detail: 'the publisher starts after them' };
  }

  hasEntry(name: string, { ts, bytes }: CallerRow): boolean {
    const last = this.#lastMatch.get(name);
    const key = { sourceId: this.#sourceId, stream: name };
    for (const old of this.#editor.callerStore.rows(
      key,
      { from: ts, to: ts + 1n },
      last?.ts === ts ? last : undefined,
    )) {
      if (old.id > this.#lastOldEntry) break;
      if (this.#matched.has(old.id) || Buffer.compare(old.bytes, bytes) !== 0) continue;
      this.#matched.add(old.id);
      this.#lastMatch.set(name, { ts, id: old.id });
      return true;
    }
    return false;
  }
}
