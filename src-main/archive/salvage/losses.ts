// The account of what a salvage could not save.

import { ascending, getOrAdd } from '../../common/collections.ts';
import { joinSpans, type Span } from '../../common/span.ts';
import { counted } from '../../common/words.ts';
import type { Hole } from '../../contract/catalog.ts';
import { wholeHole } from '../../contract/holes.ts';
import { holesAmong } from '../holes.ts';
import type { StreamKey } from '../records.ts';
import type { Snapshot } from '../snapshot.ts';
import type { Listing } from './loader.ts';
import type { ListedTable } from './tables.ts';

/** Rows whose count and times are known. */
type LostRun = StreamKey & Span & { rows: number };

export interface Losses {
  lost: LostRun[];
  holes: Hole[];
}

interface StreamLosses extends StreamKey {
  segments: (LostRun & { seq: number })[];
  /** Of segments that an index lists, and of which nothing else is left. */
  seqs: number[];
  rowTimes: bigint[];
  /** Of rows that are saved under another time than their index entry has. */
  disputedTimes: bigint[];
}

export class LossLedger {
  /** Tables of which records may be gone without any trace. */
  readonly uncounted = new Set<string>();
  #callerEntries = 0;
  readonly #streams = new Map<string, StreamLosses>();

  /** `figures` are a segment's, where its record's start is left. */
  addMissing(table: ListedTable, listing: Listing, figures?: Span & { rows: number }): void {
    const [{ stream, key }, sourceId] = [listing, Number(listing.sourceId)];
    if (table === 'caller_rows') this.#callerEntries++;
    else if (table === 'wal') this.#of({ sourceId, stream }).rowTimes.push(key);
    else if (figures) this.#of({ sourceId, stream }).segments.push({ sourceId, stream, seq: Number(key), ...figures });
    else this.#of({ sourceId, stream }).seqs.push(Number(key));
  }

  addDispute({ sourceId, stream, key }: Listing): void {
    this.#of({ sourceId: Number(sourceId), stream }).disputedTimes.push(key);
  }

  #of({ sourceId, stream }: StreamKey): StreamLosses {
    const create = (): StreamLosses => ({ sourceId, stream, segments: [], seqs: [], rowTimes: [], disputedTimes: [] });
    return getOrAdd(this.#streams, `${sourceId}:${stream}`, create);
  }

  /** `saved` is the new archive. */
  tally(saved: Snapshot): Losses {
    for (const key of saved.integrity.streamKeys()) this.#of(key);
    const streams = [...this.#streams.values()];
    return {
      lost: streams.flatMap((stream) => [...stream.segments, ...lostRows(saved, stream)]),
      holes: [
        ...streams.flatMap((stream) => this.#holesOf(saved, stream)),
        ...(this.#callerEntries > 0
          ? [wholeHole(`${counted(this.#callerEntries, 'entry', 'entries')} of the caller store could not be saved`)]
          : []),
        ...[...this.uncounted].map((table) =>
          wholeHole(`${UNCOUNTED[table] ?? table} may be missing, without a trace`),
        ),
      ],
    };
  }

  #holesOf(saved: Snapshot, { sourceId, stream, segments, seqs, disputedTimes }: StreamLosses): Hole[] {
    const key = { sourceId, stream };
    const known = [...saved.segments(key), ...segments].sort((a, b) => a.seq - b.seq);
    const live = saved.liveTotals(key);
    const listed = holesAmong(key, known, seqs, live?.first ?? null);
    const disputed = disputedTimes.map((time) => ({
      ...key,
      after: time - 1n,
      before: time + 1n,
      detail: 'A row of this time is saved under another, and one of the two is wrong',
    }));
    if (!this.uncounted.has('segments') && !this.uncounted.has('wal')) return [...listed, ...disputed];

    // Nothing lists what there was. A skipped `seq` is normal after a merge, but now it may also be a loss.
    const maybe = (after: bigint | null, before: bigint | null): Hole => ({
      ...key,
      after,
      before,
      detail: 'Rows may be missing',
    });
    const skips = this.uncounted.has('segments')
      ? known.flatMap((segment, index) =>
          segment.seq === (known[index - 1]?.seq ?? -1) + 1 ? [] : maybe(known[index - 1]?.last ?? null, segment.first),
        )
      : [];
    const isListed = (hole: Hole): boolean => listed.some(({ after }) => after === hole.after);
    return [
      ...listed,
      ...disputed,
      ...[...skips, maybe(known.at(-1)?.last ?? null, null)].filter((hole) => !isListed(hole)),
    ];
  }
}

const UNCOUNTED: Record<string, string> = {
  segments: 'Segments, or whole streams,',
  wal: 'Unsealed rows',
  caller_rows: 'Caller store entries',
  clock_offsets: 'Clock offsets',
  segment_indexes: 'Caller indexes',
  documents: 'Documents',
  sources: 'Sources',
};

/** Those that a saved or a lost segment covers were no longer needed. */
function lostRows(saved: Snapshot, { sourceId, stream, rowTimes, segments }: StreamLosses): LostRun[] {
  const { from } = saved.liveRange({ sourceId, stream });
  const times = rowTimes.filter(
    (time) => time >= from && !segments.some(({ first, last }) => first <= time && time <= last),
  );
  const runs: LostRun[] = [];
  for (const time of new Set(times.sort(ascending))) {
    const run = runs.at(-1);
    const span = { first: time, last: time };
    if (run && !saved.liveTotals(run, { from: run.last, to: time }))
      Object.assign(run, joinSpans(run, span), { rows: run.rows + 1 });
    else runs.push({ sourceId, stream, ...span, rows: 1 });
  }
  return runs;
}
