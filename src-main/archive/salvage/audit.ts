// Holds the saved records against the damaged file's indexes, which tell what else there was, and what was deleted.

import type { Cell } from '../pages/node.ts';
import type { Pages } from '../pages/pages.ts';
import { headingOf, valuesOf } from '../pages/record.ts';
import { KNOWN_TABLES } from '../schema.ts';
import type { Listing } from './loader.ts';
import type { Rescue, Site } from './rescue.ts';
import { isListed, type ListedTable, LISTING_SHAPE, LISTINGS, tableOf } from './tables.ts';

/** Enters the losses in the rescue's ledger, and returns how many doubtful records stay in doubt. */
export function audit(site: Site, rescue: Rescue, onPage: () => void): number {
  const { forest, loader } = site;
  let inDoubt = 0;
  for (const table of KNOWN_TABLES) {
    const isAccounted = isListed(table) && auditTable(site, rescue, table, onPage);
    const isAbsent = forest.hasWholeSchema && !forest.kinds.has(table) && !isListed(table);
    if (!isAccounted && !isAbsent && !rescue.isWhole(table)) rescue.ledger.uncounted.add(table);
    if (!isListed(table)) continue;
    // What a whole index does not list had been deleted.
    if (isAccounted) for (const rowid of rescue.doubtful[table]) loader.remove(table, rowid);
    else inDoubt += rescue.doubtful[table].size;
  }
  return inDoubt;
}

/** Returns whether the table's index could be read in full. */
function auditTable(site: Site, rescue: Rescue, table: ListedTable, onPage: () => void): boolean {
  const { pages, forest, loader } = site;
  const absent = new Map<bigint, Listing>();
  let isWhole = forest.isWhole(LISTINGS[table]);
  for (const { number } of forest.found.filter(({ tree }) => tree === LISTINGS[table])) {
    onPage();
    for (const cell of pages.node(number)?.cells ?? []) {
      const listing = listingIn(cell, pages);
      isWhole &&= listing !== undefined;
      if (!listing || rescue.broken[table].has(listing.rowid)) continue;
      const fate = loader.reconcile(table, listing);
      if (fate === 'saved') rescue.doubtful[table].delete(listing.rowid);
      // A deleted record's rowid is given to a new one.
      else if (fate === 'absent' || rescue.doubtful[table].has(listing.rowid)) absent.set(listing.rowid, listing);
      else if (table === 'wal') rescue.ledger.addDispute(listing);
    }
  }
  if (absent.size > 0) takeSpareCopies(site, table, absent, onPage);
  for (const listing of absent.values()) rescue.ledger.addMissing(table, listing);
  return isWhole;
}

/** When SQLite moves a record, a copy may stay on a free page. It is good if the index still lists that very record. */
function takeSpareCopies(
  { pages, forest, loader }: Site,
  table: ListedTable,
  absent: Map<bigint, Listing>,
  onPage: () => void,
): void {
  for (const number of forest.free) {
    onPage();
    for (const cell of pages.node(number)?.cells ?? []) {
      const listing = cell.rowid === undefined ? undefined : absent.get(cell.rowid);
      const heading = listing && headingOf(cell);
      if (!listing || !heading || tableOf(heading.shape, true) !== table) continue;
      const values = valuesOf(heading, pages.payload(cell));
      const isListedOne = [listing.sourceId, listing.stream, listing.key].every(
        (value, index) => value === values[index],
      );
      if (
        isListedOne &&
        values.length === heading.shape.length &&
        loader.add(table, listing.rowid, values) !== undefined
      )
        absent.delete(listing.rowid);
    }
  }
}

function listingIn(cell: Cell, pages: Pages): Listing | undefined {
  const heading = headingOf(cell);
  if (heading?.shape !== LISTING_SHAPE) return undefined;
  const values = valuesOf(heading, pages.payload(cell));
  const [sourceId, stream, key, rowid] = values as [bigint, string, bigint, bigint];
  return values.length === LISTING_SHAPE.length ? { sourceId, stream, key, rowid } : undefined;
}
