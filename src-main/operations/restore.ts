// Brings rows back from a cold archive, which is only read.

import { basename } from 'node:path';
import { readArchive, readArchives } from '../archive/read.ts';
import { withRetention } from '../archive/retention-record.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { CambiumError, refuse } from '../common/errors.ts';
import { ALL_TIME, later, type Range, spanOf, touches } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { Frontier, SourceInfo } from '../contract/catalog.ts';
import type { RestoreFacts, RestorePlan, RestoreReceipt } from '../contract/reports.ts';
import { rowsIn, spanOfSources } from '../contract/totals.ts';
import { describeQuietly, describeSources } from '../views/catalog.ts';
import { placeOf } from '../views/omissions.ts';
import { resolveRange, selectStreams } from '../views/selection.ts';
import { CHOOSE_ONE, conflictNotes, obstacleToJoining, preferredFirst, preferredOf } from './content/conflicts.ts';
import { type Excerpt, totalsOf, wholeSource } from './content/excerpt.ts';
import { frontiersOf } from './content/join-records.ts';
import { joinCopies, type JoinedStream } from './content/join.ts';
import type { NewSource } from './content/publish.ts';
import { storeJoined } from './content/store.ts';
import { commandLine, timeFlag } from './support/command-line.ts';
import { refuseTwins } from './support/copies.ts';
import * as inPlace from './support/in-place.ts';
import { type Job, meter } from './support/job.ts';
import { asBlocked, type Findings, info, totalBytes, totalRows, type Untimed } from './support/reporting.ts';
import { droppedValueNotes } from './support/tail-losses.ts';

type RestoreRequest = Request<'restore'>;

interface Survey {
  sources: NewSource[];
  found: Findings & RestoreFacts;
  obstacle: CambiumError | undefined;
}

export function planRestore(request: RestoreRequest, job: Job): Promise<RestorePlan> {
  return readBoth(request, (hot, cold) => {
    const { found, obstacle } = survey(request, hot, cold, job);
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
      permanent: rows > found.rows,
      token: inPlace.tokenOf([hot, cold], found.command),
    };
  });
}

export async function restore(request: RestoreRequest, job: Job): Promise<Untimed<RestoreReceipt>> {
  const basis = await readBoth(request, inPlace.basisOf);
  return readArchive(request.cold, (cold) =>
    inPlace.changeInPlace(basis, job, (editor) => {
      const { sources, found, obstacle } = survey(request, editor, cold, job);
      inPlace.refuseIfStale(inPlace.tokenOf([basis, cold], found.command), request.expect);
      refuse(obstacle ?? inPlace.spaceObstacleAt([basis], 2 * totalBytes(found.streams)));
      const advance = meter(job, totalBytes(found.streams));
      for (const source of sources) storeJoined(editor, source, source.record, advance);
      job.step('Saving');
      cold.confirm('last');
      inPlace.commit(editor, job);
      const rows = rowsFromCold(found, request);
      return {
        ...found,
        headline: rows > 0 ? `Restored ${counted(rows, 'row')}` : 'No row was missing',
        summary: `${basename(request.cold)} was not changed.`,
        outcome: found.notes.some(({ code }) => code === 'dropped-values') ? 'incomplete' : 'done',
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

function survey(request: RestoreRequest, hot: Snapshot, cold: Snapshot, job: Job): Survey {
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

  const range = resolveRange(request, spanOfSources(moved));
  const selected = selectStreams(moved, request, ({ id }) => cold.callerStore.totals(id).map(({ name }) => name));
  const returning = Map.groupBy(selected, ([source]) => homeOf(source));
  const sources = [...returning].flatMap(([home, parts]) => {
    if (!home) return [];
    const base = wholeSource(hot, home);
    const wholes = parts.map(([source]) => wholeSource(cold, source));
    const excerpts = parts.map(([source, names]) => within(wholeSource(cold, source), names, range));
    const joined = joinCopies(preferredFirst([base, ...excerpts], preferred), job, (step) => job.step(step, 0));
    // Whatever else was edited since the move, such as a pin or an event, stays as it is now.
    const metadata = withRetention(home.metadata, { frontiers: frontiersAfter(base, wholes, joined.streams) });
    return { ...joined, record: { ...base.record, metadata }, home };
  });

  const streams = sources.flatMap(({ home, streams: joined }) =>
    [...joined].flatMap(([name, stream]) => {
      const rows = (totalsOf(stream)?.rows ?? 0) - rowsIn(home.streams.filter((held) => held.name === name));
      const arriving =
        totalsOf({ pieces: stream.pieces.filter(({ owner }) => owner.snapshot === cold), live: undefined }) ??
        stream.live;
      return rows > 0 && arriving ? { ...placeOf(hot, home, name), ...arriving, rows } : [];
    }),
  );
  const conflicts = sources.flatMap((source) => source.conflicts);
  const held = sum(sources, ({ overlaps }) => totalRows(overlaps));
  const found: Survey['found'] = {
    operation: 'restore',
    notes: [
      ...conflictNotes(conflicts, preferred),
      ...droppedValueNotes(
        sources.flatMap(({ dropped }) => dropped),
        'Sealing discards them, as the recorder would.',
      ),
      ...(held > 0
        ? [info('copies-joined', `The two archives share ${counted(held, 'row')}.`, 'Each is kept once.')]
        : []),
    ],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command: commandLine('restore', [request.file], {
      '--cold': request.cold,
      '--from': timeFlag(request.from),
      '--to': timeFlag(request.to),
      '--source': request.sources,
      '--stream': request.streams,
      '--prefer': preferred,
      '--encoder': job.encoders.modules,
    }),
    cold: request.cold,
    conflicts,
  };
  return { sources, found, obstacle: obstacleToJoining(sources, preferred, CHOOSE_ONE) };
}

/** The named streams' segments and tails that touch the range, whole, and all that they may need. */
function within(whole: Excerpt, names: ReadonlySet<string>, range: Range): Excerpt {
  const supporting = new Set(whole.source.streams.flatMap(({ name, supports }) => (supports === null ? [] : name)));
  const streams = [...whole.streams].flatMap(([name, { pieces, live }]) => {
    const reach = supporting.has(name) ? ALL_TIME : range;
    const part = {
      pieces: pieces.filter((piece) => touches(reach, piece)),
      live: live && touches(reach, live) ? live : undefined,
    };
    return names.has(name) && totalsOf(part) ? [[name, part] as const] : [];
  });
  const taken = new Map(streams);
  const callerRanges = [...whole.callerRanges.keys()]
    .filter((name) => names.has(name))
    .map((name) => {
      const stream = taken.get(name);
      const last = stream && totalsOf(stream)?.last;
      return [name, { ...ALL_TIME, to: last === undefined ? range.to : later(range.to, last + 1n) }] as const;
    });
  return { ...whole, streams: taken, callerRanges: new Map(callerRanges) };
}

/** A stream's frontier moves back only once all that the cold archive has of it is back. */
function frontiersAfter(hot: Excerpt, cold: readonly Excerpt[], joined: ReadonlyMap<string, JoinedStream>): Frontier[] {
  const restored = frontiersOf([hot, ...cold]);
  return hot.source.frontiers.flatMap((frontier) => {
    const { stream } = frontier;
    const { pieces = [], live } = joined.get(stream) ?? {};
    const isAllBack = cold.every(({ streams }) => {
      const moved = totalsOf(streams.get(stream) ?? { pieces: [], live: undefined });
      const held = [...pieces, ...(live ? [live] : [])].filter(({ first }) => moved && first <= moved.last);
      return totalRows(held) >= (moved?.rows ?? 0);
    });
    return isAllBack ? restored.filter((each) => each.stream === stream) : frontier;
  });
}
