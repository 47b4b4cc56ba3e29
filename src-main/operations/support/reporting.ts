// The pieces that plans and receipts share.

import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { briefFailure, type CambiumError, type Failure } from '../../common/errors.ts';
import { type Span, spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { Hole, SourceInfo } from '../../contract/catalog.ts';
import { describeHole } from '../../contract/holes.ts';
import { type Note, noteOf, type Omission, type Report } from '../../contract/reports.ts';
import { bytesIn, rowsIn } from '../../contract/totals.ts';
import { type DroppedValue, type Place, placeOf } from '../../stream/losses.ts';

/** What an operation works out alike for its plan and its receipt, which each put it in their own words. */
export type Findings = Omit<Report, 'headline' | 'summary'>;

export const info = noteOf.bind(undefined, 'info');
export const warning = noteOf.bind(undefined, 'warning');

export const asBlocked = (error: CambiumError | undefined): Failure | null => (error ? briefFailure(error) : null);

export const totalRows = (items: readonly { rows: number }[]): number => sum(items, ({ rows }) => rows);
export const totalBytes = (items: readonly { bytes: number }[]): number => sum(items, ({ bytes }) => bytes);

export const rowsHeldBy = (snapshot: Snapshot): number =>
  rowsIn(snapshot.sources().flatMap(({ id }) => snapshot.streams(id)));

/** For a job that touches no row. */
export const noRows = (): Findings => ({ notes: [], rows: 0, streams: [], leftOut: [] });

/** A stream's entry in a report. It has none without any of these runs of rows. */
export function streamEntry(
  place: Place,
  runs: readonly (Span & { rows: number; bytes: number })[],
): Report['streams'] {
  const span = spanOf(runs);
  return span ? [{ ...place, ...span, rows: totalRows(runs), bytes: totalBytes(runs) }] : [];
}

/** Every stream, whole. */
export function wholeStreams(snapshot: Snapshot, sources: readonly SourceInfo[]): Report['streams'] {
  return sources.flatMap((source) =>
    source.streams.map((stream) => {
      const { name, first, last } = stream;
      return { ...placeOf(snapshot, source, name), first, last, rows: rowsIn([stream]), bytes: bytesIn([stream]) };
    }),
  );
}

/** `cpu_usage of web-01 and 3 more` */
export function namePlaces(places: readonly Place[]): string {
  const bySource = [...Map.groupBy(places, ({ sourceName }) => sourceName)];
  const names = bySource.map(
    ([source, own]) => `${listed([...new Set(own.map(({ stream }) => stream))], 3)} of ${source}`,
  );
  return names.length > 3
    ? `${names.slice(0, 3).join('; ')}; and ${counted(names.length - 3, 'more source')}`
    : names.join('; ');
}

export const nameStreams = (streams: readonly { place: Place }[]): string =>
  namePlaces(streams.map(({ place }) => place));

const OMISSION_TITLES: Record<Omission['reason'], (rows: string) => string> = {
  'no-encoder': (rows) => `Only the recorder can read ${rows}.`,
  'unreadable-rows': (rows) => `${rows} cannot be read.`,
  'hidden-rows': (rows) => `Damage hides ${rows}.`,
  'damaged-segment': (rows) => `Damage affects ${rows}.`,
  'damaged-pages': (rows) => `Damaged pages held ${rows}.`,
  'over-limit': (rows) => `A limit keeps ${rows} from being read.`,
};

/** A warning for each kind of omission, which says how many rows, where, when, why and what becomes of them. */
export function omissionNotes(omissions: readonly Omission[], fate: (reason: Omission['reason']) => string): Note[] {
  return [...Map.groupBy(omissions, ({ reason }) => reason)].flatMap(([reason, group]) => {
    const span = spanOf(group);
    if (!span) return [];
    const causes = listed([...new Set(group.map(({ detail }) => detail))], 2);
    const title = OMISSION_TITLES[reason](counted(totalRows(group), 'row'));
    return warning(reason, title, `In ${namePlaces(group)}, ${formatSpan(span)} UTC: ${causes}. ${fate(reason)}`);
  });
}

export function droppedValueNotes(dropped: readonly DroppedValue[], fate: string): Note[] {
  const span = spanOf(dropped);
  if (!span) return [];
  const columns = listed([...new Set(dropped.map(({ column }) => column))]);
  const where = `In ${namePlaces(dropped)}, ${formatSpan(span)} UTC, column ${columns}`;
  const detail = `${where}: the kind of value does not fit the column. The recorder's own reader ignores them. ${fate}`;
  return [warning('dropped-values', `Parquet has no place for ${counted(dropped.length, 'value')}.`, detail)];
}

const HOLES_NAMED = 4;

export function holeNotes(holes: readonly Hole[], sources: readonly SourceInfo[]): Note[] {
  if (holes.length === 0) return [];
  const wholeFirst = holes.toSorted((a, b) => Number(a.stream !== null) - Number(b.stream !== null));
  const named = wholeFirst.slice(0, HOLES_NAMED).map((hole) => describeHole(hole, sources));
  const more = holes.length > HOLES_NAMED ? [`and ${counted(holes.length - HOLES_NAMED, 'more such place')}`] : [];
  return [warning('holes', 'Some of what is missing cannot be counted.', `${[...named, ...more].join('; ')}.`)];
}
