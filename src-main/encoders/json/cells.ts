// One key's values across the rows of a segment, as places in those rows' bytes.

import { forEachMember, stringOf } from './members.ts';

const NULL_INITIAL = 'n'.charCodeAt(0);

export class Cells {
  /** For each value that is not null: its row, and where it starts and ends. */
  readonly rows: number[] = [];
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  /** The key as the first row spelled it. */
  readonly spelling: Uint8Array;
  /** The key that came next in the latest row. It nearly always does again, which saves decoding it. */
  next: Cells | undefined;

  constructor(spelling: Uint8Array) {
    this.spelling = spelling;
  }

  isSpelledAt(row: Uint8Array, start: number, end: number): boolean {
    if (end - start !== this.spelling.length) return false;
    for (let at = start; at < end; at++) if (row[at] !== this.spelling[at - start]) return false;
    return true;
  }

  put(row: number, start: number, end: number, isNull: boolean): void {
    // Of a repeated key, the last value counts.
    if (this.rows.length > 0 && this.rows[this.rows.length - 1] === row)
      for (const list of [this.rows, this.starts, this.ends]) list.pop();
    if (isNull) return;
    this.rows.push(row);
    this.starts.push(start);
    this.ends.push(end);
  }
}

/** `text` has the JSON objects end to end, and the places are in it. Keys come in order of first appearance. */
export function cellsOf(objects: readonly Buffer[]): { text: Buffer; cellsByKey: Map<string, Cells> } {
  const cellsByKey = new Map<string, Cells>();
  const rowStart = new Cells(new Uint8Array());
  let offset = 0;
  objects.forEach((object, row) => {
    let previous = rowStart;
    forEachMember(object, (keyStart, keyEnd, start, end) => {
      let cells = previous.next;
      if (!cells?.isSpelledAt(object, keyStart, keyEnd)) {
        const key = stringOf(object.toString('utf8', keyStart, keyEnd));
        cells = cellsByKey.get(key) ?? new Cells(object.subarray(keyStart, keyEnd));
        cellsByKey.set(key, (previous.next = cells));
      }
      cells.put(row, offset + start, offset + end, object[start] === NULL_INITIAL);
      previous = cells;
    });
    offset += object.length;
  });
  return { text: Buffer.concat(objects), cellsByKey };
}
