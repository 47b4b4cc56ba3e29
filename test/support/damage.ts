// Harm done to an archive's bytes, at places that plain SQLite finds.

import { readFileSync, writeFileSync } from 'node:fs';
import { column } from './sql.ts';

export const PAGE = 4096;
export const WAL_FRAME = 24 + PAGE;

/** The numbers of a table's or an index's pages of one type, in the order of its records. */
export const pagesOf = (file, name, type) =>
  column(file, 'SELECT pageno FROM dbstat WHERE name = ? AND pagetype = ? ORDER BY path', name, type).map(Number);

export function change(file, harm) {
  const bytes = readFileSync(file);
  harm(bytes);
  writeFileSync(file, bytes);
  return file;
}

export const zero = (file, ...pages) =>
  change(file, (bytes) => pages.forEach((page) => bytes.fill(0, (page - 1) * PAGE, page * PAGE)));

export const flip = (file, at) => change(file, (bytes) => (bytes[at] ^= 0x55));
