// CAMBIUM_KILLS sets how many writers are killed.

import { existsSync } from 'node:fs';
import * as fc from 'fast-check';
import { killAtRandom, problemsAfterKill } from '../support/kill.ts';
import { expect, test } from '../support/unit.ts';

const KILLS = Number(process.env.CAMBIUM_KILLS ?? 8);
const KILLS_PER_ARCHIVE = 4;

test('a writer killed at random moments loses no confirmed row', { timeout: KILLS * 20_000 }, async ({ scratch }) => {
  const moments = await fc.sample(fc.nat(1000), { seed: 1, numRuns: KILLS, unbiased: true });
  const confirmed = new Map();
  for (const [round, moment] of moments.entries()) {
    const file = scratch.path(`archive-${Math.floor(round / KILLS_PER_ARCHIVE)}`);
    confirmed.set(file, Math.max(confirmed.get(file) ?? 0, await killAtRandom(file, round + 3, moment / 1000)));
    if (confirmed.get(file) > 0 || existsSync(file))
      expect(await problemsAfterKill(file, confirmed.get(file))).toEqual([]);
  }
  expect(Math.min(...confirmed.values())).toBeGreaterThan(0);
});
