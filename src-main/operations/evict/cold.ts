// Copies what a retention pass removes into a cold archive, and checks that it is there.

import { randomBytes } from 'node:crypto';
import { basename, dirname, resolve } from 'node:path';
import { exists, isOnOneDisk } from '../../archive/disk.ts';
import { obstacleToEditing } from '../../archive/edit.ts';
import { readMoves, withMoves } from '../../archive/move-record.ts';
import { occupantOf } from '../../archive/publish-file.ts';
import { readArchive } from '../../archive/read.ts';
import { revisionOf } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { isVacant } from '../../archive/vacancy.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError, isKind, refuse } from '../../common/errors.ts';
import type { Range } from '../../common/span.ts';
import { counted, listed } from '../../common/words.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { COLD_KEY, isColdArchive } from '../../contract/cold.ts';
import { readerRefusing } from '../../contract/encoders.ts';
import type { Plan } from '../../contract/operations.ts';
import type { Note } from '../../contract/reports.ts';
import { rowsIn, streamsOf } from '../../contract/totals.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import { obstacleToJoining } from '../content/conflicts.ts';
import { type Excerpt, wholeSource } from '../content/excerpt.ts';
import { freshest, joinRecords } from '../content/join-records.ts';
import { joinCopies } from '../content/join.ts';
import { copiedDamageNotes, joinNotes, lostIndexes } from '../content/notes.ts';
import { type NewSource, publishContents, schemaFor } from '../content/publish.ts';
import { estimateBytes } from '../content/sizes.ts';
import { rowsOfJoined, storeJoined } from '../content/store.ts';
import { refuseTwins } from '../support/copies.ts';
import * as inPlace from '../support/in-place.ts';
import { check, type Job, meter } from '../support/job.ts';
import { outputReadiness, type Target } from '../support/new-archive.ts';
import { inputObstacle, spaceIn, spaceObstacle } from '../support/output.ts';
import { asBlocked, info, warning } from '../support/reporting.ts';
import { removesAnything } from './cut.ts';
import { type Leaving, leaving, recordOf } from './leaving.ts';
import type { ArchiveCut } from './pass.ts';

export interface Move {
  id: string;
  cold: string;
  /** What had the cold archive's name when the move was worked out. */
  occupant: string;
  inputs: readonly Snapshot[];
  excerpts: Leaving[];
}

/** A move whose rows the cold archive was seen to hold, at `basis`. */
export interface Moved {
  id: string;
  basis: inPlace.Basis;
  notes: Note[];
}

export function moveOf(
  cold: string,
  inputs: readonly Snapshot[],
  { archives }: { archives: Pick<ArchiveCut, 'cuts'>[] },
  job: Job,
): Move {
  if (inputObstacle({ output: cold, inputs }))
    throw new CambiumError('output-is-input', `${cold} cannot be its own cold archive. Name another file.`);
  const excerpts = inputs.flatMap((snapshot, index) =>
    (archives[index]?.cuts ?? []).filter(removesAnything).map((cut) => leaving(snapshot, cut, job.encoders)),
  );
  for (const snapshot of inputs) refuseTwins(snapshot);
  return { id: randomBytes(4).toString('hex'), cold, occupant: occupantOf(cold), inputs, excerpts };
}

type MovePlan = Pick<Plan, 'space' | 'blocked' | 'notes' | 'permanent' | 'question'>;

export async function planMove(move: Move, job: Job): Promise<MovePlan> {
  const alone = joinInto(undefined, move, job);
  if (isVacant(move.cold)) {
    const { space, blocked } = outputReadiness(targetOf(move, alone));
    const permanent = lostIndexes(alone).length > 0;
    return { space, blocked: asBlocked(obstacleIn(alone)) ?? blocked, notes: notesOf(move, alone, []), permanent };
  }
  return readArchive(move.cold, (cold) => {
    const [folder, needed, sources] = [dirname(cold.path), spaceToAdd(alone), joinInto(cold, move, job)];
    const held = describeQuietly(cold, job.encoders);
    return {
      space: { needed, available: spaceIn(folder) },
      blocked: asBlocked(obstacleIn(sources) ?? obstacleToEditing(move.cold) ?? spaceObstacle(folder, needed)),
      notes: notesOf(move, sources, held),
      permanent: lostIndexes(sources).length > 0,
      ...(isRecording(move, held) && { question: `Add the rows to the recording ${basename(move.cold)}?` }),
    };
  });
}

/** Doing it again adds no row, so a pass that was cut short can simply be repeated. */
export async function carryOut(move: Move, job: Job): Promise<Moved> {
  const notes = await (isVacant(move.cold) ? create : extend)(move, joinInto(undefined, move, job), job);
  job.aftermath = 'copied';

  job.step(`Checking ${basename(move.cold)}`);
  return readArchive(move.cold, (cold) => {
    for (const joined of joinInto(cold, move, job))
      check(isHeldBy(cold, joined), `${basename(move.cold)} does not hold all that is to be moved`);
    return { id: move.id, basis: inPlace.basisOf(cold), notes };
  });
}

/** A reader keeps every other job from changing or replacing the cold archive while `remove` runs. */
export function whileHeld<Value>({ basis }: Moved, remove: () => Value): Promise<Value> {
  return readArchive(basis.file, (cold) => {
    if (revisionOf(cold.path) === basis.revision) return remove();
    throw new CambiumError('changed', `${basename(basis.file)} changed after it was checked. Try again.`);
  });
}

const obstacleIn = (sources: readonly NewSource[]): CambiumError | undefined =>
  obstacleToJoining(sources, [], 'Use another cold archive.');

/** It goes through the `-wal` first. */
const spaceToAdd = (sources: readonly NewSource[]): number => 2 * estimateBytes(sources);

/** One that is not marked as cold still is, if it has a source from which retention has removed rows. */
function isRecording({ cold, excerpts }: Move, held: readonly SourceInfo[]): boolean {
  const evicted = new Set(excerpts.flatMap(({ source }) => (source.frontiers.length > 0 ? source.uuid : [])));
  return held.length > 0 && !isColdArchive(cold, held) && !held.some(({ uuid }) => evicted.has(uuid));
}

async function create(move: Move, sources: NewSource[], job: Job): Promise<Note[]> {
  refuse(obstacleIn(sources));
  if (lostIndexes(sources).length > 0) job.requireConsent();
  const contents = { schema: schemaFor(move.inputs), sources, revisions: [] };
  const { notes } = await publishContents(targetOf(move, sources), contents, job).catch((error: unknown) => {
    // The engine then starts again, and adds to the cold archive that another job has made.
    throw isKind(error, 'output-exists') && !isVacant(move.cold) ? new CambiumError('changed', error.message) : error;
  });
  return [...notesOf(move, sources, []), ...notes];
}

async function extend(move: Move, alone: NewSource[], job: Job): Promise<Note[]> {
  const [basis, held] = await readArchive(
    move.cold,
    (cold) => [inPlace.soundBasisOf(cold), describeQuietly(cold, job.encoders)] as const,
  );
  if (isRecording(move, held)) job.requireConsent();
  refuse(spaceObstacle(dirname(basis.path), spaceToAdd(alone)));
  return inPlace.changeInPlace(basis, job, (editor) => {
    const sources = joinInto(editor, move, job);
    refuse(obstacleIn(sources));
    if (lostIndexes(sources).length > 0) job.requireConsent();
    const advance = meter(job, estimateBytes(alone));
    const damaged = sources.flatMap((source) => storeJoined(editor, source, source.record, advance));
    inPlace.commit(editor, job);
    editor.checkpoint();
    return [...notesOf(move, sources, held), ...copiedDamageNotes(damaged)];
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

/** Each leaving source, joined with what the cold archive already has of it. */
function joinInto(cold: Snapshot | undefined, { id, excerpts }: Move, job: Job): NewSource[] {
  const held = Map.groupBy(cold ? describeQuietly(cold, job.encoders) : [], ({ uuid }) => uuid);
  return [...Map.groupBy(excerpts, ({ source }) => source.uuid)].map(([uuid, own]) => {
    const existing = held.get(uuid)?.[0];
    const earlier = cold && existing ? [wholeSource(cold, existing, job.encoders)] : [];
    const copies = [...earlier, ...own];
    const record = joinRecords(freshest(own), copies);
    const moves = [
      ...(existing ? readMoves(existing.metadata) : []),
      ...own.map((each) => recordOf(id, each, earlier)),
    ];
    const metadata = withMoves(record.metadata, moves).set(COLD_KEY, 'true');
    return { ...joinCopies(copies, job, (step) => job.step(step, 0)), record: { ...record, metadata } };
  });
}

function targetOf({ cold, occupant, inputs }: Move, sources: readonly NewSource[]): Target {
  // An empty file of that name holds nothing to lose.
  const force = exists(cold) && isVacant(cold);
  return { output: cold, force, occupant, inputs, bytes: estimateBytes(sources), rows: sum(sources, rowsOfJoined) };
}

/** `held` is what the cold archive had before. */
function notesOf(move: Move, joined: readonly NewSource[], held: readonly SourceInfo[]): Note[] {
  const { excerpts } = move;
  const [name, sources] = [basename(move.cold), [...held, ...excerpts.map(({ source }) => source)]];
  const reader = readerRefusing(
    sources.map(({ metadata }) => metadata.get('encoder')),
    sources.map(({ encoder }) => encoder),
  );
  const mixing = "It will hold another recorder's sources too. Restoring from it is not affected.";
  const contents = `It holds ${counted(rowsIn(streamsOf(held)), 'row')} of ${listed(held.map((source) => source.name))}. With the moved rows, it counts as a cold archive.`;
  const isBeside = excerpts.every(({ snapshot }) => isOnOneDisk(snapshot.path, dirname(resolve(move.cold))));
  return [
    ...(isRecording(move, held) ? [warning('cold-is-recording', `${name} is a recording.`, contents)] : []),
    ...(reader ? [warning('reader-refuses', `${reader} will not open ${name}.`, mixing)] : []),
    ...joinNotes(joined),
    ...(isBeside
      ? [info('same-disk', `${name} is on the same disk.`, 'To free space there, move it to another.')]
      : []),
  ];
}
