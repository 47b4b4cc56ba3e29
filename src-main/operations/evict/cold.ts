// Copies what a retention pass removes into a cold archive, and checks that it is there.

import { basename, dirname, resolve } from 'node:path';
import { identityOf, isOnOneDisk } from '../../archive/disk.ts';
import { obstacleToEditing } from '../../archive/edit.ts';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { isVacant } from '../../archive/vacancy.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { ALL_TIME, type Range } from '../../common/span.ts';
import { readerRefusing } from '../../contract/encoders.ts';
import type { Note, Plan } from '../../contract/reports.ts';
import { rowsIn } from '../../contract/totals.ts';
import { describeQuietly } from '../../views/catalog.ts';
import { obstacleToJoining } from '../content/conflicts.ts';
import { type Excerpt, liveWithin, type StreamExcerpt, wholeSource, wholeStream } from '../content/excerpt.ts';
import { freshest, joinRecords } from '../content/join-records.ts';
import { joinCopies } from '../content/join.ts';
import { type NewSource, publishContents, schemaFor } from '../content/publish.ts';
import { estimateBytes } from '../content/sizes.ts';
import { rowsOfJoined, storeJoined } from '../content/store.ts';
import { refuseTwins } from '../support/copies.ts';
import * as inPlace from '../support/in-place.ts';
import { check, type Job, meter } from '../support/job.ts';
import { outputReadiness, type Target } from '../support/new-archive.ts';
import { inputObstacle, spaceIn, spaceObstacle } from '../support/output.ts';
import { info, asBlocked, warning } from '../support/reporting.ts';
import { droppedValueNotes } from '../support/tail-losses.ts';
import { goneFrom, removesAnything, type SourceCut } from './cut.ts';
import type { Survey } from './survey.ts';

interface Move {
  cold: string;
  inputs: readonly Snapshot[];
  /** What leaves each source, with whatever those rows need in order to be read by themselves. */
  excerpts: Excerpt[];
}

export function moveOf(cold: string, inputs: readonly Snapshot[], { archives }: Survey): Move {
  if (inputObstacle({ output: cold, inputs }))
    throw new CambiumError('output-is-input', `${cold} cannot be its own cold archive. Name another file.`);
  const excerpts = inputs.flatMap((snapshot, index) =>
    (archives[index]?.cuts ?? []).filter(removesAnything).map((cut) => leaving(snapshot, cut)),
  );
  for (const snapshot of inputs) refuseTwins(snapshot);
  return { cold, inputs, excerpts };
}

export async function planMove(move: Move, job: Job): Promise<Pick<Plan, 'space' | 'blocked' | 'notes'>> {
  const alone = joinInto(undefined, move, job);
  if (isVacant(move.cold)) {
    const { space, blocked } = outputReadiness(targetOf(move, alone));
    return { space, blocked: asBlocked(obstacleIn(alone)) ?? blocked, notes: notesOf(move, alone, []) };
  }
  return readArchive(move.cold, (cold) => {
    const [folder, needed, sources] = [dirname(cold.path), spaceToAdd(alone), joinInto(cold, move, job)];
    const obstacle = obstacleIn(sources) ?? obstacleToEditing(move.cold) ?? spaceObstacle(folder, needed);
    const notes = notesOf(move, sources, describeQuietly(cold, job.encoders));
    return { space: { needed, available: spaceIn(folder) }, blocked: asBlocked(obstacle), notes };
  });
}

/** Doing it again adds nothing, so a pass that was cut short can simply be repeated. */
export async function carryOut(move: Move, job: Job): Promise<Note[]> {
  const stored = await (isVacant(move.cold) ? create : extend)(move, joinInto(undefined, move, job), job);
  job.aftermath = 'copied';

  job.step(`Checking ${basename(move.cold)}`);
  return readArchive(move.cold, (cold) => {
    for (const joined of joinInto(cold, move, job))
      check(isHeldBy(cold, joined), `${basename(move.cold)} does not hold all that is to be moved`);
    return notesOf(move, stored, describeQuietly(cold, job.encoders));
  });
}

const obstacleIn = (sources: readonly NewSource[]): CambiumError | undefined =>
  obstacleToJoining(sources, [], 'Use another cold archive.');

/** It goes through the `-wal` first. */
const spaceToAdd = (sources: readonly NewSource[]): number => 2 * estimateBytes(sources);

async function create(move: Move, sources: NewSource[], job: Job): Promise<NewSource[]> {
  refuse(obstacleIn(sources));
  await publishContents(targetOf(move, sources), { schema: schemaFor(move.inputs), sources, revisions: [] }, job);
  return sources;
}

async function extend(move: Move, alone: NewSource[], job: Job): Promise<NewSource[]> {
  const basis = await readArchive(move.cold, inPlace.basisOf);
  refuse(spaceObstacle(dirname(basis.path), spaceToAdd(alone)));
  return inPlace.changeInPlace(basis, job, (editor) => {
    const sources = joinInto(editor, move, job);
    refuse(obstacleIn(sources));
    const advance = meter(job, estimateBytes(alone));
    for (const source of sources) storeJoined(editor, source, source.record, advance);
    inPlace.commit(editor, job);
    editor.checkpoint();
    return sources;
  });
}

function isHeldBy(cold: Snapshot, joined: NewSource): boolean {
  const held = joined.copies.find(({ snapshot }) => snapshot === cold);
  if (!held || joined.conflicts.length > 0 || rowsOfJoined(joined) !== rowsIn(held.source.streams)) return false;
  const entriesIn = ({ snapshot, source }: Excerpt, stream: string, range: Range): number =>
    snapshot.callerStore.count({ sourceId: source.id, stream }, range).entries;
  return joined.copies.every((copy) =>
    [...copy.callerRanges].every(([name, range]) => entriesIn(held, name, range) >= entriesIn(copy, name, range)),
  );
}

function leaving(snapshot: Snapshot, { source, streams: cuts, callerFloors, cutoff }: SourceCut): Excerpt {
  if (source.uuid === null) {
    const cause = `${source.name} in ${basename(snapshot.file)} has no uuid, by which its rows could find their way back`;
    throw new CambiumError('unsupported', `${cause}. A copy made with cambium combine has one.`);
  }
  const old = { from: ALL_TIME.from, to: cutoff };
  const moved = new Set(cuts.filter((cut) => goneFrom(cut).length > 0).map(({ stream }) => stream.name));
  const streams = new Map<string, StreamExcerpt>();
  for (const { place, stream, removed, dropped } of cuts) {
    if (stream.supports !== null && moved.has(stream.supports)) streams.set(stream.name, wholeStream(snapshot, place));
    else if (moved.has(stream.name))
      streams.set(stream.name, {
        pieces: removed,
        live: dropped.length > 0 ? liveWithin(snapshot, place, old) : undefined,
      });
  }
  const names = new Set([...streams.keys(), ...callerFloors.map(({ name }) => name)]);
  const callerRanges = new Map(
    snapshot.callerStore.totals(source.id, old).flatMap(({ name }) => (names.has(name) ? [[name, old]] : [])),
  );
  return { snapshot, source, record: snapshot.source(source.id), streams, callerRanges, clockOffsets: old };
}

/** Each leaving source, joined with what the cold archive already has of it. */
function joinInto(cold: Snapshot | undefined, { excerpts }: Move, job: Job): NewSource[] {
  const held = cold ? describeQuietly(cold, job.encoders) : [];
  return [...Map.groupBy(excerpts, ({ source }) => source.uuid)].map(([uuid, own]) => {
    const existing = held.find((source) => source.uuid === uuid);
    const copies = cold && existing ? [wholeSource(cold, existing), ...own] : own;
    const joined = joinCopies(copies, job, (step) => job.step(step, 0));
    return { ...joined, record: joinRecords(freshest(own), copies) };
  });
}

function targetOf({ cold, inputs }: Move, sources: readonly NewSource[]): Target {
  const rows = sum(sources, rowsOfJoined);
  // An empty file of that name holds nothing to lose.
  return { output: cold, force: identityOf(resolve(cold)) !== undefined, inputs, bytes: estimateBytes(sources), rows };
}

function notesOf({ cold, excerpts }: Move, joined: readonly NewSource[], held: readonly Excerpt['source'][]): Note[] {
  const sources = [...held, ...excerpts.map(({ source }) => source)];
  const reader = readerRefusing(
    sources.map(({ metadata }) => metadata.get('encoder')),
    sources.map(({ encoder }) => encoder),
  );
  const detail = "It will hold another recorder's sources too. Restoring from it is not affected.";
  const dropped = joined.flatMap((source) => source.dropped);
  const isBeside = excerpts.every(({ snapshot }) => isOnOneDisk(snapshot.path, dirname(resolve(cold))));
  return [
    ...(reader ? [warning('reader-refuses', `${reader} will not open ${basename(cold)}.`, detail)] : []),
    ...(isBeside
      ? [info('same-disk', `${basename(cold)} is on the same disk.`, 'To free space there, move it to another.')]
      : []),
    ...droppedValueNotes(dropped, `Their rows are sealed in ${basename(cold)}, which discards them.`),
  ];
}
