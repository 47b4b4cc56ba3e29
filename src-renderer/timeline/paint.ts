// Draws lanes on a canvas: for the timeline, and for the previews that reuse its marks.

import { overlap, type Span } from '../../src-main/common/span.ts';
import type { Scale } from '../../src-main/common/time-scale.ts';
import { zone } from '../state/times.svelte.ts';
import type { Track } from '../state/tracks.ts';
import type { MarkStyle } from './marks.ts';

export interface LanePicture {
  top: number;
  height: number;
  /** Several tracks make one summary lane. */
  tracks: readonly Track[];
  marks?: readonly (Span & { style: MarkStyle })[];
  outlined?: Span;
}

const [BAR, THIN_BAR] = [10, 4];
/** Anything narrower joins its neighbours or, if alone, is widened to this. */
const NARROWEST = 3;

export function paintLanes(
  canvas: HTMLCanvasElement,
  scale: Scale,
  height: number,
  lanes: readonly LanePicture[],
): void {
  canvas.width = Math.round(scale.width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  const painter = new Painter(context, scale, getComputedStyle(canvas));
  for (const lane of lanes) painter.lane(lane);
}

/** The index of the first span that ends at or after `time`. */
export function firstReaching(spans: readonly Span[], time: bigint): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.last ?? time) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Painter {
  readonly #context: CanvasRenderingContext2D;
  readonly #scale: Scale;
  readonly #colours: Record<MarkStyle | 'gap' | 'grid' | 'ground', string>;
  readonly #grid: number[];
  #middle = 0;

  constructor(context: CanvasRenderingContext2D, scale: Scale, style: CSSStyleDeclaration) {
    const token = (name: string): string => style.getPropertyValue(`--${name}`);
    this.#context = context;
    this.#scale = scale;
    this.#grid = scale.ticks(zone()).map(({ x }) => Math.round(x));
    this.#colours = {
      sealed: token('sealed'),
      thinned: token('sealed'),
      live: token('live'),
      selected: token('accent'),
      added: token('accent'),
      removed: token('removed'),
      rescued: token('live'),
      unknown: token('gap'),
      gap: token('gap'),
      grid: token('divider'),
      ground: token('background'),
    };
  }

  lane({ top, height, tracks, marks = [], outlined }: LanePicture): void {
    const context = this.#context;
    this.#middle = top + height / 2;
    context.fillStyle = this.#colours.grid;
    context.globalAlpha = 0.6;
    for (const x of this.#grid) context.fillRect(x, top, 1, height);
    context.globalAlpha = 1;

    const [only] = tracks.length === 1 ? tracks : [];
    if (only) {
      // Fainter than rows that are about to go.
      context.globalAlpha = 0.45;
      for (const span of only.removed) this.#bar(...this.#edges(span, 0n), 'removed');
      context.globalAlpha = 1;
    }
    this.#rows(tracks, undefined);

    const interval = tracks[0]?.interval ?? 0n;
    for (const { style, ...span } of marks) {
      if (style === 'selected' && tracks.length > 0) this.#recolour(span, tracks);
      else if (style === 'thinned') this.#narrow(...this.#edges(span, interval));
      else if (style === 'unknown') this.#dashedBox(...this.#edges(span, 0n));
      else this.#bar(...this.#edges(span, interval), style);
    }
    const isMarked = (gap: Span): boolean =>
      marks.some((mark) => mark.style !== 'selected' && overlap(mark, { first: gap.first + 1n, last: gap.last - 1n }));
    if (only) for (const gap of only.gaps) if (!isMarked(gap)) this.#gap(gap, only.interval);
    if (outlined) this.#outline(...this.#edges(outlined, interval));
  }

  #rows(tracks: readonly Track[], colour: string | undefined): void {
    for (const track of tracks) this.#segments(track, colour);
    // In a summary, time counts as thinned if any stream's is.
    for (const { thinned, interval } of tracks)
      for (const span of thinned) this.#narrow(...this.#edges(span, interval));
    for (const { live } of tracks) if (live) this.#bar(...this.#edges(live, 0n), 'live', colour);
  }

  /** Draws the rows within `span` again in the selection's colour, in their own shapes. */
  #recolour({ first, last }: Span, tracks: readonly Track[]): void {
    const context = this.#context;
    const reachesEnd = tracks.every(({ info }) => last >= info.last);
    const [left, right] = this.#edges({ first, last }, reachesEnd ? (tracks[0]?.interval ?? 0n) : 0n);
    context.save();
    context.beginPath();
    context.rect(left, this.#middle - BAR, Math.max(right - left, NARROWEST), 2 * BAR);
    context.clip();
    this.#rows(tracks, this.#colours.selected);
    context.restore();
  }

  #segments({ segments, interval }: Track, colour: string | undefined): void {
    const { from, to } = this.#scale.range;
    let run: [number, number] | undefined;
    for (let index = firstReaching(segments, from - interval); index < segments.length; index++) {
      const segment = segments[index];
      if (!segment || segment.first > to) break;
      const [left, right] = this.#edges(segment, interval);
      if (run && left - run[1] < 1 && (right - left < NARROWEST || run[1] - run[0] < NARROWEST)) {
        // Whatever ends within the next few pixels is too narrow to show by itself.
        const beyond = firstReaching(segments, this.#scale.timeAt(right + NARROWEST) - interval);
        index = Math.max(index, beyond - 1);
        run[1] = this.#edges(segments[index] ?? segment, interval)[1];
      } else {
        if (run) this.#bar(...run, 'sealed', colour);
        run = [left, right];
      }
    }
    if (run) this.#bar(...run, 'sealed', colour);
  }

  /** A row stands for the time until the next is due, so segments that follow each other touch. */
  #edges({ first, last }: Span, interval: bigint): [number, number] {
    const visible = (x: number): number => Math.max(-BAR, Math.min(x, this.#scale.width + BAR));
    return [visible(this.#scale.x(first)), visible(this.#scale.x(last + interval))];
  }

  #bar(from: number, to: number, style: MarkStyle, colour = this.#colours[style]): void {
    const context = this.#context;
    const left = Math.round(from);
    const width = Math.max(Math.round(to) - left - 1, NARROWEST);
    const height = style === 'rescued' ? BAR + 4 : BAR;
    const top = this.#middle - height / 2;
    const isHatched = style === 'live' || style === 'removed';

    context.beginPath();
    context.roundRect(left, top, width, height, 2);
    context.fillStyle = isHatched ? this.#colours.ground : colour;
    context.fill();
    if (!isHatched) return;

    context.save();
    context.clip();
    context.strokeStyle = colour;
    // The clip takes away the outer half of this border.
    context.lineWidth = 2;
    context.stroke();
    context.beginPath();
    for (let x = left - height; x < left + width; x += style === 'live' ? 4 : 6) {
      context.moveTo(x, top + height);
      context.lineTo(x + height, top);
      if (style === 'live') continue;
      context.moveTo(x, top);
      context.lineTo(x + height, top + height);
    }
    context.lineWidth = 0.9;
    context.stroke();
    context.restore();
  }

  /** Takes the top and the bottom off whatever bars are there. */
  #narrow(left: number, right: number): void {
    const [x, width] = [Math.round(left), Math.max(Math.round(right) - Math.round(left), NARROWEST)];
    for (const top of [-BAR / 2, THIN_BAR / 2])
      this.#context.clearRect(x, this.#middle + top, width, (BAR - THIN_BAR) / 2);
  }

  #dashedBox(left: number, right: number): void {
    const context = this.#context;
    context.save();
    context.setLineDash([3, 2]);
    context.strokeStyle = this.#colours.unknown;
    context.lineWidth = 1;
    context.strokeRect(
      Math.round(left) + 0.5,
      this.#middle - BAR / 2 + 0.5,
      Math.max(Math.round(right - left), BAR),
      BAR - 1,
    );
    context.restore();
  }

  #gap({ first, last }: Span, interval: bigint): void {
    const [left, right] = this.#edges({ first: first + interval, last }, 0n);
    // One inside a segment lies under its bar.
    this.#context.clearRect(left, this.#middle - BAR / 2, right - left, BAR);
    this.#context.fillStyle = this.#colours.gap;
    for (let x = Math.round(left) + 1; x < right - 1; x += 4) this.#context.fillRect(x, this.#middle - 1, 2, 2);
  }

  #outline(left: number, right: number): void {
    const context = this.#context;
    context.beginPath();
    context.roundRect(
      Math.round(left) - 2,
      this.#middle - BAR / 2 - 2,
      Math.max(Math.round(right - left) - 1, NARROWEST) + 4,
      BAR + 4,
      4,
    );
    context.strokeStyle = this.#colours.selected;
    context.lineWidth = 2;
    context.stroke();
  }
}
