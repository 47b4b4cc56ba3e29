import { seal } from '../../src-main/index.ts';
import { append, emptyArchive } from './sql.ts';

export const [GREATEST, LEAST] = [2n ** 64n - 1n, -(2n ** 63n)];
/** 31 December 1969, 23:59:58.999999999, and a second later. */
export const BEFORE_1970 = [-1_000_000_001n, -1n];

/** Stream `s` has the extreme values twice: in a sealed row and in a live one. */
export async function extremesArchive(scratch) {
  const file = emptyArchive(scratch);
  const row = `{"most":${GREATEST},"least":${LEAST}}`;
  append(file, 's', [[BEFORE_1970[0], row]]);
  await seal({ file });
  append(file, 's', [[BEFORE_1970[1], row]]);
  return file;
}
