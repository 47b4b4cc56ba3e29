// Sees that a plain column would decode, without making its values.

import { isUtf8 } from 'node:buffer';
import { attempt } from '../../common/errors.ts';
import { type Footer, PHYSICAL } from '../footer.ts';
import { type Branch, chunksOf } from '../project.ts';
import { type DataPage, dataPagesOf } from './data-pages.ts';
import type { Runs } from './runs.ts';
import { type Shape, shapeOf } from './shape.ts';

const BITS: Partial<Record<number, number>> = {
  [PHYSICAL.boolean]: 1,
  [PHYSICAL.int32]: 32,
  [PHYSICAL.int64]: 64,
  [PHYSICAL.float]: 32,
  [PHYSICAL.double]: 64,
};

/** For a file that has passed `checkPages`. False does not say that the column is damaged. */
export function isPlainlySound(file: Uint8Array, { groups }: Footer, branch: Branch): boolean {
  const shape = shapeOf(branch);
  const isText = shape?.type === PHYSICAL.byteArray;
  if (!shape || !(isText || BITS[shape.type])) return false;
  return groups.every((group) =>
    chunksOf(group, branch).every((chunk) => {
      const count = (rows: number, page: DataPage): number => rows + checkedRows(page, shape);
      return (
        chunk.type === shape.type &&
        attempt(() => dataPagesOf(file, chunk, shape, isText).reduce(count, 0)) === group.rows
      );
    }),
  );
}

/** NaN if the page is not sound. */
function checkedRows(page: DataPage, shape: Shape): number {
  const { count, repetitions, definitions, keys } = page;
  let [rows, present, isInList] = [0, 0, false];
  for (let done = 0, length: number; done < count; done += length) {
    length = Math.min(repetitions.peek(), definitions.peek(), count - done);
    const [level, continues] = [definitions.value, repetitions.value === 1];
    const isItem = level > shape.rowLevel;
    if (level > shape.deepest || repetitions.value > 1 || (continues && !(isInList && isItem))) return NaN;
    if (!continues) rows += length;
    if (level === shape.deepest) present += length;
    isInList = isItem;
    repetitions.skip(length);
    definitions.skip(length);
  }
  const isSound = keys
    ? areBelow(keys, present, page.entries) && holds(page, page.entries, shape)
    : holds(page, present, shape);
  return isSound ? rows : NaN;
}

function areBelow(keys: Runs, count: number, entries: number): boolean {
  for (let done = 0, length: number; done < count; done += length) {
    keys.skip((length = Math.min(keys.peek(), count - done)));
    if (keys.value >= entries) return false;
  }
  return true;
}

function holds({ values, valueBytes }: DataPage, count: number, { type }: Shape): boolean {
  const bits = BITS[type];
  if (bits !== undefined) return valueBytes === Math.ceil((count * bits) / 8);
  const view = new DataView(values.buffer, values.byteOffset, values.length);
  // A length below 128 is ASCII, so where the whole is UTF-8, each short value is.
  const isAllText = isUtf8(values);
  let at = 0;
  for (let index = 0; index < count; index++) {
    const length = view.getUint32(at, true);
    at += 4 + length;
    if (at > valueBytes || ((length >= 128 || !isAllText) && !isUtf8(values.subarray(at - length, at)))) return false;
  }
  return at === valueBytes;
}
