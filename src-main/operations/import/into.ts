// Adds imported rows to an existing archive. They become an archive of their own first, which is then joined in.

import { basename } from 'node:path';
import { buildArchive } from '../../archive/edit.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { formatDuration, toStep } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { formatSpan, formatTime } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import type { Clash } from '../../contract/imports.ts';
import { labelsOf, sourceKeyOf, streamNamesOf } from '../../contract/totals.ts';
import type { Importing, IncomingSource } from '../../importers/importing.ts';
import { ArchiveReader } from '../../queries/archive-reader.ts';
import { selectSources } from '../../queries/selection.ts';
import { NAME_KEY } from '../../queries/source-names.ts';
import { wholeSource } from '../content/excerpt.ts';
import { joinCopies } from '../content/join.ts';
import type { NewSource } from '../content/publish.ts';
import type { Job } from '../support/job.ts';
import { info, namePlaces } from '../support/reporting.ts';
import { sharedBuckets, usualBucket } from './clashes.ts';
import { type ImportFindings, type ImportRequest, storeSources } from './survey.ts';

interface Addition {
  clashes: Clash[];
  obstacle: CambiumError | undefined;
  /** By the id of a new source: the archive's source that gets its rows, if one does. */
  homes: Map<number, SourceInfo | undefined>;
  /** Only if there is no obstacle. */
  join(): NewSource[];
}

export function withStaged<Value>(
  sources: readonly IncomingSource[],
  importing: Importing,
  use: (staged: Snapshot) => Value | Promise<Value>,
): Promise<Value> {
  return buildArchive(importing.temporaryFile(), 'the imported rows', 4, async (editor) => {
    await storeSources(editor, sources);
    return use(editor);
  });
}

export function surveyAddition(
  request: ImportRequest,
  sources: readonly IncomingSource[],
  archive: Snapshot,
  staged: Snapshot,
  job: Job,
): Addition {
  const [held, arriving] = [new ArchiveReader(archive, job), new ArchiveReader(staged, job)];
  const pairs = arriving.sources.map((source) => ({ source, home: homeOf(source, held.sources, request) }));
  const homes = pairs.flatMap(({ home }) => home ?? []);
  if (new Set(homes).size < homes.length)
    throw new CambiumError('usage', 'Several recordings would go into one source. Import them one at a time.');

  const clashes = pairs.flatMap(({ source, home }, index) =>
    source.streams.flatMap(({ name: stream }) => {
      if (!home || !streamNamesOf(home).has(stream)) return [];
      job.step(`Comparing the rows of ${stream}`, 0);
      const sides = [
        { tables: held, table: held.of({ sourceId: home.id, stream }) },
        { tables: arriving, table: arriving.of({ sourceId: source.id, stream }) },
      ] as const;
      const bucket =
        request.bucket === undefined
          ? (sources[index]?.bucket ?? usualBucket(sides))
          : toStep(request.bucket, 'bucket');
      const shared = sharedBuckets(...sides, bucket);
      return shared ? { ...sourceKeyOf(home), stream, bucket, ...shared } : [];
    }),
  );
  return {
    clashes,
    obstacle:
      overlapObstacle(clashes, archive) ??
      pairs.map(({ source, home }) => home && boundObstacle(archive, home, source)).find(Boolean),
    homes: new Map(pairs.map(({ source, home }) => [source.id, home])),
    join: () =>
      pairs.map(({ source, home }) => {
        const [added, base] = [
          wholeSource(staged, source, job.encoders),
          home && wholeSource(archive, home, job.encoders),
        ];
        // A source keeps the name that it is known by.
        const further = [...added.record.metadata].filter(([key]) => key !== NAME_KEY);
        const record = base
          ? {
              ...base.record,
              metadata: new Map([...base.record.metadata, ...further, ...base.record.metadata]),
            }
          : added.record;
        return { ...joinCopies(base ? [base, added] : [added], job, (step) => job.step(step, 0)), record };
      }),
  };
}

/** The report, with its streams under the sources that get them. It says what is new, since a slip may repeat rows there. */
export function placed(found: ImportFindings, { homes, clashes }: Addition): ImportFindings {
  const isNew = ({ sourceId, stream }: ImportFindings['streams'][number]): boolean =>
    !homes.get(sourceId)?.streams.some(({ name }) => name === stream);
  const place = (stream: ImportFindings['streams'][number]): typeof stream => {
    const home = homes.get(stream.sourceId);
    return home ? { ...stream, ...sourceKeyOf(home) } : { ...stream, sourceId: 0, sourceName: 'a new source' };
  };
  const fresh = found.streams.filter(isNew).map(place);
  const note = info(
    'new-streams',
    `This starts ${counted(fresh.length, 'stream')}.`,
    `The archive has no rows yet in ${namePlaces(fresh)}, so none there can overlap.`,
  );
  return {
    ...found,
    streams: found.streams.map(place),
    clashes,
    notes: fresh.length > 0 ? [...found.notes, note] : found.notes,
  };
}

/** Undefined if the rows become a new source. */
function homeOf(
  arriving: SourceInfo,
  held: readonly SourceInfo[],
  { source: selector, labels: given }: ImportRequest,
): SourceInfo | undefined {
  // The name that a table takes from its file chooses no source.
  const wanted = arriving.encoder === JSON_ENCODER ? (given ?? []) : arriving.labels;
  const hasLabels = ({ labels }: SourceInfo): boolean =>
    [...wanted].every(([key, value]) => labels.get(key) === value) &&
    (arriving.encoder === JSON_ENCODER || labels.size === arriving.labels.size);
  // Occupants are numbered by their recorder, so two recordings' long tables cannot share a stream.
  const canTake = ({ encoder }: SourceInfo): boolean =>
    encoder === arriving.encoder && arriving.streams.every(({ supports }) => supports === null);

  const named = selector === undefined ? undefined : selectSources(held, [selector]);
  const unfit = named?.find((source) => !canTake(source));
  if (unfit)
    throw new CambiumError(
      'encoder-mismatch',
      `${unfit.name} holds another kind of rows than these. Unless a source is chosen${hint({ field: 'source' })}, they become a source of their own.`,
    );
  const fitting = named ?? held.filter((source) => canTake(source) && hasLabels(source));
  const withStream = fitting.filter((source) => arriving.streams.some(({ name }) => streamNamesOf(source).has(name)));
  const candidates = withStream.length > 0 ? withStream : fitting;
  if (candidates.length <= 1) return candidates[0];
  const names = listed(candidates.map((source) => labelsOf(source).join(' ') || source.name));
  throw new CambiumError(
    'usage',
    `Several sources could take the rows: ${names}. Choose one${hint({ field: 'source' })}, or start another with a new label${hint({ field: 'labels' })}.`,
  );
}

function overlapObstacle(clashes: readonly Clash[], { file }: Snapshot): CambiumError | undefined {
  if (clashes.length === 0) return undefined;
  const places = clashes.map(
    (clash) =>
      `${counted(clash.buckets, 'bucket')} of ${formatDuration(clash.bucket)} in ${clash.stream}, ${formatSpan(clash)} UTC`,
  );
  const advice = `If these are other rows, choose a shorter bucket${hint({ field: 'bucket' })}, another stream${hint({ field: 'stream' })} or a new label${hint({ field: 'labels' })}`;
  return new CambiumError(
    'conflict',
    `The new rows overlap those of ${basename(file)}: ${listed(places, 3)}. ${advice}.`,
  );
}

function boundObstacle(archive: Snapshot, home: SourceInfo, { streams }: SourceInfo): CambiumError | undefined {
  const bounds = archive.bounds(home.id, 'streams');
  const early = streams.find(({ name, first }) => first <= (bounds.get(name) ?? first - 1n));
  if (!early) return undefined;
  const cause = `${basename(archive.file)} records that ${early.name} was deleted up to ${formatTime(bounds.get(early.name) ?? 0n)} UTC`;
  return new CambiumError('conflict', `${cause}, and takes no rows from before then.`);
}
