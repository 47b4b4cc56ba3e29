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

export const eachOf = <Each, Made>([a, b]: Pair<Each>, make: (each: Each, place: number) => Made): Pair<Made> => [
  make(a, 0),
  make(b, 1),
];

export function openSides(archives: Pair<ArchiveReader>, request: SidesRequest): Pair<OpenSide> {
  const { other, baseline, baselineSource, againstSource, from, to } = request;
  let sources = eachOf(archives, ({ sources: all }, place) => {
    const own = [baselineSource, againstSource][place];
    return selectSources(all, own === undefined ? request.sources : [own]);
  });
  const isOneRun =
    other === undefined &&
    (baselineSource === againstSource || baseline !== undefined || request.against !== undefined);
  const against = request.against ?? (isOneRun && !baseline && (from ?? to) !== undefined ? { from, to } : undefined);
  const [first, second, third] = sources[0];
  if (isOneRun && !baseline && !against) {
    if (!first || !second || third) throw nothingToCompare();
    sources = [[first], [second]];
  } else if (
    other === undefined &&
    !baseline &&
    !against &&
    (baselineSource === undefined || againstSource === undefined)
  ) {
    // The one that is not named is compared with the rest.
    const named = sources[baselineSource === undefined ? 1 : 0];
    sources = eachOf(sources, (own) => (own === named ? own : own.filter((source) => !named.includes(source))));
  }

  const rangeOf = (place: number, asked: typeof against): Range =>
    clip(resolveRange(asked ?? { from, to }, spanOfSources(sources[place] ?? [])), place);
  const clip = (range: Range, place: number): Range => {
    const span = spanOfSources(sources[place] ?? []);
    const own = span && { from: later(range.from, span.first), to: earlier(range.to, span.last + 1n) };
    if (own && own.from < own.to) return own;
    const held = span ? `Its rows are from ${formatRange({ from: span.first, to: span.last })} UTC` : 'It has no rows';
    throw new CambiumError(
      'no-match',
      `${place === 0 ? 'The baseline' : 'What is compared'} has no rows in its range. ${held}.`,
    );
  };
  const b = rangeOf(
    1,
    against ?? (isOneRun && baseline ? { from: rangeOf(0, baseline).to, to: ALL_TIME.to } : undefined),
  );
  const a =
    isOneRun && against && !baseline
      ? clip({ from: b.from - BEFORE * (b.to - b.from), to: b.from }, 0)
      : rangeOf(0, baseline);

  const names = namesOf(archives, sources, a.to <= b.from);
  return eachOf(archives, (archive, place) => {
    const [own = [], range] = [sources[place], place === 0 ? a : b];
    const streams = own.flatMap((source) => archive.streamsOf(source));
    const intervals = streams
      .map((stream) => Number(stream.intervalIn(range)))
      .filter(Boolean)
      .sort((x, y) => x - y);
    const interval = intervals[(intervals.length - 1) >> 1] ?? 0;
    const samples = interval > 0 ? Math.round(Number(range.to - range.from) / interval) : 1;
    const side = {
      ...range,
      name: names[place] ?? '',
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

function nothingToCompare(): CambiumError {
  const ways = `Name another file, two of its sources${hint({ field: 'againstSource' })} or a range${hint({ field: 'against' })}`;
  return new CambiumError('usage', `There is nothing to compare it with. ${ways}.`);
}

/** The shortest that tell them apart. */
function namesOf(archives: Pair<ArchiveReader>, sources: Pair<SourceInfo[]>, isBefore: boolean): Pair<string> {
  const files = eachOf(archives, ({ snapshot }) => snapshot.file);
  const ofFiles = [
    eachOf(files, (file) => basename(file, extname(file))),
    eachOf(files, (file) => basename(file)),
    eachOf(files, (file) => join(basename(dirname(file)), basename(file))),
  ];
  const ofSources = eachOf(sources, (own) => (own.length === 1 ? own.map(({ name }) => name).join() : 'the others'));
  return [...ofFiles, ofSources].find(([a, b]) => a !== b) ?? (isBefore ? ['before', 'after'] : ['A', 'B']);
}
