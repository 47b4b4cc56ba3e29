// Gathers appends into commits. One commit runs, one waits behind it, and later appends gather into the next.

import type { Handle } from '../api/handles/handle.ts';
import { CambiumError, fromFailure } from '../common/errors.ts';
import type { writerRequests } from '../contract/handles.ts';
import { LIMITS } from '../contract/limits.ts';
import { type NewRow, RowPacker } from '../contract/packed-rows.ts';
import type { Appended } from '../contract/writing.ts';
import type { Appender } from '../writer/appender.ts';

export type WriterHandle = Handle<Appender, typeof writerRequests>;

const COMMITS_UNDER_WAY = 2;
/** Enough to keep the writer busy. */
const READY_BELOW_BYTES = 4 * 2 ** 20;

interface Waiting extends PromiseWithResolvers<Appended> {
  rows: number;
}

export class AppendQueue {
  readonly #handle: WriterHandle;
  #packer = new RowPacker();
  #gathered: Waiting[] = [];
  readonly #underWay = new Set<Promise<unknown>>();
  #bytesUnderWay = 0;
  #isPacking = false;

  constructor(handle: WriterHandle) {
    this.#handle = handle;
    handle.flush = () => this.#send();
  }

  append(sourceId: number, rows: Iterable<NewRow>): Promise<Appended> {
    this.#handle.refuseIfClosed();
    const count = this.#pack(sourceId, rows);
    const waiting = { ...Promise.withResolvers<Appended>(), rows: count };
    // Not at once, so that appends made together share their commit.
    if (this.#gathered.push(waiting) === 1) queueMicrotask(() => this.#sendIfRoom());
    return waiting.promise;
  }

  async ready(): Promise<void> {
    while (this.#bytesUnderWay + this.#packer.weight >= READY_BELOW_BYTES) {
      this.#sendIfRoom();
      await Promise.race(this.#underWay);
    }
    this.#handle.refuseIfClosed();
  }

  /** Reading the rows runs the caller's code, which must not send or add to a half-packed append. */
  #pack(sourceId: number, rows: Iterable<NewRow>): number {
    this.#refuseWhilePacking();
    this.#isPacking = true;
    try {
      return this.#packer.add(sourceId, rows, LIMITS.waitingBytes - this.#bytesUnderWay);
    } finally {
      this.#isPacking = false;
    }
  }

  #refuseWhilePacking(): void {
    if (this.#isPacking)
      throw new CambiumError('usage', 'The writer cannot be used while it reads the rows of an append.');
  }

  #sendIfRoom(): void {
    if (this.#underWay.size < COMMITS_UNDER_WAY) this.#send();
  }

  #send(): void {
    this.#refuseWhilePacking();
    const [packer, appends] = [this.#packer, this.#gathered];
    if (appends.length === 0) return;
    this.#packer = new RowPacker();
    this.#gathered = [];

    const { weight } = packer;
    const commit: Promise<unknown> = this.#commit(packer, appends).then(() => {
      this.#underWay.delete(commit);
      this.#bytesUnderWay -= weight;
      this.#sendIfRoom();
    });
    this.#underWay.add(commit);
    this.#bytesUnderWay += weight;
  }

  async #commit(packer: RowPacker, appends: readonly Waiting[]): Promise<void> {
    try {
      const outcomes = await this.#handle.send('append', packer.pack());
      appends.forEach(({ rows, resolve, reject }, index) => {
        const failure = outcomes.failures.get(index);
        const late = outcomes.late.get(index) ?? [];
        if (failure) reject(fromFailure(failure));
        else resolve({ rows: rows - late.length, late });
      });
    } catch (error) {
      for (const { reject } of appends) reject(error);
    }
  }
}
