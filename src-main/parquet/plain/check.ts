// Sees that a plain column would decode, without making its values.

import { isUtf8 } from 'node:buffer';
import { attempt } from '../../common/errors.ts';
import { type Chunk, type Footer, PHYSICAL } from '../footer.ts';
import { type Branch, chunksOf } from '../project.ts';
import { type DataPage, dataPagesOf, lengthAt } from './data-pages.ts';
import type { Runs } from './runs.ts';
import { type Shape, shapeOf } from './shape.ts';

const BITS: Partial<Record<number, number>> = {
  [PHYSICAL.boolean]: 1,
  [PHYSICAL.int32]: 32,
  [PHYSICAL.int64]: 64,
  [PHYSICAL.float]: 32,
  [PHYSICAL.double]: 64,
};

export const isCheckable = ({ type }: Shape): boolean => type === PHYSICAL.byteArray || BITS[type] !== undefined;

/** For a file that has passed `checkPages`. False does not say that the column is damaged. */
export function isPlainlySound(file: Uint8Array, { groups }: Footer, branch: Branch): boolean {
  const shape = shapeOf(branch);
  if (!shape || !isCheckable(shape)) return false;
  const rowsIn = (chunk: Chunk): number =>
    dataPagesOf(file, chunk, shape, shape.type === PHYSICAL.byteArray ? 'values' : 'levels').reduce(
      (rows, page) => rows + checkPage(page, shape).rows,
      0,
    );
  return groups.every((group) =>
    chunksOf(group, branch).every((chunk) => chunk.type === shape.type && attempt(() => rowsIn(chunk)) === group.rows),
  );
}

/** Counts its rows, and its values that are not null. It throws unless the page is sound. */
export function checkPage(
  page: DataPage,
  shape: Shape,
  onRun?: (repetition: number, definition: number, length: number) => void,
): { rows: number; values: number } {
  const { count, repetitions, definitions, keys } = page;
  const found = { rows: 0, values: 0 };
  let isInList = false;
  for (let done = 0, length: number; done < count; done += length) {
    length = Math.min(repetitions.peek(), definitions.peek(), count - done);
    const level = definitions.value;
    const continues = repetitions.value === 1;
    const isItem = level > shape.rowLevel;
    if (level > shape.deepest || repetitions.value > 1 || (continues && !(isInList && isItem)))
      throw new Error('its levels make no sense');
    if (!continues) found.rows += length;
    if (level === shape.deepest) found.values += length;
    isInList = isItem;
    onRun?.(repetitions.value, level, length);
    repetitions.skip(length);
    definitions.skip(length);
  }
  if ((keys && !areBelow(keys, found.values, page.entries)) || !holds(page, keys ? page.entries : found.values, shape))
    throw new Error('its values disagree with its levels');
  const { rows, values } = page.claimed ?? found;
  if (rows !== found.rows || values !== found.values) throw new Error('its header disagrees with its levels');
  return found;
}

function areBelow(keys: Runs, count: number, entries: number): boolean {
  for (let left = count; left > 0;) {
    const length = Math.min(keys.peek(), left);
    keys.skip(length);
    if (keys.value >= entries) return false;
    left -= length;
  }
  return true;
}

function holds({ values, valueBytes }: DataPage, count: number, { type }: Shape): boolean {
  const bits = BITS[type];
  if (bits !== undefined) return valueBytes === Math.ceil((count * bits) / 8);

  // A length below 128 is ASCII, so where the whole is UTF-8, each short value is.
  const isAllText = isUtf8(values);
  let at = 0;
  for (let index = 0; index < count; index++) {
    const length = lengthAt(values, at);
    at += 4 + length;
    if (at > valueBytes || ((length >= 128 || !isAllText) && !isUtf8(values.subarray(at - length, at)))) return false;
  }
  return at === valueBytes;
}
