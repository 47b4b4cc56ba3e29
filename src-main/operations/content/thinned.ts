// Where one copy of a source was thinned and another has more of the same time, the fuller one counts.

import { ALL_TIME, clipped, includes, overlap, type Span, spanOf, without } from '../../common/span.ts';
import type { Thinned } from '../../contract/catalog.ts';
import { thinnedOf } from '../../contract/totals.ts';
import { usualInterval } from '../../stream/interval.ts';
import { type Piece, reshaped, timesOf } from '../../stream/piece.ts';
import type { Tail } from '../../stream/tail.ts';
import type { Excerpt } from './excerpt.ts';

/** 0 where every sample is there. */
const stepOf = ({ source }: Excerpt, stream: string, span: Span): bigint =>
  thinnedOf(source, stream).find((each) => overlap(each, span))?.every ?? 0n;

/** The time of which other copies have more samples than one for each `every`. */
function finerThan(every: bigint, stream: string, others: readonly Excerpt[]): Span[] {
  return others.flatMap((copy) => {
    const { pieces = [], live } = copy.streams.get(stream) ?? {};
    const finer = [...pieces, ...(live ? [live] : [])].filter((run) => stepOf(copy, stream, run) < every);
    // Neighbours are one stretch if there is no room between them for a row that this copy lacks.
    const longestBreak = (3n * usualInterval(finer, thinnedOf(copy.source, stream))) / 2n;
    const spans: Span[] = [];
    for (const { first, last } of finer) {
      const latest = spans.at(-1);
      if (latest && first - latest.last <= longestBreak) latest.last = last;
      else spans.push({ first, last });
    }
    return spans;
  });
}

/** One copy's pieces of a stream, without the thinned rows that others have in full. */
export function withoutSuperseded(
  copy: Excerpt,
  stream: string,
  copies: readonly Excerpt[],
  tail: Tail | undefined,
): Piece[] {
  const pieces = copy.streams.get(stream)?.pieces ?? [];
  const others = copies.filter((other) => other !== copy);
  if (!tail || others.length === 0 || copy.source.thinned.length === 0) return pieces;
  return pieces.flatMap((piece) => {
    const finer = finerThan(stepOf(copy, stream, piece), stream, others).filter((span) => overlap(span, piece));
    if (finer.length === 0) return piece;
    const times = [...(timesOf(piece, tail.encoder, ALL_TIME) ?? [])];
    return without<Span>(piece, finer).flatMap(({ first, last }) => {
      const own = times.filter((time) => includes({ from: first, to: last + 1n }, time));
      return own.length > 0 ? reshaped(piece, tail, { times: own }) : [];
    });
  });
}

/** What is still thinned once the copies are joined. */
export function thinnedOnceJoined(copies: readonly Excerpt[]): Thinned[] {
  return copies.reduce<Thinned[]>((held, copy) => {
    const others = copies.filter((other) => other !== copy);
    const own = copy.source.thinned.flatMap((span) => {
      const { stream, every } = span;
      const covered = [...finerThan(every, stream, others), ...held.filter((each) => each.stream === stream)];

      return clipped(span, spanOf(copy.streams.get(stream)?.pieces ?? [])).flatMap((part) => without(part, covered));
    });
    return [...held, ...own];
  }, []);
}
