// What the keyboard does on the lanes.

import { earlier, later } from '../../src-main/common/span.ts';
import { ZOOM_STEP } from '../state/commands.ts';
import type { ArchiveView } from '../state/view.svelte.ts';
import type { Viewport } from '../state/viewport.svelte.ts';
import { itemsOf, rangeOf } from './items.ts';
import { focusedRow, focusOn, type Row } from './rows.ts';

const PAN_SHARE = 0.15;

interface Lanes {
  rows: readonly Row[];
  setCollapsed: (sourceId: number, isCollapsed: boolean) => void;
}

/** Returns whether the key meant anything here. */
export function pressKey(view: ArchiveView, { rows, setCollapsed }: Lanes, { key, shiftKey }: KeyboardEvent): boolean {
  const { selection, viewport, archive } = view;
  const row = focusedRow(rows, selection.focus);
  const item = selection.focus?.kind === 'stream' ? selection.focus.item : undefined;

  function moveDown(step: 1 | -1): void {
    const next = row ? rows[row.index + step] : rows[0];
    if (next)
      selection.select(
        shiftKey ? [...selection.tracks, ...(next.isLane ? next.tracks : [])] : next.tracks,
        focusOn(next),
      );
  }

  function moveRight(step: 1 | -1): void {
    if (!row?.track) {
      if (row) setCollapsed(row.source.id, step < 0);
      return;
    }
    const items = itemsOf(row.track);
    const index = items.findIndex(({ kind, first }) => kind === item?.kind && first === item.first);
    const next = index < 0 ? items.at(step > 0 ? 0 : -1) : items[index + step];
    if (!next) return;
    selection.focus = { kind: 'stream', key: row.track.key, item: next };
    viewport.reveal(next.first);
    if (!shiftKey) return;
    const [held, added] = [selection.range ?? rangeOf(item ?? next), rangeOf(next)];
    selection.range = { from: earlier(held.from, added.from), to: later(held.to, added.to) };
  }

  function setEdge(edge: 'from' | 'to'): void {
    if (!item || !archive.span) return;
    const whole = { from: archive.span.first, to: archive.span.last + 1n };
    const range = { ...(selection.range ?? whole), [edge]: rangeOf(item)[edge] };
    selection.range = range.from < range.to ? range : rangeOf(item);
  }

  switch (key.length === 1 ? key.toLowerCase() : key) {
    case 'ArrowUp':
    case 'ArrowDown':
      moveDown(key === 'ArrowUp' ? -1 : 1);
      break;
    case 'ArrowLeft':
    case 'ArrowRight':
      moveRight(key === 'ArrowLeft' ? -1 : 1);
      break;
    case '[':
    case ']':
      setEdge(key === '[' ? 'from' : 'to');
      break;
    default:
      return pressAxisKey(viewport, key);
  }
  return true;
}

/** The keys that move the time axis. Returns whether this is one. */
export function pressAxisKey(viewport: Viewport, key: string): boolean {
  switch (key.length === 1 ? key.toLowerCase() : key) {
    case 'w':
      viewport.zoom(1 / ZOOM_STEP);
      break;
    case 's':
      viewport.zoom(ZOOM_STEP);
      break;
    case 'a':
      viewport.pan(-PAN_SHARE);
      break;
    case 'd':
      viewport.pan(PAN_SHARE);
      break;
    case 'f':
      viewport.fit();
      break;
    case 'End':
      viewport.follow();
      break;
    default:
      return false;
  }
  return true;
}
