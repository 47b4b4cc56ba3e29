// Lines for a chart: series measured, added up by group, and thinned so that every extreme survives.

import { earlier, later, type Range } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { Chart, Line } from '../contract/tables.ts';
import { timeIndex } from '../stream/outline.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { Meter, type Observations, quantileOf } from './measure.ts';
import { SeriesReader } from './series.ts';
import { GAP_INTERVALS, usualInterval } from './timeline.ts';

type Point = [time: bigint, value: number];

export function chart(archive: ArchiveReader, request: Request<'chart'>, range: Range): Chart {
  const { lines, most = Infinity } = request;
  const chosen = lines.length > most ? byPeak(archive, request, range).slice(0, most) : lines;
  return { lines: linesOf(archive, { ...request, lines: chosen }, range), ...archive.lacking(range) };
}

/** A pass of its own, since thousands of whole lines would not fit in memory. */
function byPeak(archive: ArchiveReader, request: Request<'chart'>, range: Range): Request<'chart'>['lines'] {
  const peaks = linesOf(archive, { ...request, points: 1 }, range).map(({ values }) =>
    Math.max(-Number.MAX_VALUE, ...values.filter((value) => !Number.isNaN(value))),
  );
  return [...request.lines.entries()].sort(([a], [b]) => (peaks[b] ?? 0) - (peaks[a] ?? 0)).map(([, line]) => line);
}

function linesOf(archive: ArchiveReader, request: Request<'chart'>, range: Range): Line[] {
  const { lines, quantile = 0.99, points } = request;
  const reader = archive.of(request);
  const shown = { from: later(range.from, reader.stream.first), to: earlier(range.to, reader.stream.last + 1n) };
  const width = later(1n, (shown.to - shown.from) / BigInt(points));
  const longestBreak = later(width, GAP_INTERVALS * usualInterval(reader.runs));

  const ids = [...new Set(lines.flatMap((line) => line.series))];
  const places = new Map(ids.map((id, place) => [id, place]));
  const groups = lines.map(({ name, series }) => ({
    thinner: new Thinner(name, shown.from, width, longestBreak),
    members: series.map((id) => places.get(id) ?? 0),
  }));
  const [series, meters] = [new SeriesReader(reader, ids), ids.map(() => new Meter())];
  const measured: (number | Observations | undefined)[] = [];
  // The first rate in the range needs the sample before it.
  const read = { ...range, from: reader.runs.findLast(({ first }) => first < range.from)?.first ?? range.from };
  for (const [piece, outline] of reader.pieces(read)) {
    if (timeIndex(reader, outline.columns) < 0) continue;
    for (const { at, values, columns } of series.ticks(piece, outline, read)) {
      for (let place = 0; place < meters.length; place++) {
        const value = values[place] ?? null;
        const column = columns[place];
        measured[place] = value === null || !column ? undefined : meters[place]?.read(at, value, column);
      }
      if (at < range.from) continue;
      for (const { thinner, members } of groups) {
        const value = totalOf(members, measured, quantile);
        if (value !== undefined) thinner.add(at, value);
      }
    }
  }
  return groups.map(({ thinner }) => thinner.finish());
}

/** Histograms add up bucket by bucket, before the percentile is taken. */
function totalOf(
  members: readonly number[],
  measured: readonly (number | Observations | undefined)[],
  quantile: number,
): number | undefined {
  let total: number | undefined;
  let merged: Observations | undefined;
  for (const place of members) {
    const one = measured[place];
    if (typeof one === 'number') total = (total ?? 0) + one;
    else if (one)
      merged = merged
        ? { ...merged, counts: merged.counts.map((count, bucket) => count + (one.counts[bucket] ?? 0)) }
        : one;
  }
  const percentile = merged && quantileOf(merged, quantile);
  return percentile === undefined ? total : Number(percentile);
}

/** Of each slot of time it keeps the least and the greatest point. */
class Thinner {
  readonly #name: string;
  readonly #start: bigint;
  readonly #width: bigint;
  readonly #longestBreak: bigint;
  readonly #kept: Point[] = [];
  #slot: { end: bigint; least: Point; greatest: Point } | undefined;
  #latest: bigint | undefined;

  constructor(name: string, start: bigint, width: bigint, longestBreak: bigint) {
    this.#name = name;
    this.#start = start;
    this.#width = width;
    this.#longestBreak = longestBreak;
  }

  add(time: bigint, value: number): void {
    const slot = this.#slot;
    if (!slot || time >= slot.end) {
      this.#close();
      if (this.#latest !== undefined && time - this.#latest > this.#longestBreak)
        this.#kept.push([this.#latest + 1n, NaN]);
      const point: Point = [time, value];
      this.#slot = { end: time + this.#width - ((time - this.#start) % this.#width), least: point, greatest: point };
    } else if (value < slot.least[1]) slot.least = [time, value];
    else if (value > slot.greatest[1]) slot.greatest = [time, value];
    this.#latest = time;
  }

  finish(): Line {
    this.#close();
    const kept = this.#kept;
    return {
      name: this.#name,
      times: BigInt64Array.from(kept, ([time]) => time),
      values: Float64Array.from(kept, ([, value]) => value),
    };
  }

  #close(): void {
    if (!this.#slot) return;
    const { least, greatest } = this.#slot;
    this.#kept.push(...new Set(least[0] < greatest[0] ? [least, greatest] : [greatest, least]));
  }
}
