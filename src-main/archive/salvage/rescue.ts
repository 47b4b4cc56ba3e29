// Takes the records off a damaged file's pages, and holds them against what its indexes list.

import { LIMITS } from '../../contract/limits.ts';
import { type Forest, type FoundPage, SCHEMA_SHAPE, SCHEMA_TREE } from '../pages/forest.ts';
import type { Cell } from '../pages/node.ts';
import type { Pages } from '../pages/pages.ts';
import { headingOf, type Value, valuesOf } from '../pages/record.ts';
import { KNOWN_TABLES } from '../schema.ts';
import type { SetAside } from '../set-aside.ts';
import type { Listing, Loader } from './loader.ts';
import { LossLedger } from './losses.ts';
import { type ListedTable, LISTING_SHAPE, LISTINGS, type Table, tableOf } from './tables.ts';

/** With one of dendro's names missing, an unknown name may be that one, damaged. */
export function foreignTablesIn({ kinds }: Forest): string[] {
  const lacks = ['sources', 'segments', 'wal', 'clock_offsets', 'caller_rows'].some((table) => !kinds.has(table));
  if (lacks || kinds.has('documents') !== kinds.has('segment_indexes')) return [];
  return [...kinds].flatMap(([name, kind]) => (kind === 'table' && !KNOWN_TABLES.has(name) ? name : []));
}

const isListed = (table: string): table is ListedTable => table in LISTINGS;

export class Rescue {
  readonly ledger = new LossLedger();
  readonly #pages: Pages;
  readonly #forest: Forest;
  readonly #loader: Loader;
  readonly #aside: SetAside;
  readonly #skipped: ReadonlySet<string | undefined>;
  /** Tables with a record that could not be told. */
  readonly #marred = new Set<string | undefined>();
  /** Each as `table:rowid`: those that are known to be lost, and those that are saved but may have been deleted. */
  readonly #counted = new Set<string>();
  readonly #doubtful = new Map<string, [ListedTable, bigint]>();

  constructor(pages: Pages, forest: Forest, loader: Loader, aside: SetAside) {
    this.#pages = pages;
    this.#forest = forest;
    this.#loader = loader;
    this.#aside = aside;
    this.#skipped = new Set([SCHEMA_TREE, ...foreignTablesIn(forest)]);
    for (const number of forest.unreadable) {
      const bytes = pages.read(number);
      if (bytes.some(Boolean)) aside.add({ what: 'page', seq: number, reason: 'It cannot be read in full', bytes });
    }
  }

  takePage({ number, tree, isDoubtful }: FoundPage): void {
    if (this.#skipped.has(tree)) return;
    for (const cell of this.#pages.node(number)?.cells ?? []) {
      const heading = headingOf(cell);
      const table = heading && tableOf(heading.shape, cell.rowid !== undefined);
      const isRecord = cell.rowid !== undefined || tree === 'segment_indexes';
      if (!table && (!isRecord || SCHEMA_SHAPE.test(heading?.shape ?? ''))) continue;
      const payload = cell.size > LIMITS.segmentBytes ? cell.local : this.#pages.payload(cell);
      if (heading && table) {
        this.#takeRecord(table, cell, valuesOf(heading, payload), payload, isDoubtful);
      } else if (!isDoubtful) {
        this.#marred.add(tree);
        this.#aside.add({ what: 'record', reason: `It is on page ${number}, and fits no table`, bytes: payload });
      }
    }
  }

  /** Returns how many doubtful records stay in doubt. */
  compareWithIndexes(onPage: () => void): number {
    const areWhole = new Set<string>();
    for (const table of Object.keys(LISTINGS).filter(isListed)) {
      let isWhole = this.#forest.isWhole(LISTINGS[table]);
      for (const { number } of this.#forest.found.filter(({ tree }) => tree === LISTINGS[table])) {
        onPage();
        for (const cell of this.#pages.node(number)?.cells ?? []) {
          const listing = this.#listingIn(cell);
          if (listing) this.#compare(table, listing);
          else isWhole = false;
        }
      }
      if (isWhole) areWhole.add(table);
    }

    for (const table of KNOWN_TABLES) {
      const isAbsent = this.#forest.isWhole(SCHEMA_TREE) && !this.#forest.kinds.has(table) && !isListed(table);
      const isWhole = this.#forest.isWhole(table) && !this.#marred.has(table);
      if (!isAbsent && !isWhole && !areWhole.has(table)) this.ledger.uncounted.add(table);
    }
    const unlisted = [...this.#doubtful.values()];
    for (const [table, rowid] of unlisted) if (areWhole.has(table)) this.#loader.remove(table, rowid);
    return unlisted.filter(([table]) => !areWhole.has(table)).length;
  }

  #takeRecord(table: Table, { rowid, size }: Cell, values: Value[], payload: Buffer, isDoubtful: boolean): void {
    const isComplete = payload.length === size;
    // In schema 4 a segment's index follows its bytes, and the segment can do without.
    const isUsable = isComplete || (table === 'segments' && values.length === 7);
    if (isUsable && this.#loader.add(table, rowid, values)) {
      if (isDoubtful && rowid !== undefined && isListed(table)) this.#doubtful.set(`${table}:${rowid}`, [table, rowid]);
      return;
    }
    if (
      isDoubtful ||
      table === 'clock_offsets' ||
      (isUsable && (table === 'segments' || table === 'wal') && this.#loader.holds(table, values))
    )
      return;

    const reason = isComplete ? 'Its key is damaged' : 'Some of its pages are gone';
    const [sourceId, stream, key, rows, first, last] = values;
    if (typeof sourceId !== 'bigint' || typeof stream !== 'string' || typeof key !== 'bigint' || !isListed(table)) {
      this.#marred.add(table);
      this.#aside.add({ what: 'record', reason: `${reason} (${table})`, bytes: payload });
      return;
    }
    const place = { sourceId: Number(sourceId), stream };
    this.#counted.add(`${table}:${rowid}`);
    if (table === 'caller_rows') this.ledger.callerEntries++;
    else if (table === 'wal') this.ledger.of(place).rowTimes.push(key);
    else if (typeof first !== 'bigint' || typeof last !== 'bigint') this.ledger.of(place).seqs.push(Number(key));
    else this.ledger.of(place).segments.push({ ...place, seq: Number(key), rows: Number(rows), first, last });
    this.#aside.add({ what: 'record', ...place, reason: `${reason} (${table})`, bytes: payload });
  }

  #listingIn(cell: Cell): Listing | undefined {
    const heading = headingOf(cell);
    const [sourceId, stream, key, rowid] =
      heading?.shape === LISTING_SHAPE ? valuesOf(heading, this.#pages.payload(cell)) : [];
    const isWhole =
      typeof sourceId === 'bigint' &&
      typeof stream === 'string' &&
      typeof key === 'bigint' &&
      typeof rowid === 'bigint';
    return isWhole ? { sourceId, stream, key, rowid } : undefined;
  }

  #compare(table: ListedTable, listing: Listing): void {
    const id = `${table}:${listing.rowid}`;
    const fate = this.#loader.find(table, listing);
    if (fate === 'saved') this.#doubtful.delete(id);
    if (fate === 'saved' || this.#counted.has(id)) return;
    const place = { sourceId: Number(listing.sourceId), stream: listing.stream };
    // A deleted record's rowid is given to a new one.
    if (fate === 'other-key' && !this.#doubtful.has(id)) {
      if (table === 'wal') this.ledger.of(place).disputedTimes.push(listing.key);
    } else if (table === 'caller_rows') this.ledger.callerEntries++;
    else if (table === 'wal') this.ledger.of(place).rowTimes.push(listing.key);
    else this.ledger.of(place).seqs.push(Number(listing.key));
  }
}
