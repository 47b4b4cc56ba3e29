// Applies an export's selection to its archives, and surveys each stream that it picks.

import { damaged } from '../../archive/failures.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { CambiumError } from '../../common/errors.ts';
import { ALL_TIME, type Range, type Span } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import type { Request } from '../../contract/calls.ts';
import type { Hole, SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import type { ExportFacts } from '../../contract/exports.ts';
import { mayLieIn } from '../../contract/holes.ts';
import { bytesIn, spanOfSources } from '../../contract/totals.ts';
import { describeAll } from '../../queries/catalog.ts';
import { resolveRange, rowStreams, selectStreams } from '../../queries/selection.ts';
import { ColumnChoice } from '../../stream/column-choice.ts';
import { StreamReader } from '../../stream/reader.ts';
import { Scan, type ScanRequest } from '../../stream/scan.ts';
import { TORN, unplacedHoles } from '../../stream/structure.ts';
import { type Job, meter } from '../support/job.ts';
import { CallerEntries } from './caller-entries.ts';
import { FileNames } from './file-names.ts';
import { readableShape, type Shape, storedShape } from './shape.ts';

export interface StreamFile {
  survey: Scan;
  shape: Shape;
  /** For when the scan has corrected its schema. */
  shapeNow: () => Shape;
  path: string;
  rows: number;
  bytes: number;
}

export interface ExportSurvey {
  range: Range;
  /** Each selected source's archive. */
  owners: Map<SourceInfo, Snapshot>;
  /** Every selected stream, including those that give no file. */
  surveys: Scan[];
  holes: ExportFacts['holes'];
  /** The archives in which a recovery may find what the holes hide. */
  damagedFiles: string[];
  files: StreamFile[];
  callerStores: CallerEntries[];
  names: FileNames;
}

interface Chosen {
  snapshot: Snapshot;
  source: SourceInfo;
  streams: StreamInfo[];
}

const hasFile = ({ rows, schema }: Scan): boolean => rows > 0 && schema.columns.length > 0;

interface Surveying extends Pick<ScanRequest, 'guessesSchema'> {
  /** With this, only new rows are wanted. */
  heldIn?: (snapshot: Snapshot, source: SourceInfo, stream: string) => ScanRequest['heldWithin'];
}

export function surveyExport(
  inputs: readonly Snapshot[],
  request: Request<'export'>,
  job: Job,
  { heldIn, guessesSchema }: Surveying = {},
): ExportSurvey {
  const { format = 'parquet', readable } = request;
  const snapshots = inputs.map((input) => new TolerantSnapshot(input));
  const owners = describeAll(snapshots, job.encoders);
  const held = spanOfSources([...owners.keys()]);
  const range = resolveRange(request, held);
  const selected = selectStreams([...owners.keys()], request);
  const wanted = ColumnChoice.of(request.columns);

  const chosen = [...owners].map(([source, snapshot]) => {
    return { snapshot, source, streams: source.streams.filter(({ name }) => selected.get(source)?.has(name)) };
  });
  const advance = meter(job, bytesIn(chosen.flatMap(({ streams }) => streams)));
  const pairs = chosen.flatMap(({ snapshot, source, streams }) => {
    const scanOf = (stream: StreamInfo, asked: ScanRequest): Scan => {
      const context = { ...job, step: (step: string) => advance(step, 0) };
      const scan = new Scan(new StreamReader(snapshot, source, stream, context), asked);
      advance(`Reading ${stream.name}`, bytesIn([stream]));
      return scan;
    };
    const names = new Set(streams.map(({ name }) => name));
    return rowStreams(streams, names).map((stream) => {
      const survey = scanOf(stream, {
        range,
        columns: wanted,
        heldWithin: heldIn?.(snapshot, source, stream.name),
        guessesSchema,
      });
      // Rows need their supporting stream whole, and it is of no use without them.
      const support = hasFile(survey) ? streams.find(({ supports }) => supports === stream.name) : undefined;
      return { survey, support: support && scanOf(support, { range: ALL_TIME }) };
    });
  });
  const surveys = pairs.flatMap(({ survey, support }) => (support ? [survey, support] : survey));
  const holes = snapshots.flatMap((snapshot) => holesIn(snapshot, chosen, range));
  // No recovery can find what a conversion lacks, or a write that was never finished.
  const damagedFiles = snapshots.flatMap(({ file, lacking }) =>
    lacking.length === 0 && holes.some((hole) => hole.file === file && hole.detail !== TORN) ? file : [],
  );
  if (holes.length === 0 || damagedFiles.length > 0) requireRows(surveys, held, damagedFiles);
  // Streams that have nothing new are not looked into.
  if (surveys.every(({ heldRows }) => heldRows === 0)) wanted?.requireMatches();

  const names = new FileNames();
  const fileOf = (survey: Scan, shapeNow: () => Shape): StreamFile => {
    const { source, stream, rows, bytes } = survey;
    return {
      survey,
      shape: shapeNow(),
      shapeNow,
      path: `${names.pathFor(source, stream.name)}.${format}`,
      rows,
      bytes,
    };
  };
  const files = pairs
    .filter(({ survey }) => hasFile(survey))
    .flatMap(({ survey, support }) =>
      readable
        ? fileOf(survey, () => readableShape(survey, support))
        : [survey, ...(support && hasFile(support) ? [support] : [])].map((each) =>
            fileOf(each, () => storedShape(each)),
          ),
    );
  const taken = chosen.filter(({ source, streams }) =>
    request.streams?.length ? streams.length > 0 : selected.has(source),
  );
  return {
    range,
    owners: new Map(taken.map(({ source, snapshot }) => [source, snapshot])),
    surveys,
    holes,
    damagedFiles,
    files,
    callerStores: taken.map(
      ({ snapshot, source }) =>
        new CallerEntries(snapshot, source, range, request.streams?.length ? selected.get(source) : undefined),
    ),
    names,
  };
}

/** Those that may hide selected rows. */
function holesIn(snapshot: TolerantSnapshot, chosen: readonly Chosen[], range: Range): ExportFacts['holes'] {
  const { file } = snapshot;
  const isSelected = ({ sourceId, stream }: Hole): boolean => {
    const own = chosen.find((each) => each.snapshot === snapshot && each.source.id === sourceId);
    // A stream of which nothing can be read is not in the catalog, so nobody could select it.
    const isUnknown = own?.source.streams.every(({ name }) => name !== stream) ?? true;
    return isUnknown || (own?.streams.some(({ name }) => name === stream) ?? false);
  };
  const placed = snapshot.holes.filter((hole) => isSelected(hole) && mayLieIn(range, hole));
  return [...placed, ...unplacedHoles(snapshot)].map((hole) => ({ ...hole, file }));
}

function requireRows(surveys: readonly Scan[], held: Span | undefined, [damagedFile]: readonly string[]): void {
  if (surveys.some(({ rows, heldRows, leftOut }) => rows + heldRows + leftOut.length > 0)) return;
  if (damagedFile !== undefined) throw damaged(damagedFile, 'no selected row can be read');
  if (!held) throw new CambiumError('no-match', 'There are no rows to export.');
  throw new CambiumError('no-match', `No selected row lies in this range. The rows run from ${formatSpan(held)} UTC.`);
}
