import { readArchives } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { refuse } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { formatTime } from '../../common/time-format.ts';
import { counted, formatCount, formatSize, toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { COMPACT_TARGET } from '../../contract/compaction.ts';
import type { CompactFacts, CompactPlan, CompactReceipt } from '../../contract/facts.ts';
import type { Draft, Maintained, Note, Omission } from '../../contract/reports.ts';
import { bytesIn, streamsOf } from '../../contract/totals.ts';
import { refuseHiddenRows } from '../../stream/hidden-rows.ts';
import { describeAll } from '../../queries/catalog.ts';
import { omission, type Place, placeOf } from '../../stream/losses.ts';
import { selectStreams } from '../../queries/selection.ts';
import { lostIndexNotes, outcomeOf } from '../content/notes.ts';
import { type Piece, storedPieces } from '../../stream/piece.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { type PassedOver, passedOverNotes, passingOver, skipped, unsaved } from '../support/passing-over.ts';
import { refuseIfStale, tokenOf } from '../support/plan-token.ts';
import {
  asBlocked,
  type Findings,
  info,
  namePlaces,
  nameStreams,
  omissionNotes,
  streamEntry,
  totalBytes,
  totalRows,
} from '../support/reporting.ts';
import { COLUMNS_DIFFER, type Merging, RunFit, UNREADABLE } from './fit.ts';
import { mergeRuns } from './merging-ahead.ts';
import { findRuns, type Runs } from './runs.ts';

type CompactRequest = Request<'compact'>;
type CompactFindings = Findings & CompactFacts;

interface StreamRuns extends Runs<Piece> {
  place: Place;
  merging: Merging;
  segments: number;
  /** Caller indexes that nobody can make again for the merged segments. */
  lostIndexes: number;
}

type ArchiveRuns = inPlace.Basis & { streams: StreamRuns[]; bytes: number };

const NOTHING_TO_MERGE = 'No segments can be merged';

export const plan = (request: CompactRequest, job: Job): Promise<Draft<CompactPlan>> => onUsable(request, job, planOf);

export const run = (request: CompactRequest, job: Job): Promise<Draft<CompactReceipt>> =>
  onUsable(request, job, (archives, passedOver) => merge(request, archives, passedOver, job));

function onUsable<Value>(
  request: CompactRequest,
  job: Job,
  work: (archives: ArchiveRuns[], passedOver: PassedOver[]) => Value,
): Promise<Value> {
  // A selection may match nothing in one archive.
  const unselected = { ...request, sources: undefined, streams: undefined };
  return passingOver(
    request,
    job,
    (file) => readArchives([file], (snapshots) => survey(snapshots, unselected, job)),
    async (files, passedOver) =>
      work(await readArchives(files, (snapshots) => survey(snapshots, request, job)), passedOver),
  );
}

function planOf(archives: ArchiveRuns[], passedOver: PassedOver[]): Draft<CompactPlan> {
  const found = summarise(archives, passedOver);
  const readiness = inPlace.readiness(archives, spaceFor(found));
  return {
    ...found,
    headline: found.merges > 0 ? mergingOf(found, 'will become') : NOTHING_TO_MERGE,
    summary: 'Larger segments take less space and read faster. No rows are removed.',
    ...readiness,
    blocked: readiness.blocked ?? asBlocked(inPlace.spaceObstacleAt(archives, spaceFor(found))),
    permanent: losesIndexes(archives),
    token: planToken(archives),
  };
}

function merge(
  request: CompactRequest,
  archives: ArchiveRuns[],
  passedOver: PassedOver[],
  job: Job,
): Draft<CompactReceipt> {
  refuseIfStale(planToken(archives), request.expect);
  const found = summarise(archives, passedOver);
  if (found.merges === 0) {
    inPlace.refuseIfBlocked(archives);
    return {
      ...found,
      headline: NOTHING_TO_MERGE,
      summary: 'Nothing was changed.',
      outcome: outcomeOf(found),
      checks: [],
    };
  }
  if (losesIndexes(archives)) job.requireConsent();
  refuse(inPlace.spaceObstacleAt(archives, spaceFor(found)));

  return inPlace.holdingAll(archives, job, (held) => {
    const sizeOf = (some: typeof held): string => formatSize(sum(some, ({ editor }) => editor.size().bytes));
    const before = sizeOf(held);
    const advance = meter(job, totalBytes(found.streams));
    for (const { editor, streams } of held) {
      const runs = streams.values().flatMap((stream) => runsIn(editor, stream));
      for (const [{ place, pieces }, merged] of mergeRuns(runs, advance)) {
        editor.deleteSegments(place, pieces);
        editor.addSegment(place, merged, pieces[0]?.seq ?? undefined);
      }
    }
    const { saved, notes } = inPlace.saveAll(held, job);
    const done = summarise(saved, passedOver);
    done.archives.push(...unsaved(held, saved));
    return {
      ...done,
      headline: `Merged ${mergingOf(done, 'into')}`,
      summary: `The size went from ${before} to ${sizeOf(held)}.`,
      notes: [...notes, ...done.notes],
      outcome: saved.length < held.length ? 'incomplete' : outcomeOf(done),
      checks: ['Every merged segment reads, with all the rows of its parts'],
    };
  });
}

/** The plan's pieces were read through a snapshot that is now closed. */
function runsIn(
  editor: Snapshot,
  { place, merges, merging }: StreamRuns,
): { place: Place; merging: Merging; pieces: Piece[] }[] {
  if (merges.length === 0) return [];
  const bySeq = new Map(storedPieces(editor, place, { readsAhead: true }).map((piece) => [piece.seq, piece]));
  return merges.map((run) => ({ place, merging, pieces: run.flatMap(({ seq }) => bySeq.get(seq) ?? []) }));
}

const mergingOf = ({ before, after }: Pick<CompactFacts, 'before' | 'after'>, verb: string): string =>
  `${counted(before, 'segment')} ${verb} ${formatCount(after)}`;

const losesIndexes = (archives: readonly ArchiveRuns[]): boolean =>
  archives.some(({ streams }) => streams.some(({ lostIndexes }) => lostIndexes > 0));

/** What is merged goes through the `-wal`. It is rarely larger than its parts. */
const spaceFor = ({ streams }: CompactFindings): number => totalBytes(streams);

const planToken = (archives: readonly ArchiveRuns[]): string =>
  tokenOf(
    archives,
    archives.map(({ streams }) => streams.map(({ merges }) => merges.map((run) => [run[0]?.seq, run.length]))),
  );

function survey(snapshots: readonly Snapshot[], request: CompactRequest, job: Job): ArchiveRuns[] {
  const {
    rows = COMPACT_TARGET.rows,
    size = COMPACT_TARGET.bytes,
    columns: policy = 'stop',
    full: isFull = false,
  } = request;
  const owners = describeAll(snapshots, job.encoders);
  const selected = selectStreams([...owners.keys()], request);
  const advance = meter(job, bytesIn(streamsOf([...selected.keys()])));

  const bySnapshot = Map.groupBy(selected, ([source]) => owners.get(source));
  return snapshots.map((snapshot) => {
    const streams = (bySnapshot.get(snapshot) ?? []).flatMap(([source, names]) =>
      [...names].map((stream): StreamRuns => {
        const place = placeOf(snapshot, source, stream);
        const merging = { stream, encoder: job.encoders.of(source), policy };
        refuseHiddenRows(snapshot, place, merging.encoder);
        const pieces = storedPieces(snapshot, place, { readsAhead: true });
        const runs = findRuns(pieces, { rows, bytes: toBytes(size), isFull }, () => {
          const fit = new RunFit(merging);
          return { offer: (piece) => (advance(`Reading ${stream}`, piece.bytes), fit.offer(piece)) };
        });
        // Only their recorder can make them again, unless the encoder can.
        const foreign = merging.encoder?.derive ? undefined : snapshot.indexedSegments(place);
        const lostIndexes = runs.merges.flat().filter(({ seq }) => foreign?.has(seq ?? NaN)).length;
        return { ...runs, place, merging, segments: pieces.length, lostIndexes };
      }),
    );
    return { ...inPlace.soundBasisOf(snapshot), streams, bytes: snapshot.size().bytes };
  });
}

function summarise(archives: readonly ArchiveRuns[], passedOver: readonly PassedOver[]): CompactFindings {
  const all = archives.flatMap(({ streams }) => streams);
  const streams = all.flatMap(({ place, merges }) => streamEntry(place, merges.flat()));
  const runs = all.flatMap(({ merges }) => merges);
  const before = sum(all, ({ segments }) => segments);
  const stops = all.flatMap(({ place, stops: own }) =>
    own.map(({ segment, reason }) => ({ ...place, time: segment.first, reason })),
  );
  const leftOut = all.flatMap(damageIn);
  return {
    operation: 'compact',
    notes: [
      ...passedOverNotes(passedOver),
      ...omissionNotes(leftOut, () => 'Those segments stay as they are. Recover sets them aside.'),
      ...stopNotes(stops),
      ...surprises(all),
    ],
    rows: totalRows(streams),
    streams,
    leftOut,
    before,
    after: before - sum(runs, ({ length }) => length - 1),
    merges: runs.length,
    stops,
    archives: [...archives.map(outcomeFor), ...passedOver.map(skipped)],
  };
}

/** It has an editor once it has been changed. */
function outcomeFor({ file, streams, bytes, editor }: ArchiveRuns & { editor?: Snapshot }): Maintained {
  const runs = streams.flatMap(({ merges }) => merges);
  const sizes = { bytesBefore: bytes, bytesAfter: editor?.size().bytes ?? bytes };
  if (runs.length === 0) return { file, outcome: 'unchanged', reason: null, ...sizes };
  const before = sum(streams, ({ segments }) => segments);
  const counts = { before, after: before - sum(runs, ({ length }) => length - 1) };
  return { file, outcome: 'done', reason: `${mergingOf(counts, editor ? 'became' : 'will become')}.`, ...sizes };
}

/** An encoder that names no time column may have a format of its own. */
function damageIn({ place, stops, merging, merges }: StreamRuns): Omission[] {
  const expectsParquet = merging.encoder?.timeColumn !== undefined || merges.length > 0;
  const unreadable = stops.filter(({ reason }) => expectsParquet && reason === UNREADABLE);
  return unreadable.map(({ segment, reason }) => omission(place, segment, 'damaged-segment', reason));
}

function stopNotes(stops: CompactFacts['stops']): Note[] {
  const [first] = stops;
  if (!first) return [];
  const example = `In ${first.stream} at ${formatTime(first.time)} UTC, ${first.reason}.`;
  const others = stops.length > 1 ? ` The places are in ${namePlaces(stops)}.` : '';
  const bridgeable = stops.filter(({ reason }) => reason === COLUMNS_DIFFER).length;
  const advice =
    bridgeable > 0
      ? ` Filling missing columns with nulls${hint({ field: 'columns', value: 'union' })} would bridge ${bridgeable === stops.length ? 'that' : `${bridgeable} of them`}.`
      : '';
  return [
    info('merge-stops', `A change stops a merge in ${counted(stops.length, 'place')}.`, example + others + advice),
  ];
}

function surprises(all: readonly StreamRuns[]): Note[] {
  const notes = lostIndexNotes(
    'Merging',
    all.flatMap(({ place, lostIndexes }) => Array<Place>(lostIndexes).fill(place)),
  );
  const tiered = all.filter(({ spared }) => spared.length > 0);
  if (tiered.length > 0) {
    const detail = `In ${nameStreams(tiered)} they wait for the newer ones to catch up, so that compacting often rewrites little. A full merge${hint({ field: 'full' })} includes them.`;
    notes.push(info('segments-spared', 'Some large segments are left as they are.', detail));
  }
  return notes;
}
