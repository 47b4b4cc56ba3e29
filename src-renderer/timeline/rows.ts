// The timeline's rows: each source, then its streams.

import type { SourceInfo } from '../../src-main/contract/catalog.ts';
import type { Focus } from '../state/selection.svelte.ts';
import type { Track } from '../state/tracks.ts';

const SOURCE_HEIGHT = 30;

export interface Row {
  id: string;
  index: number;
  top: number;
  height: number;
  source: SourceInfo;
  /** Absent from a source's own row. */
  track?: Track;
  /** The streams that the row stands for. */
  tracks: Track[];
  /** Whether the row draws its streams, as all do but an expanded source's. */
  isLane: boolean;
}

export function layOutRows(
  sources: readonly SourceInfo[],
  all: readonly Track[],
  filter: string,
  collapsed: ReadonlySet<number>,
  laneHeight: number,
): Row[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const isShown = ({ source, stream }: Track): boolean =>
    words.every((word) => `${source.name} ${stream}`.toLowerCase().includes(word));
  const bySource = Map.groupBy(all.filter(isShown), ({ sourceId }) => sourceId);

  const rows: Row[] = [];
  let top = 0;
  const add = (row: Omit<Row, 'index' | 'top'>): void => {
    rows.push({ ...row, index: rows.length, top });
    top += row.height;
  };
  for (const source of sources) {
    const tracks = bySource.get(source.id) ?? [];
    if (tracks.length === 0 && words.length > 0) continue;
    add({ id: String(source.id), height: SOURCE_HEIGHT, source, tracks, isLane: collapsed.has(source.id) });
    if (collapsed.has(source.id)) continue;
    for (const track of tracks)
      add({ id: track.key, height: laneHeight, source, track, tracks: [track], isLane: true });
  }
  return rows;
}

export const rowAt = (rows: readonly Row[], y: number): Row | undefined =>
  rows.findLast(({ top }) => top <= y) ?? rows[0];

export function focusedRow(rows: readonly Row[], focus: Focus | undefined): Row | undefined {
  const id = focus?.kind === 'stream' ? focus.key : focus?.kind === 'source' ? String(focus.sourceId) : undefined;
  return rows.find((row) => row.id === id);
}

export const focusOn = ({ track, source }: Row): Focus =>
  track ? { kind: 'stream', key: track.key } : { kind: 'source', sourceId: source.id };

/** The streams from one row to another. A source's row counts for its streams only when it is the lane that shows them. */
export function tracksBetween(rows: readonly Row[], a: Row, b: Row): Track[] {
  const crossed = rows.slice(Math.min(a.index, b.index), Math.max(a.index, b.index) + 1);
  return crossed.filter((row) => row.isLane || crossed.length === 1).flatMap(({ tracks }) => tracks);
}
