// Reads the series of any number of selectors in one pass, and of each segment only their columns.

import type { Batch } from '@uwdata/flechette';
import { getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { earlier, type Range, type Span, touches } from '../common/span.ts';
import { formatCount } from '../common/words.ts';
import { LIMITS } from '../contract/limits.ts';
import { occupantIndex } from '../stream/occupants.ts';
import { type Column, timeIndex } from '../stream/outline.ts';
import { type Clock, joined } from './clock.ts';
import type { Pace } from './pace.ts';
import { type Rows, SampleCollector, type Samples } from './samples.ts';
import type { Selection } from './selection.ts';
import { metricKindOf, type SeriesStream } from './series-stream.ts';

/** A rate, and a join after it, look back for samples by up to this many intervals. */
const INTERVALS_AROUND = 8n;

/** Where a series is stored. */
interface Stored {
  seriesId: Column['seriesId'];
  occupant: bigint | undefined;
}

/** Two samples of a series with none between them, which lie further apart than a range's margin. */
export interface Pause extends Span, Stored {
  stream: SeriesStream;
}

/** Fills each selection with its series, which may reach past the range, and to the far end of any of the pauses. */
export function load(
  streams: readonly SeriesStream[],
  selections: readonly Selection[],
  range: Range,
  clock: Clock,
  pauses: readonly Pause[] = [],
): void {
  const budget = { left: LIMITS.querySamples };
  for (const stream of streams) {
    const loader = new StreamLoader(stream, selections, range, clock, budget);
    Array.from(loader.read(pauses));
    for (const [samples, own] of loader.take()) for (const { series } of own.selections) series.push(samples);
  }
}

/** The same series a batch at a time, with the times of its rows, so that memory does not grow with the range. */
export function* scanSeries(
  stream: SeriesStream,
  selections: readonly Selection[],
  range: Range,
  clock: Clock,
): Generator<[rowTimes: Float64Array, series: Samples[]]> {
  const loader = new StreamLoader(stream, selections, range, clock, { left: Infinity });
  for (const times of loader.read()) yield [times, loader.take().map(([samples]) => samples)];
}

const isPause = (length: number, { usual }: Pace): boolean => length > Number(INTERVALS_AROUND) * usual;

/** Whether a series has a pause, or stops before `end` and so may be in one. */
export const mayPause = ({ times, pace }: Samples, end: number): boolean =>
  (times.at(-1) ?? end) < end || times.some((time, place) => isPause(time - (times[place - 1] ?? time), pace));

/** Those that run from one batch into another. A batch is read whole, so no other pause can lose an end. */
export function* pausesIn(
  stream: SeriesStream,
  selections: readonly Selection[],
  range: Range,
  clock: Clock,
): Generator<Pause> {
  const loader = new StreamLoader(stream, selections, range, clock, { left: Infinity });
  const [latest, batches] = [new Map<Collected, bigint>(), loader.read()];
  while (!batches.next().done)
    for (const [{ times, pace }, own] of loader.take()) {
      const [first, last] = [latest.get(own), clock.timeOf(times[0] ?? 0)];
      if (first !== undefined && isPause(Number(last - first), pace))
        yield { stream, seriesId: own.seriesId, occupant: own.occupant, first, last };
      latest.set(own, clock.timeOf(times.at(-1) ?? 0));
    }
}

interface Collected extends Stored {
  collector: SampleCollector;
  selections: Selection[];
}

class StreamLoader {
  readonly #stream: SeriesStream;
  readonly #clock: Clock;
  readonly #budget: { left: number };
  readonly #selections: readonly Selection[];
  /** By a series' id. Null for one that nobody wants. */
  readonly #collected = new Map<string, Collected | null>();
  readonly #byMetric = new Map<string, Selection[]>();
  readonly #wanted = new Map<readonly Column[], number[]>();

  /** The range, and the samples around it that its points need. */
  readonly #reach: Range;
  readonly #pace: Pace;

  constructor(
    stream: SeriesStream,
    selections: readonly Selection[],
    { from, to }: Range,
    clock: Clock,
    budget: { left: number },
  ) {
    [this.#stream, this.#selections, this.#clock, this.#budget] = [stream, selections, clock, budget];
    const start = selections.reduce((first, { reach }) => earlier(first, from - reach), from);
    const margin = INTERVALS_AROUND * stream.intervalIn({ from: start, to });
    // Rows that keep no rhythm may have the sample before anywhere.
    const before = stream.knowsMetrics ? undefined : stream.reader.runs.findLast(({ first }) => first < from)?.last;
    this.#reach = { from: earlier(start - margin, before ?? start), to: to + margin };
    this.#pace = stream.paceOn(clock, this.#reach);
  }

  /** Yields the times of each batch that it has collected from. */
  *read(pauses: readonly Pause[] = []): Generator<Float64Array> {
    const reach = this.#reach;
    const own = pauses.filter((pause) => pause.stream === this.#stream && touches(reach, pause));
    const at = (time: bigint): Range => ({ from: time, to: time + 1n });
    for (const pause of own) if (pause.first < reach.from) yield* this.#read(at(pause.first), pause);
    yield* this.#read(reach);
    for (const pause of own) if (pause.last >= reach.to) yield* this.#read(at(pause.last), pause);
  }

  /** Each series' samples since this was last asked. */
  take(): [Samples, Collected][] {
    const [numbers, shared] = [new Map<Float64Array, number>(), new Map<string, Float64Array>()];
    return [...this.#collected.values()].flatMap((collected) => {
      const parts = collected?.collector.times ?? [];
      if (!collected || parts.length === 0) return [];
      const key = parts.map((part) => getOrAdd(numbers, part, () => numbers.size)).join();
      return [[collected.collector.take(getOrAdd(shared, key, () => joined(parts, Float64Array))), collected]];
    });
  }

  *#read(range: Range, only?: Stored): Generator<Float64Array> {
    const { reader } = this.#stream;
    for (const [piece, { columns }] of reader.pieces(range)) {
      const [time, occupant] = [timeIndex(reader, columns), occupantIndex(reader, columns)];
      const all = getOrAdd(this.#wanted, columns, () => this.#wantedOf(columns, occupant >= 0));
      const wanted = only ? all.filter((place) => columns[place]?.seriesId === only.seriesId) : all;
      if (time < 0 || wanted.length === 0) continue;
      for (const table of reader.tables(piece, [...wanted, time, ...(occupant < 0 ? [] : [occupant])])) {
        const batches = table.children.map(({ data }) => data[0]);
        const times = this.#clock.offsetsOf(batches[wanted.length]?.values as BigInt64Array, table.numRows);
        for (const [own, rows] of byOccupant(times, batches[wanted.length + 1]))
          if (!only || own === only.occupant)
            wanted.forEach((place, index) => this.#add(columns[place], own, batches[index], rows));
        yield times;
      }
    }
  }

  #wantedOf(columns: readonly Column[], isLong: boolean): number[] {
    return columns.flatMap((column, place) => {
      const isNamed = (metricKindOf(column) !== undefined || column.isJson === true) && this.#naming(column).length > 0;
      return isNamed && this.#stream.isChosen(column) && (isLong || this.#collectorOf(column, undefined)) ? place : [];
    });
  }

  #naming({ metric }: Column): Selection[] {
    return getOrAdd(this.#byMetric, metric, () => this.#selections.filter((each) => each.names(metric)));
  }

  #add(column: Column | undefined, occupant: bigint | undefined, batch: Batch<unknown> | undefined, rows: Rows): void {
    if (!column || !batch) return;
    this.#budget.left -= this.#collectorOf(column, occupant)?.add(column, batch, rows) ?? 0;
    if (this.#budget.left >= 0) return;
    const advice = `Choose a shorter range${hint({ field: 'from' })}, or fewer series`;
    throw new CambiumError('limit', `That takes over ${formatCount(LIMITS.querySamples)} samples. ${advice}.`);
  }

  #collectorOf(column: Column, occupant: bigint | undefined): SampleCollector | undefined {
    const { metric, unit, seriesId, upperBound } = column;
    // Histograms with other buckets cannot be subtracted from each other.
    const id = `${seriesId} ${occupant} ${unit} ${upperBound?.(2 ** 9)} ${upperBound?.(2 ** 4)}`;
    return getOrAdd(this.#collected, id, () => {
      const { knowsMetrics: isTyped } = this.#stream;
      const labels = this.#stream.labelsOf(column, occupant);
      const selections = this.#naming(column).filter((each) => each.takes(labels));
      if (selections.length === 0) return null;
      const collector = new SampleCollector({
        metric,
        labels,
        unit,
        pace: this.#pace,
        isTyped,
        kind: metricKindOf(column) ?? 'gauge',
      });
      for (const { reading } of selections) collector.wanted.add(reading);
      return { collector, selections, seriesId, occupant };
    })?.collector;
  }
}

function byOccupant(times: Float64Array, occupants: Batch<unknown> | undefined): [bigint | undefined, Rows][] {
  const all = Int32Array.from(times, (_, row) => row);
  if (!occupants) return [[undefined, { places: all, times }]];
  return Array.from(
    Map.groupBy(all, (row) => occupants.at(row) as bigint),
    ([own, rows]) => [own, { places: Int32Array.from(rows), times: Float64Array.from(rows, (row) => times[row] ?? 0) }],
  );
}
