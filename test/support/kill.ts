import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { openReader } from '../../dist/index.js';
import { readParquet } from './parquet.ts';

/** Starts a scenario of writer-process.ts, and returns once it has said something. */
export async function startWriter(file, scenario, seed = 1) {
  const script = join(import.meta.dirname, 'writer-process.ts');
  const child = spawn(process.execPath, [script, file, scenario, String(seed)], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const output = createInterface({ input: child.stdout });
  const said = [];
  output.on('line', (line) => said.push(line));
  const next = () => Promise.race([once(output, 'line'), closed.then(() => Promise.reject(new Error('It stopped')))]);
  await next();
  return { said, next, kill: () => (child.kill('SIGKILL'), closed) };
}

/** The value of `n` in each row of a JSON stream, sealed or not. */
export async function numbersIn(reader, sourceId, stream) {
  const numbers = [];
  for await (const { bytes } of reader.segments(sourceId, stream)) {
    for (const { n } of (await readParquet(bytes)).rows) numbers.push(Number(n));
  }
  return numbers;
}

/** Kills the endless writer: every third time as it starts up, and otherwise as it writes. Returns what it confirmed. */
export async function killAtRandom(file, seed, fraction) {
  const writer = await startWriter(file, 'endless', seed);
  const isEarly = seed % 3 === 0;
  if (!isEarly) await writer.next();
  await pause(fraction * (isEarly ? 700 : 300));
  await writer.kill();
  return Number(writer.said.findLast((line) => /^\d+$/.test(line)) ?? 0);
}

/** What is wrong with an archive of the endless writer, which confirmed rows up to `confirmed`. */
export async function problemsAfterKill(file, confirmed) {
  const reader = await openReader(file);
  try {
    const { findings, sources } = await reader.verify();
    const [a, b] = sources === 0 ? [[], []] : [await numbersIn(reader, 1, 'a'), await numbersIn(reader, 1, 'b')];
    return [
      ...findings.map(({ detail }) => detail),
      ...(a.length < confirmed ? [`${confirmed - a.length} confirmed rows are lost`] : []),
      ...(a.length === b.length ? [] : ['an append was stored in part']),
      ...([a, b].every((numbers) => numbers.every((n, index) => n === index + 1)) ? [] : ['a hole or a duplicate']),
    ];
  } finally {
    await reader.close();
  }
}
