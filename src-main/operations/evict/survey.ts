// Works out a retention pass over one or more archives. It only reads.

import { occupantOf } from '../../archive/publish-file.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { toNanoseconds } from '../../common/duration.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { ALL_TIME, later, type Span, spanOf } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import { toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { spanOfSources, streamsOf } from '../../contract/totals.ts';
import { consumersOf } from '../../follow/consumers.ts';
import { describeAll, describeQuietly } from '../../queries/catalog.ts';
import { resolveTime, selectStreams } from '../../queries/selection.ts';
import { refuseHiddenRows, refuseMislistedSegments } from '../../stream/hidden-rows.ts';
import { placeOf } from '../../stream/losses.ts';
import { soundBasisOf } from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { type PassedOver, sizeLeftBy } from '../support/passing-over.ts';
import { tokenOf } from '../support/plan-token.ts';
import { goneFrom, planCut, refuseUnsoundCut } from './cut.ts';
import { holdsOn } from './holds.ts';
import { requireUuid } from './leaving.ts';
import type { ArchiveCut, SourceCut, Survey } from './pass.ts';
import { fitting } from './size.ts';

type EvictRequest = Request<'evict'>;

export const totalEntries = (names: readonly { entries: number }[]): number => sum(names, ({ entries }) => entries);

/** The archives that are passed over count towards the size. A sound one may also have the newest row. */
export function survey(
  snapshots: readonly Snapshot[],
  request: EvictRequest,
  passedOver: readonly PassedOver[],
  job: Job,
): Survey {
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

  const bases = new Map(snapshots.map((snapshot) => [snapshot, soundBasisOf(snapshot)]));

  const sourcesBySnapshot = Map.groupBy(sources, (source) => owners.get(source));

  const surveyAt = (cutoff: bigint): Survey => {
    const archives = [...bases].map(([snapshot, basis]) => {
      const own = sourcesBySnapshot.get(snapshot) ?? [];
      const cuts = own.map((source) => {
        const names = selected.get(source) ?? new Set();
        const holds = holdsOn(source, names, consumers.get(snapshot) ?? []);
        return planCut(snapshot, source, { names, cutoff, unsealed, ignorePins, holds, cutsSegments: true }, job);
      });
      const callerNames = own.flatMap((source) => callerStores.get(source) ?? []);
      const fixedBytes = sum(own, ({ metadata }) => [...metadata].join().length) + snapshot.documents.bytes();
      return { ...basis, ...snapshot.size(), fixedBytes, cuts, callerNames };
    });
    return { archives, passedOver, cutoff };
  };
  const start = spanOf([...streamsOf(sources), ...[...callerStores.values()].flat()])?.first ?? now();
  const otherSpans = passedOver.flatMap(({ summary, cause }) => (cause.kind === 'damaged' ? [] : (summary.span ?? [])));
  const otherBytes = sum(passedOver, ({ summary }) => summary.bytes);
  const pass =
    request.maxSize === undefined
      ? surveyAt(cutoffOf(request, spanOf([spanOfSources(sources) ?? [], otherSpans].flat())))
      : fitting(sizeLeftBy(otherBytes, toBytes(request.maxSize)), surveyAt(start), surveyAt);
  snapshots.forEach((snapshot, index) => {
    for (const cut of pass.archives[index]?.cuts ?? []) refuseUnsoundCut(snapshot, cut, job.encoders);
  });
  return pass;
}

/** Throws if a pass over this archive could be refused for damage, at any cutoff. */
export function refuseUnsoundArchive(snapshot: Snapshot, { cold }: EvictRequest, job: Job): void {
  refuse(snapshot.obstacleToDeleting());
  soundBasisOf(snapshot);
  for (const source of describeQuietly(snapshot, job.encoders)) {
    if (cold !== undefined) requireUuid(snapshot, source);
    for (const { name } of source.streams) {
      const place = placeOf(snapshot, source, name);
      refuseHiddenRows(snapshot, place, job.encoders.of(source));
      refuseMislistedSegments(snapshot, place, job.encoders.of(source), ALL_TIME);
    }
  }
}

/** Positions are not in the archive, so a consumer may have started, or been reset, though the archive is as planned. */
export function refuseNewHolds(snapshot: Snapshot, cuts: readonly SourceCut[], job: Job): void {
  const consumers = consumersOf(snapshot, job.encoders);
  for (const { source, streams, cutoff } of cuts) {
    const names = new Set(streams.flatMap((cut) => (goneFrom(cut).length > 0 ? cut.stream.name : [])));
    const hold = holdsOn(source, names, consumers).find(({ from }) => from < cutoff);
    if (hold) throw new CambiumError('changed', `The consumer ${hold.consumer} now needs rows that were to go.`);
  }
}

function cutoffOf({ before, keep = 0n }: EvictRequest, rows: Span | undefined): bigint {
  if (before !== undefined) return resolveTime(before, rows);
  return later(ALL_TIME.from, (rows?.last ?? now()) - toNanoseconds(keep));
}

type Timed = Pick<EvictRequest, 'before' | 'keep' | 'maxSize' | 'cold' | 'expect'>;

const followsClock = ({ before }: Timed): boolean => typeof before === 'string' && /^\s*now/i.test(before);

/** A cutoff moves between a preview and its run if it follows the clock, or a live archive. The token then carries it. */
export function atPlannedCutoff<Own extends Timed>(request: Own): Own {
  const [, cutoff] = /@(-?\d{1,19})$/.exec(request.expect ?? '') ?? [];
  return cutoff === undefined ? request : { ...request, before: BigInt(cutoff), maxSize: undefined };
}

/** `more` is whatever else decides what becomes of the rows. */
export function passToken(
  {
    archives,
    cutoff,
    passedOver = [],
  }: { archives: Pick<ArchiveCut, 'cuts' | 'revision'>[]; cutoff: bigint; passedOver?: readonly PassedOver[] },
  request: Timed,
  more?: unknown,
): string {
  const effect = archives
    .flatMap(({ cuts }) => cuts)
    .map(({ streams, callerFloors }) => [
      streams.map((cut) => goneFrom(cut).map(({ first, last }) => [first, last])),
      callerFloors.map(({ name, entries }) => [name, entries]),
    ]);
  const { before, keep, maxSize, cold } = request;
  const relied = [effect, cold && occupantOf(cold), more];
  if (!followsClock(request) && passedOver.length === 0) return tokenOf(archives, relied);
  return `${tokenOf(archives, [relied, before, keep, maxSize])}@${cutoff}`;
}
