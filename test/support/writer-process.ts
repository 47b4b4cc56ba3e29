// A program that uses the library's writer, for tests that kill it or watch it from outside.
// Arguments: the archive, a scenario, and its seed.

import { existsSync, writeSync } from 'node:fs';
import { createWriter, info, openWriter } from '../../dist/index.js';

const [file, scenario, seed] = process.argv.slice(2);
const say = (line) => writeSync(1, `${line}\n`);
const row = (stream, n) => ({ stream, ts: BigInt(n), data: { n, padding: 'x'.repeat(n % 700) } });

let state = Number(seed);
const random = (below) => (state = (state * 48271) % 2147483647) % below;

const scenarios = {
  /** Rows 1 to 5, sealed at 3. */
  async five() {
    const source = await (await createWriter(file)).addSource({ clockAnchor: 0n });
    await source.append([1, 2, 3].map((n) => row('s', n)));
    await source.seal();
    await source.append([4, 5].map((n) => row('s', n)));
    say('ready');
    process.stdin.resume();
  },

  /** Rows 1, 2, 3… in two streams, without end. It says how far each append has made them durable. */
  async endless() {
    say('starting');
    const writer = await (existsSync(file) ? openWriter : createWriter)(file, { checkpointInterval: '20ms' });
    const [held] = (await info({ file })).sources;
    const source = await (held ? writer.resumeSource(held.id) : writer.addSource());
    for (let n = Number(source.floor ?? 0); ;) {
      const times = Array.from({ length: 1 + random(20) }, () => ++n);
      await source.append(times.flatMap((time) => [row('a', time), row('b', time)]));
      say(n);
      if (random(4) === 0) void source.seal({ streams: [['a'], ['b'], ['a', 'b']][random(3)], maxRows: 30 });
    }
  },
};
await scenarios[scenario]();
