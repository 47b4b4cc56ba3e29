// Deleted data stays on free pages. SQLite lists those twice: in a chain from the header, and in its pointer maps.

import type { Pages } from './pages.ts';

const [FIRST_TRUNK_AT, FREE_COUNT_AT, LAST_ROOT_AT] = [32, 36, 52];
const MAP_ENTRY_BYTES = 5;
const [MARKED_FREE, LAST_MARK] = [2, 5];
/** No page that holds this byte is ever used. */
const LOCK_BYTE = 0x40000000;

export class FreePages {
  readonly #pages: Pages;
  readonly #chained = new Set<number>();
  readonly #isChainWhole: boolean;
  readonly #hasMaps: boolean;

  constructor(pages: Pages) {
    this.#pages = pages;
    const header = pages.read(1);
    const isReadable = header.length === pages.size && header.toString('latin1', 0, 6) === 'SQLite';
    this.#isChainWhole =
      isReadable &&
      this.#follow(header.readUInt32BE(FIRST_TRUNK_AT)) &&
      this.#chained.size === header.readUInt32BE(FREE_COUNT_AT);
    // Without maps, the second page is the root of a table.
    const isTable = [5, 13].includes(pages.read(2)[0] ?? 0);
    this.#hasMaps = !isTable && (!isReadable || header.readUInt32BE(LAST_ROOT_AT) > 0);
  }

  isMap(number: number): boolean {
    return (
      this.#hasMaps && number > 1 && this.#mapOf(number) === number && (this.#pages.read(number)[0] ?? 0) <= LAST_MARK
    );
  }

  /** Undefined where neither list can tell, or the two disagree. */
  isFree(number: number): boolean | undefined {
    const isChained = this.#chained.has(number) || (this.#isChainWhole ? false : undefined);
    const mark = this.#markOf(number);
    const isMarked = mark > 0 && mark <= LAST_MARK ? mark === MARKED_FREE : undefined;
    return isChained === undefined || isMarked === undefined || isChained === isMarked
      ? (isChained ?? isMarked)
      : undefined;
  }

  /** Returns whether the chain reaches its end. */
  #follow(first: number): boolean {
    for (let trunk = first; trunk !== 0;) {
      const page = this.#pages.read(trunk);
      if (page.length < this.#pages.size || this.#chained.has(trunk)) return false;
      const end = 8 + 4 * page.readUInt32BE(4);
      if (end > page.length) return false;
      this.#chained.add(trunk);
      for (let at = 8; at < end; at += 4)
        if (page.readUInt32BE(at) <= this.#pages.count) this.#chained.add(page.readUInt32BE(at));
      trunk = page.readUInt32BE(0);
    }
    return true;
  }

  #markOf(number: number): number {
    const map = this.#mapOf(number);
    return number > map && this.isMap(map) ? (this.#pages.read(map)[MAP_ENTRY_BYTES * (number - map - 1)] ?? 0) : 0;
  }

  #mapOf(number: number): number {
    const stride = Math.floor(this.#pages.size / MAP_ENTRY_BYTES) + 1;
    const map = Math.floor((number - 2) / stride) * stride + 2;
    return map === LOCK_BYTE / this.#pages.size + 1 ? map + 1 : map;
  }
}
