import { SECOND } from '../../src-main/common/duration.ts';
import { earlier, later, type Range, type Span } from '../../src-main/common/span.ts';

const NARROWEST = 100n;

/** A range that shows all of `span`, with a margin on either side. */
export function fitted(span: Span | undefined): Range {
  const { first = 0n, last = 0n } = span ?? {};
  const length = last > first ? later(last - first, NARROWEST) : 10n * SECOND;
  return { from: first - length / 100n, to: first + length + length / 25n };
}

const scaled = (length: bigint, factor: number): bigint => BigInt(Math.round(Number(length) * factor));

/** The stretch of time that the timeline shows. */
export class Viewport {
  /** Whether the view moves along with new rows. Panning or dragging ends that. */
  isFollowing = $state(true);
  /** Undefined while the view fits everything. */
  #chosen = $state.raw<Range>();
  readonly #content: () => Span | undefined;
  readonly #isLive: () => boolean;

  readonly #whole = $derived.by(() => fitted(this.#content()));

  readonly range = $derived.by((): Range => {
    const chosen = this.#chosen;
    if (!chosen) return this.#whole;
    const newest = this.#content()?.last;
    if (!this.isFollowing || !this.#isLive() || newest === undefined) return chosen;
    const length = chosen.to - chosen.from;
    return { from: newest + length / 25n - length, to: newest + length / 25n };
  });

  constructor(content: () => Span | undefined, isLive: () => boolean) {
    this.#content = content;
    this.#isLive = isLive;
  }

  /** What the user last asked to see. Unlike `range`, it stays the same while a live archive grows. */
  get choice(): Range | undefined {
    return this.#chosen;
  }

  fit(): void {
    this.#chosen = undefined;
  }

  /** Keeps the present picture as new rows arrive. */
  hold(): void {
    if (this.#isLive()) this.#chosen = this.range;
    this.isFollowing = false;
  }

  follow(): void {
    if (this.#chosen && !this.#isLive()) this.reveal(this.#whole.to);
    this.isFollowing = true;
  }

  /** A `factor` below 1 zooms in. `anchor`, from 0 to 1, is the place that stays put. */
  zoom(factor: number, anchor = 0.5): void {
    const { from, to } = this.range;
    const length = later(NARROWEST, scaled(to - from, factor));
    const start = from + scaled(to - from, anchor) - scaled(length, anchor);
    this.show({ from: start, to: start + length });
  }

  /** Moves by a share of the view's width. */
  pan(share: number): void {
    const { from, to } = this.range;
    const distance = scaled(to - from, share);
    this.hold();
    this.show({ from: from + distance, to: to + distance });
  }

  reveal(time: bigint): void {
    const { from, to } = this.range;
    if (time < from || time >= to) this.pan(Number(time - from) / Number(to - from) - 0.5);
  }

  show({ from, to }: Range): void {
    const whole = this.#whole;
    const length = later(NARROWEST, to - from);
    const start = later(whole.from, earlier(from, whole.to - length));
    this.#chosen = length >= whole.to - whole.from ? undefined : { from: start, to: start + length };
  }
}
