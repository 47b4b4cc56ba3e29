// Builds a new archive from whatever records a damaged file's pages still hold. The file is only read.

import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { buildArchive } from '../edit.ts';
import { Forest } from '../pages/forest.ts';
import { Pages } from '../pages/pages.ts';
import { RawFile } from '../pages/raw-file.ts';
import { headingOf } from '../pages/record.ts';
import { APPLICATION_ID, type SchemaVersion } from '../schema.ts';
import type { SetAside } from '../set-aside.ts';
import { openWal, revisionOf } from '../sidecars.ts';
import { audit } from './audit.ts';
import { Loader } from './loader.ts';
import type { Losses } from './losses.ts';
import { foreignTablesIn, Rescue } from './rescue.ts';
import { isOnlyInSchema5, tableOf } from './tables.ts';

export interface Salvaged extends Losses {
  /** Records that were saved though they may have been deleted, since nothing is left to say. */
  doubtfulRecords: number;
  /** Tables that dendro does not have, which are left out. */
  foreignTables: string[];
}

interface Salvaging {
  /** The real path of the damaged file, and the temporary one of the new archive. */
  from: string;
  to: string;
  /** What messages call the new archive. */
  name: string;
  usesWal: boolean;
  aside: SetAside;
  onStep: (step: string, fraction: number) => void;
}

/** Above this, the schema number is taken for damage rather than for a newer dendro's. */
const LAST_PLAUSIBLE_SCHEMA = 15;

/** Undefined if the file holds nothing of an archive, or is of a newer schema. */
export async function salvage({ from, to, name, usesWal, aside, onStep }: Salvaging): Promise<Salvaged | undefined> {
  const revision = revisionOf(from);
  using main = new RawFile(from);
  using wal = usesWal ? openWal(from) : undefined;
  const pages = new Pages(main, wal);
  let seen = 0;
  const forest = new Forest(pages, () => onStep('Looking for pages', Math.min(1, ++seen / pages.count)));
  const version = schemaOf(pages, forest);
  if (!version) return undefined;

  const salvaged = await buildArchive(to, name, version, (editor, db) => {
    const site = { pages, forest, loader: new Loader(db, version) };
    const rescue = new Rescue(site, aside);
    const surestFirst = forest.found.toSorted((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful));
    for (const [index, page] of surestFirst.entries()) {
      onStep('Saving records', index / forest.found.length);
      rescue.takePage(page);
    }
    const doubtfulRecords = audit(site, rescue, () => onStep('Counting what is lost', 1));
    return { ...rescue.ledger.tally(editor), doubtfulRecords, foreignTables: foreignTablesIn(forest) };
  });
  if (revisionOf(from) === revision) return salvaged;
  throw new CambiumError('changed', `${basename(from)} changed while it was being read. Stop what writes to it first.`);
}

function schemaOf(pages: Pages, forest: Forest): SchemaVersion | undefined {
  const header = Buffer.concat([pages.read(1)], 100);
  const [stamp, stated] = [header.readUInt32BE(68), header.readUInt32BE(60)];
  if (stamp === APPLICATION_ID && stated > 5 && stated <= LAST_PLAUSIBLE_SCHEMA) return undefined;
  if (forest.kinds.has('segment_indexes') || forest.kinds.has('documents')) return 5;

  let isArchive = stamp === APPLICATION_ID;
  for (const { number } of forest.found) {
    for (const cell of pages.node(number)?.cells ?? []) {
      const shape = headingOf(cell)?.shape ?? '';
      const table = tableOf(shape, cell.rowid !== undefined);
      if (isOnlyInSchema5(table, shape) && !(stated === 4 && table === 'segments')) return 5;
      isArchive ||= table === 'segments' || table === 'wal';
    }
  }
  return isArchive ? (stated === 5 ? 5 : 4) : undefined;
}
