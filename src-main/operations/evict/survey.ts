// Works out a retention pass over one or more archives, and sums it up. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { toNanoseconds } from '../../common/duration.ts';
import { refuse } from '../../common/errors.ts';
import { ALL_TIME, later, type Span, spanOf } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { EvictFacts } from '../../contract/reports.ts';
import { rowsIn, spanOfSources, spanOfStreams, streamsOf } from '../../contract/totals.ts';
import { describeAll } from '../../views/catalog.ts';
import { resolveTime, selectStreams } from '../../views/selection.ts';
import { commandLine, durationFlag, timeFlag } from '../support/command-line.ts';
import { type Basis, basisOf } from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { type Findings, totalBytes, totalRows } from '../support/reporting.ts';
import { planCut, removesAnything, type SourceCut, survivingSpan } from './cut.ts';
import { retentionNotes } from './notes.ts';

type EvictRequest = Request<'evict'>;
export type EvictFindings = Findings & EvictFacts;

export interface ArchiveCut extends Basis {
  cuts: SourceCut[];
  bytes: number;
  freeBytes: number;
  callerEntries: number;
}

const totalEntries = (names: readonly { entries: number }[]): number => sum(names, ({ entries }) => entries);

export function survey(
  snapshots: readonly Snapshot[],
  request: EvictRequest,
  job: Job,
): { archives: ArchiveCut[]; cutoff: bigint } {
  for (const snapshot of snapshots) refuse(snapshot.obstacleToDeleting());
  const owners = describeAll(snapshots, job.encoders);
  const sources = [...owners.keys()];
  const callerStores = new Map(
    [...owners].map(([source, snapshot]) => [source, snapshot.callerStore.totals(source.id)]),
  );
  const callerNames = (source: SourceInfo): string[] => callerStores.get(source)?.map(({ name }) => name) ?? [];
  const cutoff = cutoffOf(request, spanOfSources(sources));
  const selected = selectStreams(sources, request, callerNames);

  const archives = snapshots.map((snapshot) => {
    const own = sources.filter((source) => owners.get(source) === snapshot);
    const cuts = own.map((source) =>
      planCut(snapshot, source, { names: selected.get(source) ?? new Set(), cutoff, dropsUnsealed: false }, job),
    );
    const callerEntries = totalEntries(own.flatMap((source) => callerStores.get(source) ?? []));
    return { ...basisOf(snapshot), ...snapshot.size(), cuts, callerEntries };
  });
  return { archives, cutoff };
}

function cutoffOf({ before, keep = 0n }: EvictRequest, rows: Span | undefined): bigint {
  if (before !== undefined) return resolveTime(before, rows);
  return later(ALL_TIME.from, (rows?.last ?? now()) - toNanoseconds(keep));
}

export function summarise(request: EvictRequest, archives: readonly ArchiveCut[], cutoff: bigint): EvictFindings {
  const sourceCuts = archives.flatMap(({ cuts }) => cuts);
  const sources = sourceCuts.map(({ source }) => source);
  const cuts = sourceCuts.flatMap(({ streams }) => streams);
  const streams = cuts.flatMap(({ place, removed }) => {
    const span = spanOf(removed);
    return span ? { ...place, ...span, rows: totalRows(removed), bytes: totalBytes(removed) } : [];
  });

  const before = {
    oldest: spanOfSources(sources)?.first ?? null,
    rows: rowsIn(streamsOf(sources)),
    callerEntries: sum(archives, ({ callerEntries }) => callerEntries),
    bytes: totalBytes(archives),
  };
  const survivors = cuts.flatMap((cut) => (survivingSpan(cut) ? { ...cut.stream, ...survivingSpan(cut) } : []));
  const freed = totalBytes(streams) + sum(archives, ({ freeBytes }) => freeBytes);
  const after = {
    oldest: spanOfStreams(survivors)?.first ?? null,
    rows: before.rows - totalRows(streams),
    callerEntries: before.callerEntries - totalEntries(sourceCuts.flatMap(({ callerFloors }) => callerFloors)),
    bytes: before.bytes - (sourceCuts.some(removesAnything) ? freed : 0),
  };
  return {
    operation: 'evict',
    notes: retentionNotes(cuts, cutoff),
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command: commandLine('evict', request.files, {
      '--before': timeFlag(request.before),
      '--keep': durationFlag(request.keep),
      '--source': request.sources,
      '--stream': request.streams,
    }),
    cutoff,
    segments: sum(cuts, ({ removed }) => removed.length),
    before,
    after,
  };
}
