import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { explaining } from '../failures.ts';

/** A file opened only to be read, at any place. */
export class RawFile implements Disposable {
  readonly size: number;
  readonly #path: string;
  readonly #descriptor: number;

  constructor(path: string) {
    this.#path = path;
    this.#descriptor = explaining(path, () => openSync(path, 'r'));
    this.size = fstatSync(this.#descriptor).size;
  }

  /** Shorter where the file ends first. */
  read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - offset)));
    return bytes.subarray(
      0,
      explaining(this.#path, () => readSync(this.#descriptor, bytes, 0, bytes.length, offset)),
    );
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }
}
