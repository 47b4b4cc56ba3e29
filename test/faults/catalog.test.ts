// A wrong number in the catalog leaves SQLite's pages sound, so only a job's own care keeps the rows that it hides.

import { existsSync, rmSync } from 'node:fs';
import * as cambium from '../../dist/index.js';
import { execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { rowsIn } from './aftermath.ts';
import { recorded, rowsFrom } from './archives.ts';
import { IS_FULL } from './scale.ts';

/** Of `a/small`, whose segments are at 1, 201, 401 and 601, and whose live rows run from 801 to 1100. */
const MISTAKES = [
  ['last_ts = 950', 3],
  ['last_ts = 5000', 1],
  ['last_ts = 10', 2],
  ...(IS_FULL
    ? [0, 1, 2, 3].flatMap((seq) =>
        ['last_ts = 1100', 'last_ts = first_ts', 'first_ts = -5', 'first_ts = 2000', 'rows = 1', 'rows = 99'].map(
          (mistake) => [mistake, seq],
        ),
      )
    : []),
];

/** None is asked to delete a row. */
const IN_PLACE = {
  seal: (file) => cambium.seal({ file }),
  compact: (file) => cambium.compact({ files: [file], full: true }),
  move: (file, cold) => cambium.evict({ files: [file], cold, before: 900n, unsealed: 'drop' }),
  async append(file) {
    await using writer = await cambium.openWriter(file);
    const source = await writer.resumeSource(1);
    await source.append(rowsFrom('a/small', 10_000, 5));
    await source.seal();
  },
};

const COPYING = {
  trim: (file, output) => cambium.trim({ file, output, from: -10n }),
  combine: (file, output) => cambium.combine({ files: [file], output }),
  copy: (file, output) => cambium.copy({ file, output }),
};

test.for(MISTAKES)(
  'with %s in segment %i, no job costs a row that Recover has',
  async ([mistake, seq], { scratch }) => {
    const original = await recorded(scratch.path('original'), { hosts: ['a'], rounds: 4 });
    execute(original, `UPDATE segments SET ${mistake} WHERE stream = 'a/small' AND seq = ${seq}`);
    async function recoverable(...files) {
      const found = [];
      for (const file of files.filter(existsSync)) {
        await cambium.recover({ file, output: scratch.path('recovered'), force: true });
        found.push(...(await rowsIn(scratch.path('recovered'))));
      }
      return new Set(found);
    }
    const before = await recoverable(original);
    expect(before.size).toBe(4 * 205 + 308);

    for (const [name, run] of Object.entries({ ...IN_PLACE, ...COPYING })) {
      const [file, other] = [scratch.copy(original, 'archive'), scratch.path('other')];
      rmSync(other, { force: true });
      const refusal = await run(file, other).then(
        () => undefined,
        (error) => error,
      );
      if (refusal) expect.soft([name, refusal.message]).toEqual([name, expect.stringMatching(/recover/i)]);
      const after = await (name in COPYING && !refusal ? recoverable(other) : recoverable(file, other));
      expect.soft([name, before.difference(after).size]).toEqual([name, 0]);
    }
  },
);
