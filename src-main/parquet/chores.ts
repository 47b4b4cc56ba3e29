// The Parquet work that a helper thread can take.

import { checkDecodes, parquetFromIpc, parquetToIpc } from './codec.ts';
import type { Chore } from './second-thread.ts';

export const ENCODE: Chore<{ ipc: Uint8Array; keys: ReadonlyMap<string, string> }, Uint8Array> = {
  name: 'encode',
  run: ({ ipc, keys }) => parquetFromIpc(ipc, keys),
};

export const DECODE: Chore<{ file: Uint8Array; rows: number }, Uint8Array> = {
  name: 'decode',
  run: ({ file, rows }) => parquetToIpc(file, 0, rows),
};

export const CHECK_DECODE: Chore<Uint8Array[], void> = { name: 'check', run: (files) => files.forEach(checkDecodes) };
