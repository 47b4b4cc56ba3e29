import { CambiumError } from '../common/errors.ts';
import { matcher, noMatch } from '../common/patterns.ts';
import { ALL_TIME, type Range, type Span } from '../common/span.ts';
import { isoTime } from '../common/time-format.ts';
import { parseRangeEnd, parseTime } from '../common/time-parse.ts';
import type { Selection, Time } from '../contract/calls.ts';
import type { SourceInfo, StreamInfo } from '../contract/catalog.ts';
import { labelsOf, streamNamesOf } from '../contract/totals.ts';

/** As much of a source as a selection looks at. */
export interface Selectable extends Pick<SourceInfo, 'name' | 'uuid' | 'labels'> {
  streams: readonly Pick<StreamInfo, 'name' | 'supports'>[];
}

/** A source answers to its name, its uuid and each `key=value` of its labels. No selector means every source. */
export function selectSources<Source extends Selectable>(
  sources: readonly Source[],
  selectors: readonly string[] = [],
): Source[] {
  const unmatched = selectors.find((selector) => !sources.some((source) => answersTo(source, selector)));
  if (unmatched !== undefined) {
    const describe = (source: Source): string =>
      `${source.name} (${[...labelsOf(source), source.uuid ?? 'no uuid'].join(' ')})`;
    throw noMatch('source', unmatched, sources.map(describe));
  }
  return sourcesMatching(sources, selectors);
}

/** As `selectSources`, for one archive of several, in which a selector may match nothing. */
export const sourcesMatching = <Source extends Selectable>(
  sources: readonly Source[],
  selectors: readonly string[] = [],
): Source[] =>
  sources.filter((source) => selectors.length === 0 || selectors.some((selector) => answersTo(source, selector)));

/**
 * The selected names of each selected source, with the streams that support them. A pattern is a glob, or
 * `SOURCE::GLOB` for one source's streams. `otherNames` adds names that are not streams.
 */
export function selectStreams<Source extends Selectable>(
  all: readonly Source[],
  { sources, streams: patterns = [] }: Selection,
  otherNames: (source: Source) => string[] = () => [],
): Map<Source, Set<string>> {
  const names = new Map(
    selectSources(all, sources).map((source) => [source, [...streamNamesOf(source), ...otherNames(source)]]),
  );
  const existing = new Set([...names.values()].flat());
  const selected = new Map([...names].map(([source, own]) => [source, new Set(patterns.length === 0 ? own : [])]));

  for (const pattern of patterns) {
    const matches = [...names].flatMap(([source, own]) => {
      const glob = existing.has(pattern) ? pattern : withoutQualifier(pattern, source);
      return own.filter(matcher(glob, existing)).map((name) => ({ source, name }));
    });
    if (matches.length === 0) throw noMatch('stream', pattern, existing);
    for (const { source, name } of matches) selected.get(source)?.add(name);
  }

  for (const [source, chosen] of selected) {
    for (const { name, supports } of source.streams) if (supports !== null && chosen.has(supports)) chosen.add(name);
  }
  return selected;
}

/** For an archive that is growing, in which a pattern may match nothing yet. Undefined if the source is not selected. */
export function streamsMatching(
  source: Selectable,
  { sources = [], streams = [] }: Selection,
): Set<string> | undefined {
  if (sources.length > 0 && !sources.some((selector) => answersTo(source, selector))) return undefined;
  const names = streamNamesOf(source);
  const tests = streams.map((pattern) =>
    matcher(names.has(pattern) ? pattern : withoutQualifier(pattern, source), names),
  );
  return tests.length === 0 ? names : new Set(names.values().filter((name) => tests.some((matches) => matches(name))));
}

/** The selected streams that give rows. One that only labels another's does not, unless it is selected without that other. */
export function rowStreams<Stream extends Selectable['streams'][number]>(
  streams: readonly Stream[],
  selected: ReadonlySet<string>,
): Stream[] {
  return streams.filter(({ name, supports }) => selected.has(name) && (supports === null || !selected.has(supports)));
}

export function resolveTime(time: Time, rows: Span | undefined): bigint {
  return typeof time === 'bigint' ? time : parseTime(time, { rows });
}

export function resolveRange({ from, to }: { from?: Time; to?: Time }, rows: Span | undefined): Range {
  const range = {
    from: resolveTime(from ?? ALL_TIME.from, rows),
    to: typeof to === 'string' ? parseRangeEnd(to, { rows }) : (to ?? ALL_TIME.to),
  };
  if (range.from < range.to) return range;
  throw new CambiumError(
    'usage',
    `The range is empty: it starts at ${isoTime(range.from)} and ends at ${isoTime(range.to)}.`,
  );
}

function answersTo(source: Selectable, selector: string): boolean {
  return (
    source.name === selector ||
    source.uuid?.toLowerCase() === selector.toLowerCase() ||
    labelsOf(source).includes(selector)
  );
}

function withoutQualifier(pattern: string, source: Selectable): string {
  const separator = pattern.matchAll(/::/g).find(({ index }) => answersTo(source, pattern.slice(0, index)));
  return separator ? pattern.slice(separator.index + 2) : pattern;
}
