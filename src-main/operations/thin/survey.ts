// Decides which segments are thinned. It is a retention pass whose old segments are replaced rather than removed.

import type { Snapshot } from '../../archive/snapshot.ts';
import { toStep } from '../../common/duration.ts';
import { refuse } from '../../common/errors.ts';
import { overlap, touches } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { spanOfSources, thinnedOf } from '../../contract/totals.ts';
import { consumersOf } from '../../follow/consumers.ts';
import { describeSources } from '../../queries/catalog.ts';
import { resolveRange, rowStreams, selectStreams } from '../../queries/selection.ts';
import { usualInterval } from '../../stream/interval.ts';
import type { Piece } from '../../stream/piece.ts';
import { planCut, refuseUnsoundCut } from '../evict/cut.ts';
import { holdsOn } from '../evict/holds.ts';
import type { SourceCut, StreamCut } from '../evict/pass.ts';
import type { Job } from '../support/job.ts';

export interface ThinSurvey {
  every: bigint;
  cutoff: bigint;
  /** In each, `removed` are the pieces to thin. */
  cuts: SourceCut[];
  /** Those whose encoder does not say that their rows are samples. */
  leftAlone: SourceInfo[];
  /** Those in which a pin keeps some segments as they are. */
  pinned: Set<SourceInfo>;
}

export const intervalOf = (source: SourceInfo, { stream, removed, kept }: StreamCut): bigint =>
  usualInterval([...removed, ...kept], thinnedOf(source, stream.name));

export function survey(snapshot: Snapshot, request: Request<'thin'>, job: Job): ThinSurvey {
  const every = toStep(request.every);
  const isInPlace = request.output === undefined;
  if (isInPlace) refuse(snapshot.obstacleToDeleting());
  const sources = describeSources(snapshot, job.encoders);
  const selected = selectStreams(sources, request);
  const span = spanOfSources(sources);
  const { to: cutoff } = resolveRange({ to: request.before ?? (span?.last ?? 0n) + 1n }, span);
  const consumers = isInPlace && !request.ignoreConsumers ? consumersOf(snapshot, job.encoders) : [];
  const found: ThinSurvey = { every, cutoff, cuts: [], leftAlone: [], pinned: new Set() };

  for (const source of sources) {
    const isSampled = job.encoders.of(source)?.thinnedKeys !== undefined;
    if (!isSampled && selected.get(source)?.size) found.leftAlone.push(source);
    const chosen = (isSampled ? selected.get(source) : undefined) ?? new Set();
    const own = rowStreams(source.streams, chosen).filter(({ supports }) => supports === null);
    const names = new Set(own.map(({ name }) => name));
    const holds = holdsOn(source, names, consumers);
    const rule = { names, cutoff, holds, unsealed: 'seal', ignorePins: true, cutsSegments: true } as const;
    const whole = planCut(snapshot, source, rule, job);
    const streams = whole.streams.map((cut) => {
      const isCoarse = (piece: Piece): boolean =>
        thinnedOf(source, cut.stream.name).some((span) => span.every >= every && overlap(span, piece));
      const isPinned = (piece: Piece): boolean => !request.ignorePins && source.pins.some((pin) => touches(pin, piece));
      const wanted = intervalOf(source, cut) < every ? cut.removed.filter((piece) => !isCoarse(piece)) : [];
      if (wanted.some(isPinned)) found.pinned.add(source);
      const removed = new Set(wanted.filter((piece) => !isPinned(piece)));
      return {
        ...cut,
        removed: [...removed],
        kept: [...cut.removed.filter((piece) => !removed.has(piece)), ...cut.kept],
      };
    });
    const cut = { ...whole, streams, callerFloors: [] };
    refuseUnsoundCut(snapshot, cut, job.encoders);
    found.cuts.push(cut);
  }
  return found;
}
