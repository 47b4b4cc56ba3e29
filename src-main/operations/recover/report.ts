// The account of a recovery, for its plan and its receipt alike: saved, rescued, lost and unknown.

import type { StreamKey } from '../../archive/records.ts';
import { getOrAdd, sum } from '../../common/collections.ts';
import { earlier, spanOf } from '../../common/span.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { Hole, SourceInfo } from '../../contract/catalog.ts';
import { wholeHole } from '../../contract/holes.ts';
import type { RecoverFacts, StreamAccount } from '../../contract/facts.ts';
import type { Omission, Report } from '../../contract/reports.ts';
import { bytesIn, rowsIn } from '../../contract/totals.ts';
import { omission, type Place, unreadableRows } from '../../stream/losses.ts';
import { type Findings, totalRows } from '../support/reporting.ts';
import { needsMending, sealedRowsOf, type StreamAssessment } from './assess.ts';
import type { Evidence } from './evidence.ts';
import { recoveryNotes } from './notes.ts';

export type RecoverFindings = Findings & RecoverFacts;

export const isNeeded = ({ walBytes, assessment, salvaged }: Evidence): boolean =>
  walBytes > 0 || salvaged !== undefined || needsMending(assessment);

export function summarise({ file, output }: Request<'recover'>, evidence: Evidence): RecoverFindings {
  const { assessment, withoutWal, aside } = evidence;
  const own = <Placed extends Place>(placed: Placed): Placed => ({ ...placed, file });
  const rescued = assessment.streams.flatMap((stream) => (withoutWal ? rescuedFrom(stream, withoutWal) : [])).map(own);
  const leftOut = lostIn(evidence).map(own);
  const holes = holesIn(evidence);
  return {
    operation: 'recover',
    notes: recoveryNotes(evidence, leftOut, holes),
    rows: totalRows(rescued),
    streams: rescued,
    leftOut,
    rescuedRows: withoutWal ? totalRows(rescued) : null,
    sealedRows: sum(assessment.streams, sealedRowsOf),
    liveRows: sum(assessment.streams, ({ liveRows }) => liveRows),
    lostRows: totalRows(leftOut),
    accounts: accountsOf(evidence, rescued, leftOut, holes),
    holes,
    needed: isNeeded(evidence),
    salvaged: evidence.salvaged !== undefined,
    setAside: aside.count > 0 ? aside.path : null,
    walBytes: evidence.walBytes,
    output: output ?? null,
  };
}

function rescuedFrom({ place, stream, span }: StreamAssessment, withoutWal: readonly SourceInfo[]): Report['streams'] {
  const before = withoutWal.find(({ id }) => id === place.sourceId)?.streams.find(({ name }) => name === stream.name);
  const rows = rowsIn([stream]) - rowsIn(before ? [before] : []);
  if (rows <= 0 || !span) return [];
  const first = before ? earlier(before.last + 1n, span.last) : span.first;
  return [{ ...place, rows, first, last: span.last, bytes: Math.round((bytesIn([stream]) * rows) / rowsIn([stream])) }];
}

function placeIn({ assessment }: Evidence, { sourceId, stream }: StreamKey): Place {
  const { uuid = null, name = `source ${sourceId}` } =
    assessment.sources.find(({ source }) => source.id === sourceId)?.source ?? {};
  return { file: '', sourceId, source: uuid, sourceName: name, stream };
}

function lostIn(evidence: Evidence): Omission[] {
  const examined = evidence.assessment.streams.flatMap(({ place, damaged, unreadableRows: unreadable }) => [
    ...damaged
      .filter(({ lostRows }) => lostRows > 0)
      .map(({ segment, lostRows: rows, reason }) => omission(place, { ...segment, rows }, 'damaged-segment', reason)),
    ...unreadableRows(place, { unreadable, droppedValues: [] }),
  ]);
  const salvaged = (evidence.salvaged?.lost ?? []).map((run) =>
    omission(placeIn(evidence, run), run, 'damaged-pages', 'their pages are gone or overwritten'),
  );
  return [...examined, ...salvaged];
}

function holesIn({ assessment, wal, salvaged }: Evidence): Hole[] {
  const { orphanIndexes } = assessment;
  const holes = [...(salvaged?.holes ?? [])];
  if (!salvaged && orphanIndexes > 0)
    holes.push(wholeHole(`The caller indexes of ${counted(orphanIndexes, 'segment')} are left, but not the rows`));
  if (wal && wal.outdated.size > 0)
    holes.push(wholeHole('A write in the middle of the -wal is damaged, and what it changed may be missing'));
  if (wal?.ending === 'torn') {
    const after = spanOf(assessment.streams.flatMap(({ span }) => span ?? []))?.last ?? null;
    holes.push({ ...wholeHole('The last write was cut off part-way, and its rows cannot be counted'), after });
  }
  return holes;
}

function accountsOf(evidence: Evidence, rescued: Report['streams'], lost: Omission[], holes: Hole[]): StreamAccount[] {
  const accounts = new Map<string, StreamAccount>();
  const of = ({ sourceId, stream }: StreamKey): StreamAccount => {
    const { source, sourceName } = placeIn(evidence, { sourceId, stream });
    const blank = {
      sourceId,
      source,
      sourceName,
      stream,
      saved: 0,
      rescued: 0,
      lost: 0,
      lostSegments: 0,
      isUncertain: false,
      span: null,
    };
    return getOrAdd(accounts, `${sourceId}:${stream}`, () => blank);
  };
  for (const each of evidence.assessment.streams)
    Object.assign(of(each.place), { saved: sealedRowsOf(each) + each.liveRows, span: each.span ?? null });
  for (const each of rescued) of(each).rescued += each.rows;
  for (const each of lost) of(each).lost += each.rows;
  for (const { sourceId, stream, segments = 0 } of holes) {
    if (sourceId === null || stream === null) continue;
    const account = of({ sourceId, stream });
    account.isUncertain = true;
    account.lostSegments += segments;
  }
  return [...accounts.values()];
}
