// Finds the worst damage in segments that are copied undecoded, at next to no cost.

import type { Span } from '../common/span.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { frameFault, isParquet } from '../parquet/footer.ts';

type Listed = Span & { rows: number };

/** For one stream. */
export class FrameCheck {
  readonly #faults: (Listed & { detail: string })[] = [];
  /** An encoder that names no time column may have a format of its own, so then the segments must tell. */
  #expectsParquet: boolean;

  constructor(encoder: Encoder | undefined) {
    this.#expectsParquet = encoder?.timeColumn !== undefined;
  }

  add({ first, last, rows }: Listed, bytes: Uint8Array): void {
    const detail = frameFault(bytes);
    this.#expectsParquet ||= isParquet(bytes) || bytes.every((byte) => byte === 0);
    if (detail !== undefined) this.#faults.push({ first, last, rows, detail });
  }

  /** For one that is already known to have the ends of a Parquet file. */
  addSound(): void {
    this.#expectsParquet = true;
  }

  get damaged(): (Listed & { detail: string })[] {
    return this.#expectsParquet ? this.#faults : [];
  }
}
