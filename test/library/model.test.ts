// Random appends, seals, retention and reopening against a model, while another process reads.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { openReader } from '../../src-main/index.ts';
import { numbersIn } from '../support/kill.ts';
import { expect, test } from '../support/unit.ts';
import { reopening, writing } from '../support/writing.ts';

const STREAMS = ['a', 'b'];
const stream = fc.constantFrom(...STREAMS);
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ append: stream, count: fc.integer({ min: 1, max: 70 }) }) },
  { weight: 1, arbitrary: fc.record({ repeat: stream }) },
  {
    weight: 3,
    arbitrary: fc.record({
      seal: fc.subarray(STREAMS),
      maxRows: fc.option(fc.integer({ min: 5, max: 40 }), { nil: undefined }),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ evict: fc.subarray(STREAMS), back: fc.nat(150), unsealed: fc.constantFrom('keep', 'drop') }),
  },
  { weight: 1, arbitrary: fc.constant({ reopen: true }) },
);

/** A stream's rows are numbered from 1, and each one's time is its number. */
class StreamModel {
  segments = [];
  live = [];
  next = 1;

  get rows() {
    return [...this.segments.flat(), ...this.live];
  }

  append(count) {
    const numbers = Array.from({ length: count }, () => this.next++);
    this.live.push(...numbers);
    return numbers;
  }

  seal(maxRows = Infinity) {
    while (this.live.length > 0) this.segments.push(this.live.splice(0, maxRows));
  }

  evict(before, unsealed) {
    this.segments = this.segments.filter((rows) => rows.at(-1) >= before);
    if (unsealed === 'drop') this.live = this.live.filter((n) => n >= before);
  }
}

test.for([1, 2, 3])(
  'seed %i agrees with the model, and a reader never sees a hole or a duplicate',
  async (seed, { scratch }) => {
    const file = scratch.path('a.dendro');
    let { writer, source } = await writing(scratch, { encoder: 'json/1' });
    const watcher = spawn(process.execPath, [join(import.meta.dirname, 'watcher-process.ts'), file], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    await once(watcher.stdout, 'readable');
    const models = Object.fromEntries(STREAMS.map((name) => [name, new StreamModel()]));
    const rowsOf = (name, numbers) => numbers.map((n) => ({ stream: name, ts: BigInt(n), data: { n } }));

    for (const action of await fc.sample(step, { seed, numRuns: 80 })) {
      if (action.append) {
        expect((await source.append(rowsOf(action.append, models[action.append].append(action.count)))).rows).toBe(
          action.count,
        );
      } else if (action.repeat) {
        const [again] = await Promise.allSettled([
          source.append(rowsOf(action.repeat, models[action.repeat].rows.slice(-1))),
        ]);
        expect(again.value?.rows ?? 0).toBe(0);
      } else if (action.seal) {
        await source.seal({ streams: action.seal, maxRows: action.maxRows });
        for (const name of action.seal) models[name].seal(action.maxRows);
      } else if (action.evict) {
        const before = models.a.next - action.back;
        await source.evict({
          before: BigInt(before),
          unsealed: action.unsealed,
          streams: (name) => action.evict.includes(name),
        });
        for (const name of action.evict) models[name].evict(before, action.unsealed);
      } else {
        await writer.close();
        writer = await reopening(file);
        source = await writer.resumeSource(1, { newerThan: 'stream' });
      }

      const reader = await openReader(file);
      for (const [name, model] of Object.entries(models)) {
        expect((await reader.listSegments(1, name)).map(({ rows }) => rows)).toEqual(
          model.segments.map(({ length }) => length),
        );
        expect(await numbersIn(reader, 1, name)).toEqual(model.rows);
      }
      await reader.close();
    }
    watcher.stdin.end();
    const { looks, broken } = JSON.parse(await text(watcher.stdout));
    expect(broken).toEqual([]);
    expect(looks).toBeGreaterThan(0);
  },
);
