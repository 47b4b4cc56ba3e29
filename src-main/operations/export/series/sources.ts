// An export's selection as series, for the kinds of file that hold those rather than a stream's rows.

import { basename } from 'node:path';
import type { Batch } from '@uwdata/flechette';
import { includes } from '../../../common/span.ts';
import { claimName } from '../../../common/words.ts';
import type { Request } from '../../../contract/calls.ts';
import type { SourceInfo } from '../../../contract/catalog.ts';
import type { ExportedFile, ExportFacts } from '../../../contract/exports.ts';
import type { Note } from '../../../contract/reports.ts';
import { SeriesStream } from '../../../metrics/series-stream.ts';
import { ColumnChoice } from '../../../stream/column-choice.ts';
import { occupantIndex } from '../../../stream/occupants.ts';
import { type Column, type Outline, timeIndex } from '../../../stream/outline.ts';
import type { Piece } from '../../../stream/piece.ts';
import type { StreamReader } from '../../../stream/reader.ts';
import type { Scan } from '../../../stream/scan.ts';
import { type Job, meter } from '../../support/job.ts';
import { totalBytes } from '../../support/reporting.ts';
import type { ExportSurvey } from '../survey.ts';

export interface SeriesFiles extends Pick<ExportFacts, 'files' | 'bytes' | 'droppedValues'> {
  /** Such as `One file per source`. */
  layout: string;
  notes: Note[];
}

export interface SeriesExport {
  plan: () => SeriesFiles;
  write: (folder: string) => SeriesFiles;
}

export interface ChosenStream {
  scan: Scan;
  series: SeriesStream;
  /** The stream that labels a long table's occupants. */
  support: StreamReader | undefined;
}

export interface ChosenSource {
  source: SourceInfo;
  /** Distinct within the export: it is `FILE::SOURCE` where the source's own is not. */
  name: string;
  streams: ChosenStream[];
}

/** Some rows of the selected columns. */
export interface StoredBatch {
  columns: readonly Column[];
  values: readonly Batch<unknown>[];
  /** Those in the range. */
  rows: { place: number; time: bigint; occupant: bigint | undefined }[];
}

/** Those that have selected rows. Rows with no time are in no series, and so become losses. */
export function sourcesOf({ surveys, files }: ExportSurvey, request: Request<'export'>): ChosenSource[] {
  const columns = ColumnChoice.of(request.columns);
  const scans = files.map(({ survey }) => survey).filter(({ stream }) => stream.supports === null);
  for (const scan of scans) {
    const detail = 'no encoder says which column is time, which a series needs';
    for (const [piece, outline] of outlinesOf(scan))
      if (timeIndex(scan, outline.columns) < 0)
        scan.reader.lose(scan.reader.keyOf(piece), piece, { reason: 'no-encoder', detail });
  }
  const bySource = Map.groupBy(
    scans.filter(({ pieces }) => pieces.length > 0),
    ({ source }) => source,
  );
  const [namesakes, taken] = [Map.groupBy(bySource.keys(), ({ name }) => name), new Set<string>()];
  const nameOf = ({ name }: SourceInfo, [scan]: Scan[]): string =>
    namesakes.get(name)?.length === 1 ? name : `${basename(scan?.place.file ?? '')}::${name}`;
  return Array.from(bySource, ([source, own]) => ({
    source,
    name: claimName(nameOf(source, own), taken),
    streams: own.map((scan) => {
      const support = surveys.find((each) => each.source === source && each.stream.supports === scan.stream.name);
      return { scan, series: new SeriesStream(scan.reader, () => support?.reader, columns), support: support?.reader };
    }),
  }));
}

/** Its counts are not known yet. */
export const fileOf = (path: string, source?: SourceInfo): ExportedFile => ({
  ...{ path, source: source?.uuid ?? null, sourceName: source?.name ?? null },
  ...{ stream: null, rows: 0, columns: 0 },
});

export const scansOf = (sources: readonly ChosenSource[]): Scan[] =>
  sources.flatMap(({ streams }) => streams.map(({ scan }) => scan));

/** Reports progress by the bytes of the pieces that have been read. */
export const pieceMeter = (job: Job, sources: readonly ChosenSource[]): ReturnType<typeof meter> =>
  meter(job, totalBytes(scansOf(sources).flatMap(({ pieces }) => pieces)));

/** Each piece, with the places of its selected columns. */
export function* outlinesOf({ pieces, reader, schema }: Scan): Generator<[Piece, Outline, number[]]> {
  for (const piece of pieces) {
    const outline = reader.outline(piece);
    if (outline) yield [piece, outline, schema.placesIn(outline.fields).flatMap((place) => place ?? [])];
  }
}

/** In time order. Unlike the scan's own tables, these have each piece's columns as they are stored. */
export function* storedBatches(scan: Scan, onPiece: (piece: Piece) => void): Generator<StoredBatch> {
  const { reader, range } = scan;
  for (const [piece, outline, places] of outlinesOf(scan)) {
    const columns = places.flatMap((place) => outline.columns[place] ?? []);
    for (const table of reader.tables(piece, places)) {
      const values = table.children.flatMap(({ data }) => data.slice(0, 1));
      const times = values[timeIndex(reader, columns)]?.values as BigInt64Array | undefined;
      const occupants = values[occupantIndex(reader, columns)];
      const rows = Array.from(times?.subarray(0, table.numRows) ?? [], (time, place) => {
        return { place, time, occupant: occupants?.at(place) as bigint | undefined };
      });
      yield { columns, values, rows: rows.filter(({ time }) => includes(range, time)) };
    }
    onPiece(piece);
  }
}

/** Two bounds tell a histogram's layouts of buckets apart, and each of those is a series of its own. */
export const seriesIdOf = ({ seriesId, upperBound }: Column): string =>
  `${seriesId} ${upperBound?.(2 ** 9)} ${upperBound?.(2 ** 4)}`;

/** A histogram's stored value. A bucket that is null is empty. */
export const bucketsOf = (value: unknown): BigUint64Array =>
  value instanceof BigUint64Array ? value : BigUint64Array.from(value as (bigint | null)[], (count) => count ?? 0n);
