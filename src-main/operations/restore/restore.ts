// Brings rows back from a cold archive, which is only read.

import { basename } from 'node:path';
import { type MoveRecord, readMoves } from '../../archive/move-record.ts';
import { readArchive, readArchives } from '../../archive/read.ts';
import { withRetention } from '../../archive/retention-record.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { withThinned } from '../../archive/thinned-record.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { RestoreFacts, RestorePlan, RestoreReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import { rowsIn, spanOfSources, thinnedOf } from '../../contract/totals.ts';
import { describeQuietly, describeSources } from '../../queries/catalog.ts';
import { placeOf } from '../../stream/losses.ts';
import { noMatch } from '../../common/patterns.ts';
import { resolveRange, selectStreams } from '../../queries/selection.ts';
import { CHOOSE_ONE, conflictNotes, obstacleToJoining, preferredFirst, preferredOf } from '../content/conflicts.ts';
import { totalsOf, wholeSource } from '../content/excerpt.ts';

import { joinCopies } from '../content/join.ts';
import { copiedDamageNotes, joinNotes, lostIndexes, outcomeOf } from '../content/notes.ts';
import type { NewSource } from '../content/publish.ts';
import { storeJoined } from '../content/store.ts';
import { hiddenRecords } from '../../stream/structure.ts';
import { thinnedOnceJoined } from '../content/thinned.ts';
import { refuseTwins } from '../support/copies.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { tellConsumers } from '../support/passed-rows.ts';
import { refuseIfStale, tokenOfRequest } from '../support/plan-token.ts';
import { asBlocked, type Findings, info, totalBytes, totalRows } from '../support/reporting.ts';
import { frontiersOnceRestored, movedBy, within } from './returning.ts';

type RestoreRequest = Request<'restore'>;

interface Survey {
  sources: NewSource[];
  found: Findings & RestoreFacts;
  obstacle: CambiumError | undefined;
}

export function plan(request: RestoreRequest, job: Job): Promise<Draft<RestorePlan>> {
  return readBoth(request, (hot, cold) => {
    const planned = survey(request, hot, cold, job);
    const { found, obstacle } = planned;
    // The rows go through the `-wal` first.
    const readiness = inPlace.readiness([hot], 2 * totalBytes(found.streams));
    const span = spanOf(found.streams);
    const rows = rowsFromCold(found, request);
    return {
      ...found,
      headline: rows > 0 ? `${counted(rows, 'row')} will come back` : 'No row is missing',
      summary: `${span ? `From ${formatSpan(span)} UTC. ` : ''}${basename(request.cold)} is not changed.`,
      ...readiness,
      blocked: asBlocked(obstacle ?? inPlace.spaceObstacleAt([hot], readiness.space.needed)) ?? readiness.blocked,
      permanent: isPermanent(planned, request),
      token: tokenOfRequest([inPlace.soundBasisOf(hot), cold], request),
    };
  });
}

export async function run(request: RestoreRequest, job: Job): Promise<Draft<RestoreReceipt>> {
  const basis = await readBoth(request, inPlace.soundBasisOf);
  return readArchive(request.cold, (cold) =>
    inPlace.changeInPlace(basis, job, (editor) => {
      const planned = survey(request, editor, cold, job);
      const { sources, found, obstacle } = planned;
      refuseIfStale(tokenOfRequest([basis, cold], request), request.expect);
      refuse(obstacle ?? inPlace.spaceObstacleAt([basis], 2 * totalBytes(found.streams)));
      if (isPermanent(planned, request)) job.requireConsent();
      const advance = meter(job, totalBytes(found.streams));
      const damaged = sources.flatMap((source) => storeJoined(editor, source, source.record, advance));
      found.notes.push(...copiedDamageNotes(damaged));
      job.step('Saving');
      cold.confirm('last');
      found.notes.push(...tellConsumers(editor, found.streams, 'restore'));
      inPlace.commit(editor, job);
      const rows = rowsFromCold(found, request);
      return {
        ...found,
        headline: rows > 0 ? `Restored ${counted(rows, 'row')}` : 'No row was missing',
        summary: `${basename(request.cold)} was not changed.`,
        outcome: outcomeOf(found),
        checks: ['Each stream has the rows of both archives, once'],
      };
    }),
  );
}

function readBoth<Answer>(
  { file, cold }: RestoreRequest,
  question: (hot: Snapshot, cold: Snapshot) => Answer,
): Promise<Answer> {
  return readArchives([file, cold], (both) => question(...(both as [Snapshot, Snapshot])));
}

/** Those that were missing, and those that replace rows which disagree. */
const rowsFromCold = ({ rows, conflicts }: Survey['found'], { file }: RestoreRequest): number =>
  rows + totalRows(conflicts.filter((conflict) => conflict.file === file));

const isPermanent = ({ found, sources }: Survey, request: RestoreRequest): boolean =>
  rowsFromCold(found, request) > found.rows || lostIndexes(sources).length > 0;

const movesOf = ({ metadata }: SourceInfo, { move }: RestoreRequest): MoveRecord[] =>
  readMoves(metadata).filter(({ id }) => id === move);

function survey(request: RestoreRequest, hot: Snapshot, cold: Snapshot, job: Job): Survey {
  refuse(hiddenRecords(cold));
  const preferred = preferredOf(request.prefer, [request.file, request.cold]);
  refuseTwins(hot);
  const own = describeSources(hot, job.encoders);
  const homeOf = ({ uuid }: SourceInfo): SourceInfo | undefined =>
    own.find((source) => uuid !== null && source.uuid === uuid);
  const moved = describeQuietly(cold, job.encoders).filter(homeOf);
  if (moved.length === 0) {
    const cause = `${basename(cold.file)} holds no source of ${basename(hot.file)}`;
    throw new CambiumError('no-match', `${cause}. To put unrelated recordings together, combine them.`);
  }

  if (request.move !== undefined && moved.every((source) => movesOf(source, request).length === 0)) {
    const known = moved.flatMap(({ metadata }) => readMoves(metadata).map(({ id }) => id));
    throw noMatch('move', request.move, known);
  }

  const range = resolveRange(request, spanOfSources(moved));
  const selected = selectStreams(moved, request, ({ id }) => cold.callerStore.totals(id).map(({ name }) => name));
  const returning = Map.groupBy(selected, ([source]) => homeOf(source));
  const sources = [...returning].flatMap(([home, parts]) => {
    if (!home) return [];
    const base = wholeSource(hot, home, job.encoders);
    const wholes = parts.map(([source, names]) => ({ whole: wholeSource(cold, source, job.encoders), names }));
    const undone = wholes.flatMap(({ whole, names }) =>
      movesOf(whole.source, request).map((move) => ({ move, excerpt: movedBy(move, whole, names, job) })),
    );
    const excerpts =
      request.move === undefined
        ? wholes.map(({ whole, names }) => within(whole, names, range))
        : undone.map(({ excerpt }) => excerpt);
    const joined = joinCopies(preferredFirst([base, ...excerpts], preferred), job, (step) => job.step(step, 0));
    joined.leftOut.push(...undone.flatMap(({ excerpt }) => excerpt.leftOut));
    const frontiers = frontiersOnceRestored(
      base,
      wholes.map(({ whole }) => whole),
      joined.streams,
      undone.flatMap(({ move, excerpt }) => move.streams.filter(({ name }) => excerpt.streams.has(name))),
    );
    // Whatever else was edited since the move, such as a pin or an event, stays as it is now.
    const metadata = withThinned(withRetention(home.metadata, { frontiers }), thinnedOnceJoined([base, ...excerpts]));
    return { ...joined, record: { ...base.record, metadata }, home };
  });

  const streams = sources.flatMap(({ home, streams: joined }) =>
    [...joined].flatMap(([name, stream]) => {
      const added = (totalsOf(stream)?.rows ?? 0) - rowsIn(home.streams.filter((held) => held.name === name));
      const arriving =
        totalsOf({ pieces: stream.pieces.filter(({ owner }) => owner.snapshot === cold), live: undefined }) ??
        stream.live;
      // A row that takes the place of a thinned one comes back too.
      const rows = thinnedOf(home, name).length > 0 && arriving !== stream.live ? (arriving?.rows ?? 0) : added;
      return rows > 0 && arriving ? { ...placeOf(hot, home, name), ...arriving, rows } : [];
    }),
  );
  const conflicts = sources.flatMap((source) => source.conflicts);
  const held = sum(sources, ({ overlaps }) => totalRows(overlaps));
  const found: Survey['found'] = {
    operation: 'restore',
    notes: [
      ...conflictNotes(conflicts, preferred),
      ...joinNotes(sources),

      ...(held > 0
        ? [info('copies-joined', `The two archives share ${counted(held, 'row')}.`, 'Each is kept once.')]
        : []),
    ],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    cold: request.cold,
    conflicts,
  };
  return { sources, found, obstacle: obstacleToJoining(sources, preferred, CHOOSE_ONE) };
}
