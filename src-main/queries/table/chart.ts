// Lines for a chart: series measured, added up by group, and thinned so that every extreme survives.

import { earlier, later, type Range } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { Chart, Line } from '../../contract/tables.ts';
import { GAP_INTERVALS, usualInterval } from '../timeline.ts';
import { Meter, type Observations, quantileOf } from './measure.ts';
import { SeriesReader, timeIndex } from './series.ts';
import type { Tables } from './tables.ts';

type Point = [time: bigint, value: number];

export function chart(tables: Tables, request: Request<'chart'>, range: Range): Chart {
  const { lines, most = Infinity } = request;
  const chosen = lines.length > most ? byPeak(tables, request, range).slice(0, most) : lines;
  return { lines: linesOf(tables, { ...request, lines: chosen }, range), ...tables.lacking(range) };
}

/** A pass of its own, since thousands of whole lines would not fit in memory. */
function byPeak(tables: Tables, request: Request<'chart'>, range: Range): Request<'chart'>['lines'] {
  const peaks = linesOf(tables, { ...request, points: 1 }, range).map(({ values }) =>
    Math.max(-Number.MAX_VALUE, ...values.filter((value) => !Number.isNaN(value))),
  );
  return [...request.lines.entries()].sort(([a], [b]) => (peaks[b] ?? 0) - (peaks[a] ?? 0)).map(([, line]) => line);
}

function linesOf(tables: Tables, request: Request<'chart'>, range: Range): Line[] {
  const { lines, quantile = 0.99, points } = request;
  const table = tables.of(request);
  const shown = { from: later(range.from, table.stream.first), to: earlier(range.to, table.stream.last + 1n) };
  const width = later(1n, (shown.to - shown.from) / BigInt(points));
  const longestBreak = later(width, GAP_INTERVALS * usualInterval(table.runs));

  const ids = [...new Set(lines.flatMap(({ series }) => series))];
  const places = new Map(ids.map((id, place) => [id, place]));
  const groups = lines.map(({ name, series }) => ({
    thinner: new Thinner(name, shown.from, width, longestBreak),
    members: series.map((id) => places.get(id) ?? 0),
  }));
  const [reader, meters] = [new SeriesReader(table, ids), ids.map(() => new Meter())];
  const measured: (number | Observations | undefined)[] = [];
  // The first rate in the range needs the sample before it.
  const read = { ...range, from: table.runs.findLast(({ first }) => first < range.from)?.first ?? range.from };
  for (const [piece, outline] of table.pieces(read)) {
    if (timeIndex(table, outline.columns) < 0) continue;
    for (const { at, values, columns } of reader.ticks(piece, outline, read)) {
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
