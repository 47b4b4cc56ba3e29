// `npm run test:faults` runs these tests in full, and prints their figures. Otherwise they run a short part.

import { hash } from 'node:crypto';

export const IS_FULL = process.env.CAMBIUM_FAULTS === 'full';

/** Numbers from 0 up to 1, the same for one seed. */
export function randomFrom(seed) {
  let count = 0;
  return () => hash('sha256', `${seed} ${count++}`, 'buffer').readUInt32BE() / 2 ** 32;
}

export function printTable(heading, rows) {
  if (!IS_FULL) return;
  const lines = [heading, heading.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  process.stdout.write(`\n${lines.join('\n')}\n\n`);
}
