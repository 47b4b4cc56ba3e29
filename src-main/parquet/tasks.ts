// The Parquet work that the compute pool can take.

import type { Task } from '../compute/pool.ts';
import { checkDecodes, parquetFromIpc, parquetToIpc } from './codec.ts';
import type { Placed } from './join.ts';
import { packed, type Page } from './plain/repack.ts';

export const ENCODE: Task<{ ipc: Uint8Array; keys: ReadonlyMap<string, string> }, Uint8Array> = {
  name: 'encode',
  run: ({ ipc, keys }) => parquetFromIpc(ipc, keys),
};

export const DECODE: Task<{ file: Uint8Array; rows: number }, Uint8Array> = {
  name: 'decode',
  run: ({ file, rows }) => parquetToIpc(file, 0, rows),
};

export const PACK: Task<Page[], Placed[]> = { name: 'pack', run: (pages) => pages.map(packed) };

export const CHECK_DECODE: Task<Uint8Array[], void> = { name: 'check', run: (files) => files.forEach(checkDecodes) };
