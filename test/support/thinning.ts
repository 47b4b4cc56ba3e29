// What thinning promises, stated without its code, and recordings to try it on.

import { SECOND } from './files.ts';
import { counter, gauge, histogram, metricSegment, recordingOf } from './rezolus.ts';
import { decodedSegments } from './segments.ts';
import { execute } from './sql.ts';

const hasFallen = (before, now) =>
  Array.isArray(now) ? before.some((count, bucket) => (now[bucket] ?? 0n) < count) : now < before;

/** A sample is `[time, value]`, about a second from the next. A histogram's value is its counts. Returns what is wrong. */
export function brokenPromises(kind, before, after, every) {
  const [real, kept] = [before, after].map((samples) => new Set(samples.map(String)));
  const faults = after.filter((sample) => !real.has(String(sample))).map(([time]) => `invented at ${time}`);
  const require = (why, ...samples) => {
    for (const sample of samples) if (!kept.has(String(sample))) faults.push(`${why} at ${sample[0]}`);
  };
  if (before.length > 0) require('first', before[0]);
  before.slice(1).forEach((sample, place) => {
    const [earlier, previous] = [before[place - 1], before[place]];
    const wasSteady = earlier && previous[0] - earlier[0] < 2n * SECOND;
    if (wasSteady && sample[0] - previous[0] >= 8n * SECOND) require('gap', previous, sample);
    if (['counter', 'histogram'].includes(kind) && hasFallen(previous[1], sample[1]))
      require('reset', previous, sample);
  });
  for (const samples of Map.groupBy(before, ([time]) => time / every).values()) {
    require('last of its interval', samples.at(-1));
    if (kind !== 'gauge') continue;
    const sorted = samples.map(([, value]) => value).sort((a, b) => Number(a - b));
    for (const extreme of [sorted[0], sorted.at(-1)])
      if (!samples.some((sample) => sample[1] === extreme && kept.has(String(sample))))
        faults.push(`extreme ${extreme} before ${samples.at(-1)[0]}`);
  }
  return faults;
}

/** Of an archive made of `metricSegment`s: each column's samples, read by another Parquet reader. */
export async function samplesIn(file) {
  const rows = (await decodedSegments(file)).flatMap((segment) => segment.rows);
  const names = new Set(rows.flatMap(Object.keys).filter((name) => name.startsWith('1x')));
  return [...names].map((name) => rows.flatMap((row) => (row[name] == null ? [] : [[row.timestamp, row[name]]])));
}

export const KINDS = ['counter', 'gauge', 'histogram'];

/** A series of each of those kinds, with a sample each second, in segments that start at `starts` and last a minute. */
export async function steadyRecording(scratch, name, starts = [0, 60, 120, 180, 240]) {
  const segments = starts.map((start) => {
    const seconds = Array.from({ length: 60 }, (_, second) => BigInt(start + second));
    return metricSegment(start, [
      counter(
        'bytes',
        {},
        seconds.map((second) => 10n * second),
      ),
      gauge(
        'free',
        {},
        seconds.map((second) => (second === 100n ? 1000n : (second * 7n) % 11n)),
      ),
      histogram(
        'wait',
        {},
        seconds.map((second) => [0n, second, 0n, 0n, 0n, 0n, 2n * second, 0n]),
      ),
    ]);
  });
  const file = await recordingOf(scratch, segments, name);
  execute(file, 'UPDATE sources SET complete = 1');
  return file;
}
