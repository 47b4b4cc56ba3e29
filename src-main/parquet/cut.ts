import type { Table } from '@uwdata/flechette';
import { slices } from './codec.ts';

/** Deals rows out to parts of known sizes. Each table belongs to one part, and `isLast` marks the one that completes it. */
export function* cutInto<Part extends { rows: number }>(
  tables: Iterable<Table>,
  parts: readonly Part[],
): Generator<{ table: Table; part: Part; isLast: boolean }> {
  let [index, dealt] = [0, 0];
  for (const whole of tables) {
    const cuts: { run: [number, number]; part: Part; isLast: boolean }[] = [];
    for (let start = 0; start < whole.numRows;) {
      const part = parts[index];
      if (!part) throw new Error('There are more rows than were counted');
      const end = Math.min(whole.numRows, start + part.rows - dealt);
      dealt += end - start;
      cuts.push({ run: [start, end], part, isLast: dealt === part.rows });
      if (dealt === part.rows) [index, dealt] = [index + 1, 0];
      start = end;
    }
    const cut =
      cuts.length === 1
        ? [whole]
        : slices(
            whole,
            cuts.map(({ run }) => run),
          );
    for (const [place, { part, isLast }] of cuts.entries()) yield { table: cut[place] ?? whole, part, isLast };
  }
}
