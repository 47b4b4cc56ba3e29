// Folds a crashed archive's `-wal` into it, or into a copy, so that one file holds every row.

import { basename } from 'node:path';
import { readArchive, readWithoutWal } from '../archive/read.ts';
import { walBytes } from '../archive/sidecars.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { isKind } from '../common/errors.ts';
import { earlier, type Span } from '../common/span.ts';
import { formatTime } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { SourceInfo, StreamInfo } from '../contract/catalog.ts';
import type { Note, RecoverFacts, RecoverPlan, RecoverReceipt } from '../contract/reports.ts';
import { bytesIn, liveRowsIn, rowsIn, spanOfSources, streamsOf } from '../contract/totals.ts';
import { describeSources } from '../views/catalog.ts';
import { damageNotes, publishCopy } from './copy.ts';
import { commandLine } from './support/command-line.ts';
import * as inPlace from './support/in-place.ts';
import type { Job } from './support/job.ts';
import { outputReadiness, type Target } from './support/new-archive.ts';
import { type Findings, info, placeOf, totalRows, type Untimed } from './support/reporting.ts';

type RecoverRequest = Request<'recover'>;
type RecoverFindings = Findings & RecoverFacts;
type Words = Pick<RecoverReceipt, 'headline' | 'summary' | 'checks'>;

const NOTHING_TO_RECOVER = 'There is nothing to recover';

export function planRecover(request: RecoverRequest, job: Job): Promise<RecoverPlan> {
  const { file, output } = request;
  return readArchive(file, async (snapshot) => {
    const found = await summarise(request, snapshot, job);
    const summary =
      found.walBytes > 0
        ? `The newest changes are in the companion file ${basename(file)}-wal. Afterwards one file holds everything.`
        : `Every row is already in ${basename(file)}.`;
    if (output !== undefined) {
      const headline = `${counted(allRows(found), 'row')} will be saved in ${basename(output)}`;
      return { ...found, headline, summary, ...outputReadiness(targetOf({ ...request, output }, snapshot, found)) };
    }
    const headline = found.walBytes > 0 ? `${rescued(found)} will be moved into the archive` : NOTHING_TO_RECOVER;
    return { ...found, headline, summary, ...inPlace.readiness([snapshot], found.walBytes), permanent: false };
  });
}

export function recover(request: RecoverRequest, job: Job): Promise<Untimed<RecoverReceipt>> {
  const { file, output } = request;
  if (output === undefined) return recoverInPlace(request, job);
  return readArchive(file, async (snapshot) => {
    const found = await summarise(request, snapshot, job);
    const { problems, checks } = await publishCopy(snapshot, targetOf({ ...request, output }, snapshot, found), job);
    const headline = `Saved ${counted(allRows(found), 'row')} in ${basename(output)}`;
    return receiptOf(
      found,
      { headline, summary: `${basename(file)} was not changed.`, checks },
      damageNotes(file, problems),
    );
  });
}

async function recoverInPlace(request: RecoverRequest, job: Job): Promise<Untimed<RecoverReceipt>> {
  const { file } = request;
  job.step('Checking the archive');
  const { basis, found, problems } = await readArchive(file, async (snapshot) => ({
    basis: inPlace.basisOf(snapshot),
    found: await summarise(request, snapshot, job),
    problems: snapshot.integrity.pageProblems(),
  }));
  const checks = problems.length === 0 ? ['The file passes its integrity check'] : [];
  if (found.walBytes === 0) {
    inPlace.refuseIfBlocked([basis]);
    const words = { headline: NOTHING_TO_RECOVER, summary: `${basename(file)} was not changed.`, checks };
    return receiptOf(found, words, damageNotes(file, problems));
  }

  job.step('Moving the newest rows into the archive');
  inPlace.changeInPlace(basis, job, (editor) => {
    editor.commit();
    // Until this succeeds, the `-wal` still holds all that it did.
    job.aftermath = 'untouched';
    editor.checkpoint();
    job.aftermath = 'changed';
  });
  const rowsAlone = rowsIn(streamsOf(await readWithoutWal(file, (alone) => describeSources(alone, job.encoders))));
  if (rowsAlone === allRows(found)) checks.push('The archive alone holds every row of the preview');
  else problems.push(`it holds ${rowsAlone} rows instead of ${allRows(found)}`);

  const summary = `${basename(file)} now holds ${counted(rowsAlone, 'row')} by itself.`;
  return receiptOf(
    found,
    { headline: `${rescued(found)} moved into the archive`, summary, checks },
    damageNotes(file, problems),
  );
}

function targetOf(request: Pick<Target, 'output' | 'force'>, snapshot: Snapshot, found: RecoverFacts): Target {
  return { ...request, inputs: [snapshot], bytes: snapshot.size().bytes, rows: allRows(found) };
}

async function summarise(
  { file, output, force }: RecoverRequest,
  snapshot: Snapshot,
  job: Job,
): Promise<RecoverFindings> {
  const sources = describeSources(snapshot, job.encoders);
  const pendingBytes = walBytes(snapshot.path);
  const alone = pendingBytes === 0 ? sources : await sourcesWithoutWal(file, job);
  const streams = sources.flatMap((source) => {
    const before = new Map(alone?.find(({ id }) => id === source.id)?.streams.map((stream) => [stream.name, stream]));
    return source.streams.flatMap((stream) => {
      const added = alone && addedRows(stream, before.get(stream.name));
      return added ? { ...placeOf(snapshot, source, stream.name), ...added } : [];
    });
  });
  const liveRows = liveRowsIn(streamsOf(sources));
  return {
    operation: 'recover',
    notes: unfinishedNotes(sources),
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command: commandLine('recover', [file], { '-o': output, '--force': force }),
    rescuedRows: alone ? totalRows(streams) : null,
    sealedRows: rowsIn(streamsOf(sources)) - liveRows,
    liveRows,
    walBytes: pendingBytes,
    output: output ?? null,
  };
}

/** A crash during a checkpoint leaves a main file that makes no sense without its `-wal`. */
async function sourcesWithoutWal(file: string, job: Job): Promise<SourceInfo[] | undefined> {
  try {
    return await readWithoutWal(file, (alone) => describeSources(alone, job.encoders));
  } catch (error) {
    if (isKind(error, 'damaged') || isKind(error, 'not-an-archive')) return undefined;
    throw error;
  }
}

function addedRows(
  stream: StreamInfo,
  before: StreamInfo | undefined,
): (Span & { rows: number; bytes: number }) | undefined {
  const rows = rowsIn([stream]) - rowsIn(before ? [before] : []);
  if (rows <= 0) return undefined;
  const first = before ? earlier(before.last + 1n, stream.last) : stream.first;
  return { rows, first, last: stream.last, bytes: Math.round((bytesIn([stream]) * rows) / rowsIn([stream])) };
}

function unfinishedNotes(sources: readonly SourceInfo[]): Note[] {
  const newest = spanOfSources(sources.filter(({ complete }) => !complete))?.last;
  if (newest === undefined) return [];
  const detail = 'Rows that the recorder had not finished saving cannot be counted.';
  return [info('unfinished', `The newest row is from ${formatTime(newest)} UTC.`, detail)];
}

const allRows = ({ sealedRows, liveRows }: RecoverFacts): number => sealedRows + liveRows;

const rescued = ({ rescuedRows }: RecoverFacts): string =>
  rescuedRows ? counted(rescuedRows, 'rescued row') : 'The newest changes';

function receiptOf(found: RecoverFindings, words: Words, damage: Note[]): Untimed<RecoverReceipt> {
  return { ...found, ...words, notes: [...damage, ...found.notes], outcome: damage.length > 0 ? 'incomplete' : 'done' };
}
