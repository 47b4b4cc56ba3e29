// Works out a retention pass over one or more archives. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { ascending, sum } from '../../common/collections.ts';
import { toNanoseconds } from '../../common/duration.ts';
import { refuse } from '../../common/errors.ts';
import { ALL_TIME, later, type Span } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import { toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { describeAll } from '../../views/catalog.ts';
import { resolveTime, selectStreams } from '../../views/selection.ts';
import { type Basis, basisOf } from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { totalBytes } from '../support/reporting.ts';
import { goneFrom, planCut, type SourceCut } from './cut.ts';

type EvictRequest = Request<'evict'>;

export interface ArchiveCut extends Basis {
  cuts: SourceCut[];
  bytes: number;
  freeBytes: number;
  callerEntries: number;
}

export interface Survey {
  archives: ArchiveCut[];
  cutoff: bigint;
}

/** Deleted rows leave some pages partly empty, and the record of the pass takes some room. */
const SLACK_BYTES = 16 * 1024;

export const totalEntries = (names: readonly { entries: number }[]): number => sum(names, ({ entries }) => entries);

/** An estimate, which errs on the high side. */
export function bytesAfter({ bytes, freeBytes, cuts }: ArchiveCut): number {
  const gone = totalBytes(cuts.flatMap(({ streams }) => streams.flatMap(goneFrom)));
  return bytes - freeBytes - Math.max(0, gone - SLACK_BYTES);
}

export function survey(snapshots: readonly Snapshot[], request: EvictRequest, job: Job): Survey {
  const { unsealed = 'keep', ignorePins = false } = request;
  for (const snapshot of snapshots) refuse(snapshot.obstacleToDeleting());
  const owners = describeAll(snapshots, job.encoders);
  const sources = [...owners.keys()];
  const callerStores = new Map(
    [...owners].map(([source, snapshot]) => [source, snapshot.callerStore.totals(source.id)]),
  );
  const callerNames = (source: SourceInfo): string[] => callerStores.get(source)?.map(({ name }) => name) ?? [];
  const selected = selectStreams(sources, request, callerNames);

  const surveyAt = (cutoff: bigint): Survey => {
    const archives = snapshots.map((snapshot) => {
      const own = sources.filter((source) => owners.get(source) === snapshot);
      const cuts = own.map((source) => {
        const names = selected.get(source) ?? new Set();
        return planCut(snapshot, source, { names, cutoff, unsealed, ignorePins }, job);
      });
      const callerEntries = totalEntries(own.flatMap((source) => callerStores.get(source) ?? []));
      return { ...basisOf(snapshot), ...snapshot.size(), cuts, callerEntries };
    });
    return { archives, cutoff };
  };
  if (request.maxSize === undefined) return surveyAt(cutoffOf(request, spanOfSources(sources)));
  return fitting(toBytes(request.maxSize), surveyAt, spanOfSources(sources)?.first ?? now());
}

function cutoffOf({ before, keep = 0n }: EvictRequest, rows: Span | undefined): bigint {
  if (before !== undefined) return resolveTime(before, rows);
  return later(ALL_TIME.from, (rows?.last ?? now()) - toNanoseconds(keep));
}

/** The pass with the earliest cutoff that brings the archives down to `maxBytes`, or else as near as any can. */
function fitting(maxBytes: number, surveyAt: (cutoff: bigint) => Survey, start: bigint): Survey {
  const excessOf = ({ archives }: Survey): number => sum(archives, bytesAfter) - maxBytes;
  let best = surveyAt(start);
  if (excessOf(best) <= 0) return best;

  const everything = surveyAt(ALL_TIME.to).archives.flatMap(({ cuts }) => cuts.flatMap(({ streams }) => streams));
  const removable = everything.flatMap(goneFrom).sort((a, b) => ascending(b.last, a.last));
  // Some of what is counted here turns out to be needed by the rows that stay, so it may take several rounds.
  for (let excess = excessOf(best); excess > 0 && removable.length > 0; excess = excessOf(best)) {
    let { cutoff } = best;
    for (let next = removable.at(-1); next && (excess > 0 || next.last < cutoff); next = removable.at(-1)) {
      cutoff = next.last + 1n;
      excess -= next.bytes;
      removable.pop();
    }
    best = surveyAt(cutoff);
  }
  return best;
}
