// For looking at a partly damaged archive. What cannot be read is noted as a hole, and the rest is answered. No job
// that changes or copies an archive reads it this way, since it would lose those rows unasked.

import { byUtf8, sum } from '../common/collections.ts';
import { isKind } from '../common/errors.ts';
import { ALL_TIME, type Range, spanOf } from '../common/span.ts';
import type { Hole, SegmentInfo, StreamTotals } from '../contract/catalog.ts';
import { wholeHole } from '../contract/holes.ts';
import { holesAmong } from './holes.ts';
import type { SourceRecord, StreamKey } from './records.ts';
import { type LiveTotals, Snapshot, streamTotals } from './snapshot.ts';
import { OF_STREAM } from './sql.ts';
import { rescueStringMap } from './string-map.ts';

function unlessDamaged<Value>(read: () => Value, otherwise: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (isKind(error, 'damaged')) return otherwise();
    throw error;
  }
}

/** How much is read of labels or metadata that are past their limit. */
const RESCUED = { entries: 1000, entryBytes: 64_000 };

export interface BrokenMap {
  sourceId: number;
  column: 'labels' | 'metadata';
}

export class TolerantSnapshot extends Snapshot {
  readonly #brokenMaps = new Map<string, BrokenMap>();
  readonly #holes = new Map<string, Hole[]>();

  /** It shares the transaction of `strict`. */
  constructor(strict: Snapshot) {
    super(...Snapshot.partsOf(strict));
  }

  /** Those that the questions so far have met. */
  get holes(): Hole[] {
    const maps = this.brokenMaps.map(({ sourceId, column }) => {
      return { ...wholeHole(`Its ${column} cannot be read in full`), sourceId };
    });
    return [...this.lacking, ...maps, ...[...this.#holes.values()].flat()];
  }

  get brokenMaps(): BrokenMap[] {
    return [...this.#brokenMaps.values()];
  }

  override streams(sourceId: number): StreamTotals[] {
    return unlessDamaged(
      () => super.streams(sourceId),
      () => {
        const names = this.integrity.streamKeys().flatMap((key) => (key.sourceId === sourceId ? key.stream : []));
        return names.sort(byUtf8).flatMap((stream) => {
          const segments = this.segments({ sourceId, stream });
          const span = spanOf(segments);
          const sealed = span && {
            ...span,
            count: segments.length,
            rows: sum(segments, ({ rows }) => rows),
            bytes: sum(segments, ({ bytes }) => bytes),
          };
          return streamTotals(stream, sealed, this.liveTotals({ sourceId, stream })) ?? [];
        });
      },
    );
  }

  override segments(key: StreamKey): SegmentInfo[] {
    return unlessDamaged(
      () => super.segments(key),
      () => {
        const sql = `SELECT seq FROM segments WHERE ${OF_STREAM} ORDER BY seq`;
        const seqs = this.db.all<{ seq: unknown }>(sql, key.sourceId, key.stream).map(({ seq }) => Number(seq));
        const missing: number[] = [];
        const known = seqs.flatMap((seq) =>
          unlessDamaged(
            () => this.segmentsBySeq(key, seq, seq),
            () => (missing.push(seq), []),
          ),
        );
        this.#note(
          ['segments', key.sourceId, key.stream],
          holesAmong(key, known, missing, this.liveTotals(key)?.first ?? null),
        );
        return known;
      },
    );
  }

  override liveTotals(key: StreamKey, within: Range = ALL_TIME): LiveTotals | undefined {
    return unlessDamaged(
      () => super.liveTotals(key, within),
      () => {
        const { sourceId, stream } = key;
        const after = this.watermark(key) ?? null;
        const hole = { ...wholeHole('The unsealed rows cannot be read'), sourceId, stream, after };
        this.#note(['wal', sourceId, stream], [hole]);
        return undefined;
      },
    );
  }

  /** One huge entry, such as a forged receipt, must not keep an archive from opening. */
  protected override stringMap(id: number, column: 'labels' | 'metadata'): SourceRecord['labels'] {
    try {
      return super.stringMap(id, column);
    } catch (error) {
      if (!isKind(error, 'limit')) throw error;
      const small = this.db.value(
        `SELECT json_group_object(key, value) FROM (SELECT key, value FROM sources, json_each(CAST(${column} AS TEXT))
         WHERE sources.id = ? AND json_valid(CAST(${column} AS TEXT)) AND octet_length(key) + octet_length(value) <= ?
         LIMIT ?)`,
        ...[id, RESCUED.entryBytes, RESCUED.entries],
      );
      return this.brokenMap(id, column, String(small));
    }
  }

  protected override brokenMap(sourceId: number, column: 'labels' | 'metadata', text: string): SourceRecord['labels'] {
    this.#brokenMaps.set(`${column} ${sourceId}`, { sourceId, column });
    return rescueStringMap(text);
  }

  #note(what: (string | number)[], holes: Hole[]): void {
    this.#holes.set(JSON.stringify(what), holes);
  }
}
