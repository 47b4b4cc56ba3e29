// Works out what a request compares with what.

import { basename, dirname, extname, join } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME, earlier, later, type Range } from '../../common/span.ts';
import { formatRange } from '../../common/time-format.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { Side } from '../../contract/comparison.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { BLOCKS } from '../../metrics/comparison/measure.ts';
import type { SeriesStream } from '../../metrics/series-stream.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { resolveRange, selectSources } from '../selection.ts';

export type SidesRequest = Omit<Request<'compare'>, 'trends'>;
export type Pair<Each> = [Each, Each];

export interface OpenSide {
  archive: ArchiveReader;
  sources: SourceInfo[];
  streams: SeriesStream[];
  side: Side;
  /** About how many its range has. */
  samples: number;
}

/** The time before a range is at most this many times as long. */
const BEFORE = 4n;

export const eachOf = <Each, Made>([a, b]: Pair<Each>, make: (each: Each, place: 0 | 1) => Made): Pair<Made> => [
  make(a, 0),
  make(b, 1),
];

export function openSides(archives: Pair<ArchiveReader>, request: SidesRequest): Pair<OpenSide> {
  const { other, baseline, against, baselineSource, againstSource, from, to } = request;
  const hasRange = (baseline ?? against) !== undefined;
  // Two ranges of one file are of the same source, unless each has its own.
  const named: Pair<string | undefined> =
    other === undefined && hasRange
      ? [baselineSource ?? againstSource, againstSource ?? baselineSource]
      : [baselineSource, againstSource];
  const selected = eachOf(archives, ({ sources: all }, place) =>
    selectSources(all, named[place] === undefined ? request.sources : [named[place]]),
  );
  const isOneRun = other === undefined && named[0] === named[1] && (hasRange || (from ?? to) !== undefined);
  const sources = other === undefined && !isOneRun ? sourcesApart(selected, named) : selected;
  const ranges = rangesOf(sources, request, isOneRun);
  const names = namesOf(archives, sources, ranges);
  return eachOf(archives, (archive, place) => {
    const [own, range] = [sources[place], ranges[place]];
    const streams = own.flatMap((source) => archive.streamsOf(source));
    const intervals = streams
      .map((stream) => Number(stream.intervalIn(range)))
      .filter(Boolean)
      .sort((x, y) => x - y);
    const interval = intervals[(intervals.length - 1) >> 1] ?? 0;
    const samples = interval > 0 ? Math.round(Number(range.to - range.from) / interval) : 1;
    const side = {
      ...range,
      name: names[place],
      file: archive.snapshot.file,
      sources: own.map(({ name }) => name),
    };
    return {
      archive,
      sources: own,
      streams,
      samples,
      side: { ...side, interval: BigInt(interval), isTooShort: samples < BLOCKS },
    };
  });
}

/** Of one file: its only two, or one that is named and the rest. */
function sourcesApart([a, b]: Pair<SourceInfo[]>, [nameA, nameB]: Pair<string | undefined>): Pair<SourceInfo[]> {
  const without = (all: SourceInfo[], some: SourceInfo[]): SourceInfo[] => all.filter((each) => !some.includes(each));
  const apart: Pair<SourceInfo[]> =
    nameA === nameB
      ? [a.slice(0, 1), a.length === 2 ? a.slice(1) : []]
      : [nameA === undefined ? without(a, b) : a, nameB === undefined ? without(b, a) : b];
  if (apart.every((own) => own.length > 0)) return apart;
  const ways = `Name another file, two of its sources${hint({ field: 'againstSource' })} or a range${hint({ field: 'against' })}`;
  throw new CambiumError('usage', `There is nothing to compare it with. ${ways}.`);
}

/** In one run, a range that is given alone is set against the time before it, and a baseline against the time after. */
function rangesOf(sources: Pair<SourceInfo[]>, request: SidesRequest, isOneRun: boolean): Pair<Range> {
  const { baseline, against, from, to } = request;
  function rangeOf(place: 0 | 1, asked: typeof against = { from, to }): Range {
    const span = spanOfSources(sources[place]);
    const range = resolveRange(asked, span);
    const own = span && { from: later(range.from, span.first), to: earlier(range.to, span.last + 1n) };
    if (own && own.from < own.to) return own;
    const held = span ? `Its rows are from ${formatRange({ from: span.first, to: span.last })} UTC` : 'It has no rows';
    const side = place === 0 ? 'The baseline' : 'What is compared';
    throw new CambiumError('no-match', `${side} has no rows in its range. ${held}.`);
  }

  if (isOneRun && !baseline) {
    const b = rangeOf(1, against);
    return [rangeOf(0, timeBefore(b, sources[0])), b];
  }
  const a = rangeOf(0, baseline);
  return [a, rangeOf(1, against ?? (isOneRun ? { from: a.to, to: ALL_TIME.to } : undefined))];
}

/** An event often marks a change of load, so it starts at the latest that leaves it about as long as the range. */
function timeBefore({ from, to }: Range, sources: readonly SourceInfo[]): Range {
  const length = to - from;
  const marks = sources.flatMap(({ events }) =>
    events.flatMap(({ time, duration }) => [time, time + (duration ?? 0n)]),
  );
  // A range that is dragged by hand is a little longer than was meant.
  const latest = from - (3n * length) / 4n;
  return { from: marks.filter((time) => time <= latest).reduce(later, from - BEFORE * length), to: from };
}

/** The shortest that tell them apart. */
function namesOf(archives: Pair<ArchiveReader>, sources: Pair<SourceInfo[]>, [a, b]: Pair<Range>): Pair<string> {
  const files = eachOf(archives, ({ snapshot }) => snapshot.file);
  const ofFiles = [
    eachOf(files, (file) => basename(file, extname(file))),
    eachOf(files, (file) => basename(file)),
    eachOf(files, (file) => join(basename(dirname(file)), basename(file))),
  ];
  const ofSources = eachOf(sources, (own) => (own.length === 1 ? own.map(({ name }) => name).join() : 'the others'));
  const ofTimes: Pair<string> =
    a.to <= b.from ? ['before', 'after'] : b.to <= a.from ? ['after', 'before'] : ['A', 'B'];
  return [...ofFiles, ofSources].find(([first, second]) => first !== second) ?? ofTimes;
}
