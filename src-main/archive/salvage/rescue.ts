// Takes the records off a damaged file's pages.

import { LIMITS } from '../../contract/limits.ts';
import { type Forest, type FoundPage, SCHEMA_SHAPE, SCHEMA_TREE } from '../pages/forest.ts';
import type { Cell } from '../pages/node.ts';
import type { Pages } from '../pages/pages.ts';
import { headingOf, type Value, valuesOf } from '../pages/record.ts';
import { KNOWN_TABLES } from '../schema.ts';
import type { SetAside } from '../set-aside.ts';
import type { Loader } from './loader.ts';
import { LossLedger } from './losses.ts';
import { isListed, type ListedTable, type Table, tableOf } from './tables.ts';

export interface Site {
  pages: Pages;
  forest: Forest;
  loader: Loader;
}

/** With one of dendro's names missing, an unknown name may be that one, damaged. */
export function foreignTablesIn({ kinds }: Forest): string[] {
  const lacks = ['sources', 'segments', 'wal', 'clock_offsets', 'caller_rows'].some((table) => !kinds.has(table));
  if (lacks || kinds.has('documents') !== kinds.has('segment_indexes')) return [];
  return [...kinds].flatMap(([name, kind]) => (kind === 'table' && !KNOWN_TABLES.has(name) ? name : []));
}

const rowidSets = (): Record<ListedTable, Set<bigint>> => ({
  segments: new Set(),
  wal: new Set(),
  caller_rows: new Set(),
});

export class Rescue {
  readonly ledger = new LossLedger();
  /** The rowids of records that are already in the ledger, and of those that are saved but may have been deleted. */
  readonly broken = rowidSets();
  readonly doubtful = rowidSets();
  readonly #site: Site;
  readonly #aside: SetAside;
  readonly #skipped: ReadonlySet<string | undefined>;
  /** Tables with a record that could not be told. */
  readonly #marred = new Set<string | undefined>();

  constructor(site: Site, aside: SetAside) {
    this.#site = site;
    this.#aside = aside;
    this.#skipped = new Set([SCHEMA_TREE, ...foreignTablesIn(site.forest)]);
    for (const number of site.forest.unreadable) {
      const bytes = site.pages.read(number);
      if (bytes.some(Boolean)) aside.add({ what: 'page', seq: number, reason: 'It cannot be read in full', bytes });
    }
  }

  takePage({ number, tree, isDoubtful }: FoundPage): void {
    if (this.#skipped.has(tree)) return;
    for (const cell of this.#site.pages.node(number)?.cells ?? []) {
      const heading = headingOf(cell);
      const table = heading && tableOf(heading.shape, cell.rowid !== undefined);
      const isRecord = cell.rowid !== undefined || tree === 'segment_indexes';
      if (!table && (!isRecord || SCHEMA_SHAPE.test(heading?.shape ?? ''))) continue;
      const payload = cell.size > LIMITS.segmentBytes ? cell.local : this.#site.pages.payload(cell);
      if (heading && table) {
        this.#takeRecord(table, cell, valuesOf(heading, payload), payload, isDoubtful);
      } else if (!isDoubtful) {
        this.#marred.add(tree);
        this.#aside.add({ what: 'record', reason: `It is on page ${number}, and fits no table`, bytes: payload });
      }
    }
  }

  /** Whether every record of the table was found and told. */
  isWhole(table: string): boolean {
    return this.#site.forest.isWhole(table) && !this.#marred.has(table);
  }

  #takeRecord(table: Table, { rowid = 0n, size }: Cell, values: Value[], payload: Buffer, isDoubtful: boolean): void {
    const { loader } = this.#site;
    const isComplete = payload.length === size;
    // In schema 4 a segment's index follows its bytes, and the segment can do without.
    const isUsable = isComplete || (table === 'segments' && values.length === 7);
    const stored = isUsable ? loader.add(table, rowid, values) : undefined;
    if (stored !== undefined) {
      if (isDoubtful && isListed(table)) this.doubtful[table].add(stored);
      if (!isComplete) this.#marred.add('segment_indexes');
      return;
    }
    const isRepeat =
      table === 'clock_offsets' ||
      (isUsable && (table === 'segments' || table === 'wal') && loader.holds(table, values));
    if (isDoubtful || isRepeat) return;

    const reason = `${isComplete ? 'Its key is damaged' : 'Some of its pages are gone'} (${table})`;
    const [sourceId, stream, key, rows, first, last] = values;
    if (typeof sourceId !== 'bigint' || typeof stream !== 'string' || typeof key !== 'bigint' || !isListed(table)) {
      this.#marred.add(table);
      this.#aside.add({ what: 'record', reason, bytes: payload });
      return;
    }
    const isCounted = table === 'segments' && typeof first === 'bigint' && typeof last === 'bigint';
    this.ledger.addMissing(
      table,
      { sourceId, stream, key, rowid },
      isCounted ? { rows: Number(rows), first, last } : undefined,
    );
    this.broken[table].add(rowid);
    this.#aside.add({ what: 'record', sourceId: Number(sourceId), stream, reason, bytes: payload });
  }
}
