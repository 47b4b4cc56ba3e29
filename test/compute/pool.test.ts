import { setTimeout } from 'node:timers/promises';
import { field, float64 } from '@uwdata/flechette';
import { submit, usePool } from '../../src-main/compute/pool.ts';
import { encode, fromIpc } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { DECODE } from '../../src-main/parquet/tasks.ts';
import { expect, test } from '../support/unit.ts';

usePool(new URL('../../src-main/api/pool-worker.ts', import.meta.url));
const decoding = (file, rows) => submit(DECODE, file.length, () => ({ file, rows }));

const values = Array.from({ length: 200_000 }, (_, row) => Math.sin(row));
const bytes = encode(tableOf([{ field: field('x', float64()), values }], values.length));

/** A damaged file fails at once when it is decoded here, and only when its result is awaited if a worker took it. */
async function damagedOnWorker() {
  for (;;) {
    try {
      return decoding(bytes.slice(0, -9), 1);
    } catch {
      await setTimeout(20);
    }
  }
}

test('a task that fails on a worker throws its own error, and the worker goes on', async () => {
  for (let time = 0; time < 2; time++)
    expect(await damagedOnWorker()).toThrow(expect.objectContaining({ kind: 'damaged' }));
});

test('results do not depend on who did a task, or on the order in which they are awaited', async () => {
  expect(await damagedOnWorker()).toThrow();
  const counts = [200_000, 3, 150_000, 70];
  const pending = counts.map((rows) => decoding(bytes, rows));
  const columns = pending.toReversed().map((finish) => [...fromIpc(finish()).getChildAt(0)]);
  expect(columns).toEqual(counts.toReversed().map((rows) => values.slice(0, rows)));
});
