// The work that can be done on another thread: bytes in, bytes out.

import { parquetFromIpc, parquetToIpc } from './codec.ts';
import type { Chunk } from './footer.ts';
import { checkUnpacks } from './pages.ts';

interface Signatures {
  encode: [{ keys: ReadonlyMap<string, string> }, Uint8Array];
  decode: [{ rows: number }, Uint8Array];
  checkUnpacks: [{ chunks: readonly Chunk[] }, undefined];
}

export type Chore = keyof Signatures;
export type Input<Name extends Chore> = { bytes: Uint8Array } & Signatures[Name][0];
export type Output<Name extends Chore> = Signatures[Name][1];

export const CHORES: { [Name in Chore]: (input: Input<Name>) => Output<Name> } = {
  encode: ({ bytes, keys }) => parquetFromIpc(bytes, keys),
  decode: ({ bytes, rows }) => parquetToIpc(bytes, 0, rows),
  checkUnpacks({ bytes, chunks }) {
    for (const chunk of chunks) checkUnpacks(bytes, chunk);
  },
};
