// Works out a retention pass over one or more archives. It only reads.

import type { CallerTotals } from '../../archive/caller-store.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { toNanoseconds } from '../../common/duration.ts';
import { refuse } from '../../common/errors.ts';
import { ALL_TIME, earlier, later, type Span, spanOf } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import { toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { ConsumerInfo } from '../../contract/following.ts';
import { spanOfSources, streamsOf } from '../../contract/totals.ts';
import { consumersOf } from '../../follow/consumers.ts';
import { describeAll } from '../../views/catalog.ts';
import { resolveTime, selectStreams } from '../../views/selection.ts';
import { type Basis, basisOf } from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { type Hold, planCut, type SourceCut } from './cut.ts';
import { fitting } from './size.ts';

type EvictRequest = Request<'evict'>;

export interface ArchiveCut extends Basis {
  cuts: SourceCut[];
  bytes: number;
  freeBytes: number;
  /** What no pass removes: metadata and documents. */
  fixedBytes: number;
  callerNames: CallerTotals[];
}

export interface Survey {
  archives: ArchiveCut[];
  cutoff: bigint;
}

export const totalEntries = (names: readonly { entries: number }[]): number => sum(names, ({ entries }) => entries);

export function survey(snapshots: readonly Snapshot[], request: EvictRequest, job: Job): Survey {
  const { unsealed = 'keep', ignorePins = false } = request;
  for (const snapshot of snapshots) refuse(snapshot.obstacleToDeleting());
  const owners = describeAll(snapshots, job.encoders);
  const sources = [...owners.keys()];
  const callerStores = new Map(
    [...owners].map(([source, snapshot]) => [source, snapshot.callerStore.totals(source.id)]),
  );
  const namesOf = (source: SourceInfo): string[] => callerStores.get(source)?.map(({ name }) => name) ?? [];
  const selected = selectStreams(sources, request, namesOf);

  const consumers = new Map(
    snapshots.map((each) => [each, request.ignoreConsumers ? [] : consumersOf(each, job.encoders)]),
  );

  const surveyAt = (cutoff: bigint): Survey => {
    const archives = snapshots.map((snapshot) => {
      const own = sources.filter((source) => owners.get(source) === snapshot);
      const cuts = own.map((source) => {
        const names = selected.get(source) ?? new Set();
        const holds = holdsOn(source, names, consumers.get(snapshot) ?? []);
        return planCut(snapshot, source, { names, cutoff, unsealed, ignorePins, holds }, job);
      });
      const callerNames = own.flatMap((source) => callerStores.get(source) ?? []);
      const fixedBytes = sum(own, ({ metadata }) => [...metadata].join().length) + snapshot.documents.bytes();
      return { ...basisOf(snapshot), ...snapshot.size(), fixedBytes, cuts, callerNames };
    });
    return { archives, cutoff };
  };
  if (request.maxSize === undefined) return surveyAt(cutoffOf(request, spanOfSources(sources)));
  const start = spanOf([...streamsOf(sources), ...[...callerStores.values()].flat()])?.first ?? now();
  return fitting(toBytes(request.maxSize), surveyAt(start), surveyAt);
}

function holdsOn({ id }: SourceInfo, names: ReadonlySet<string>, consumers: readonly ConsumerInfo[]): Hold[] {
  return consumers.flatMap(({ name, streams }) => {
    const unread = streams.filter(
      ({ sourceId, stream, rowsBehind }) => sourceId === id && names.has(stream) && rowsBehind > 0,
    );
    return unread.length > 0 ? { consumer: name, from: unread.map(({ position }) => position).reduce(earlier) } : [];
  });
}

function cutoffOf({ before, keep = 0n }: EvictRequest, rows: Span | undefined): bigint {
  if (before !== undefined) return resolveTime(before, rows);
  return later(ALL_TIME.from, (rows?.last ?? now()) - toNanoseconds(keep));
}
