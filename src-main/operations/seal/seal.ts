import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import { sum } from '../../common/collections.ts';
import { hint } from '../../common/hints.ts';
import { counted, formatSize, listed, SAFE_BUT_UNREADABLE } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SealFacts, SealPlan, SealReceipt } from '../../contract/facts.ts';
import type { Draft, Omission } from '../../contract/reports.ts';
import { droppedValues, unreadableRows } from '../../stream/losses.ts';
import { beginningAhead } from '../../stream/tail.ts';
import { outcomeOf } from '../content/notes.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { refuseIfStale, tokenOf } from '../support/plan-token.ts';
import {
  droppedValueNotes,
  type Findings,
  omissionNotes,
  streamEntry,
  totalBytes,
  totalRows,
} from '../support/reporting.ts';
import { type Candidate, findTails, type Outcome, rehearse, sealTail } from './tails.ts';

type SealRequest = Request<'seal'>;
type SealFindings = Findings & SealFacts;

export function plan(request: SealRequest, job: Job): Promise<Draft<SealPlan>> {
  return readArchive(request.file, (snapshot) => {
    const { candidates, unknown } = findTails(snapshot, request, job.encoders);
    const advance = meter(job, totalRows(candidates));
    const outcomes = candidates.map((candidate) =>
      rehearse(snapshot, candidate, (rows) => advance(`Reading ${candidate.key.stream}`, rows)),
    );
    const found = summarise(request, outcomes, unknown);
    const permanent = found.droppedRows + found.droppedValues > 0;
    const sealing = `${counted(found.rows, 'row')} will be sealed into ${counted(found.segments, 'segment')}`;
    const dropping = permanent ? `, and ${whatIsDropped(found)} deleted for good` : '';
    const purpose = 'Seal packs the newest rows into Parquet segments, which are smaller and open in other tools.';
    return {
      ...found,
      headline: hasEffect(found) ? sealing + dropping : nothingToSeal(found),
      summary: permanent ? purpose : `${purpose} No rows are removed.`,
      // Each segment is written to the `-wal` first, and then to the archive.
      ...inPlace.readiness([snapshot], 2 * totalBytes(found.streams)),
      permanent,
      token: planToken(inPlace.soundBasisOf(snapshot), candidates),
    };
  });
}

export async function run(request: SealRequest, job: Job): Promise<Draft<SealReceipt>> {
  const name = basename(request.file);
  const { basis, candidates, unknown } = await readArchive(request.file, (snapshot) => ({
    basis: inPlace.soundBasisOf(snapshot),
    ...findTails(snapshot, request, job.encoders),
  }));
  refuseIfStale(planToken(basis, candidates), request.expect);
  if (candidates.length === 0) {
    inPlace.refuseIfBlocked([basis]);
    return receiptOf(summarise(request, [], unknown), `${name} was not changed.`);
  }

  if (request.dropUnreadable) job.requireConsent();
  return inPlace.changeInPlace(basis, job, (editor) => {
    editor.ignoreReferences();
    const advance = meter(job, totalRows(candidates));
    const outcomes = Array.from(beginningAhead(editor, candidates), (candidate) =>
      sealTail(editor, candidate, (rows) => advance(`Sealing ${candidate.key.stream}`, rows)),
    );
    const found = summarise(request, outcomes, unknown);
    if (!hasEffect(found)) return receiptOf(found, `No row of ${name} was changed.`);
    found.notes.push(...inPlace.saveAll([{ editor }], job).notes);
    return receiptOf(found, `${name} is now ${formatSize(editor.size().bytes)}.`);
  });
}

function planToken(basis: inPlace.Basis, candidates: readonly Candidate[]): string {
  const effect = candidates.map(({ key, dropUnreadable }) => [key.sourceId, key.stream, dropUnreadable]);
  return tokenOf([basis], effect);
}

function summarise(request: SealRequest, outcomes: readonly Outcome[], unknown: readonly Omission[]): SealFindings {
  const sealed = outcomes.filter(({ isSealed }) => isSealed);
  const leftOut = [...unknown, ...outcomes.flatMap(({ place, losses }) => unreadableRows(place, losses))];
  const dropped = outcomes.flatMap(({ place, losses }) => droppedValues(place, losses));
  const streams = sealed.flatMap(({ place, segments }) => streamEntry(place, segments));

  const fate = (reason: Omission['reason']): string => {
    if (reason === 'no-encoder') return SAFE_BUT_UNREADABLE;
    if (request.dropUnreadable) return 'They are deleted for good, so that the rest can be sealed.';
    return `Those streams are not sealed at all, unless these are deleted${hint({ field: 'dropUnreadable' })}.`;
  };
  return {
    operation: 'seal',
    notes: [...omissionNotes(leftOut, fate), ...droppedValueNotes(dropped, fate('unreadable-rows'))],
    rows: totalRows(streams),
    streams,
    leftOut,
    segments: sum(sealed, ({ segments }) => segments.length),
    droppedRows: sum(sealed, ({ losses }) => losses.unreadable.size),
    droppedValues: request.dropUnreadable ? dropped.length : 0,
  };
}

const hasEffect = ({ rows, droppedRows }: SealFindings): boolean => rows + droppedRows > 0;

const whatIsDropped = ({ droppedRows, droppedValues: values }: SealFindings): string =>
  listed([
    ...(droppedRows > 0 ? [counted(droppedRows, 'unreadable row')] : []),
    ...(values > 0 ? [counted(values, 'value')] : []),
  ]);

const nothingToSeal = (found: SealFindings): string =>
  outcomeOf(found) === 'incomplete' ? 'No rows can be sealed' : 'There is nothing to seal';

function receiptOf(found: SealFindings, summary: string): Draft<SealReceipt> {
  const sealed = `Sealed ${counted(found.rows, 'row')} into ${counted(found.segments, 'segment')}`;
  const dropping = whatIsDropped(found) && `, and deleted ${whatIsDropped(found)}`;
  const checks = ['Every new segment opens and reads', 'Every row that was not yet sealed is accounted for'];
  return {
    ...found,
    headline: hasEffect(found) ? sealed + dropping : nothingToSeal(found),
    summary,
    outcome: outcomeOf(found),
    checks: found.segments > 0 ? checks : [],
  };
}
