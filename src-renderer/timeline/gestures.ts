// What the pointer does on the timeline.

import { earlier, later } from '../../src-main/common/span.ts';
import type { Scale } from '../../src-main/common/time-scale.ts';
import type { Track } from '../state/tracks.ts';
import type { ArchiveView } from '../state/view.svelte.ts';
import { snapped } from './items.ts';

const DRAG_PIXELS = 4;
const PIXELS_PER_DOUBLING = 200;

/** Follows the pointer until it is released. A press that barely moves is a click. */
export function drag(start: PointerEvent, move: (event: PointerEvent) => void, click?: () => void): void {
  const ended = new AbortController();
  const { signal } = ended;
  let isDragging = false;
  const follow = (event: PointerEvent): void => {
    isDragging ||= Math.abs(event.clientX - start.clientX) >= DRAG_PIXELS;
    if (isDragging) move(event);
  };
  const release = ({ type }: PointerEvent): void => {
    ended.abort();
    if (!isDragging && type === 'pointerup') click?.();
  };
  addEventListener('pointermove', follow, { signal });
  addEventListener('pointerup', release, { signal });
  addEventListener('pointercancel', release, { signal });
}

/** Turns pointer events over the time axis into changes of range and view. */
export class Gestures {
  readonly #view: ArchiveView;
  readonly #scale: () => Scale;
  readonly #left: () => number;

  /** `left` gives the axis's place in the window. */
  constructor(view: ArchiveView, scale: () => Scale, left: () => number) {
    this.#view = view;
    this.#scale = scale;
    this.#left = left;
  }

  xOf({ clientX }: MouseEvent): number {
    return clientX - this.#left();
  }

  /** Edges snap to segments and events, unless Alt is held. */
  timeOf(event: MouseEvent, track?: Track): bigint {
    const scale = this.#scale();
    const x = Math.max(0, Math.min(this.xOf(event), scale.width));
    const events = this.#view.archive.events.map(({ time }) => time);
    return (
      (event.altKey ? undefined : snapped(scale, x, track ?? this.#view.selection.scope[0], events)) ??
      scale.roundTimeAt(x)
    );
  }

  /** Selects the time between `anchor` and the pointer. */
  stretch(anchor: bigint, event: PointerEvent, track?: Track): void {
    const time = this.timeOf(event, track);
    this.#view.viewport.hold();
    this.#view.receipt = undefined;
    if (time !== anchor) this.#view.selection.range = { from: earlier(anchor, time), to: later(anchor, time) };
  }

  pan(start: PointerEvent): void {
    let { clientX } = start;
    drag(start, (event) => {
      this.#view.viewport.pan((clientX - event.clientX) / this.#scale().width);
      clientX = event.clientX;
    });
  }

  /** A pinch arrives as the wheel with Ctrl. A plain vertical wheel is left to scroll the lanes. */
  wheel(event: WheelEvent): void {
    const { viewport } = this.#view;
    const { width } = this.#scale();
    if (event.ctrlKey || event.metaKey) {
      viewport.zoom(2 ** (event.deltaY / PIXELS_PER_DOUBLING), Math.max(0, Math.min(this.xOf(event) / width, 1)));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      viewport.pan((event.deltaX || event.deltaY) / width);
    } else {
      return;
    }
    event.preventDefault();
  }
}
