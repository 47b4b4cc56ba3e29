// A source's caller store as a table.

import { binary, field, int64, type Table, utf8 } from '@uwdata/flechette';
import type { CallerRow } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { clauseOf, isUnreadable } from '../../common/errors.ts';
import type { Range } from '../../common/span.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { wholeHole } from '../../contract/holes.ts';
import type { ExportFacts } from '../../contract/exports.ts';
import { BATCH_BYTES } from '../../parquet/limits.ts';
import { tableOf } from '../../parquet/columns.ts';

export type Entry = CallerRow & { name: string };

const BATCH_ENTRIES = 20_000;

export class CallerEntries {
  readonly source: SourceInfo;
  /** Where damage ended the reading. */
  readonly holes: ExportFacts['holes'] = [];
  readonly #snapshot: Snapshot;
  readonly #range: Range;
  readonly #names: ReadonlySet<string> | undefined;

  /** Without `names`, every name. */
  constructor(snapshot: Snapshot, source: SourceInfo, range: Range, names?: ReadonlySet<string>) {
    this.source = source;
    this.#snapshot = snapshot;
    this.#range = range;
    this.#names = names;
  }

  /** Those in the range, and the one before it, on which its rows may depend. */
  *entries(): Generator<Entry> {
    const { callerStore, file } = this.#snapshot;
    const { id: sourceId } = this.source;
    try {
      for (const { name } of callerStore.totals(sourceId).filter((totals) => this.#names?.has(totals.name) ?? true)) {
        const key = { sourceId, stream: name };
        const from = callerStore.inForceAt(key, this.#range.from);
        for (const { ts, bytes } of callerStore.rows(key, { ...this.#range, from })) yield { name, ts, bytes };
      }
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      this.holes[0] = {
        ...wholeHole(`The caller store of ${this.source.name} is not whole: ${clauseOf(error)}`),
        file,
      };
    }
  }
}

export function* entryTables(entries: Iterable<Entry>): Generator<Table> {
  let [batch, size]: [Entry[], number] = [[], 0];
  for (const entry of entries) {
    size += entry.bytes.length;
    if (batch.push(entry) < BATCH_ENTRIES && size < BATCH_BYTES) continue;
    yield entryTable(batch);
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield entryTable(batch);
}

const entryTable = (entries: readonly Entry[]): Table =>
  tableOf(
    [
      { field: field('name', utf8(), false), values: entries.map(({ name }) => name) },
      { field: field('ts_ns', int64(), false), values: entries.map(({ ts }) => ts) },
      { field: field('value', binary()), values: entries.map(({ bytes }) => bytes) },
    ],
    entries.length,
  );
