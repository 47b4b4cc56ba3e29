// Lays one copy's segments over those already held, so that each row is there once.

import { ascending } from '../../common/collections.ts';
import { clauseOf, isKind } from '../../common/errors.ts';
import { overlap, type Span, spanOfTimes } from '../../common/span.ts';
import { digestRows } from '../../encoders/digest.ts';
import { checkDecodes, decode } from '../../parquet/codec.ts';
import { isParquet } from '../../parquet/footer.ts';
import { inspect, type Piece, reshaped } from '../../stream/piece.ts';
import type { Tail } from '../../stream/tail.ts';
import type { Excerpt } from './excerpt.ts';

export interface OwnedPiece extends Piece {
  owner: Excerpt;
}

export interface Joining {
  /** Undefined where there is no encoder. */
  tail: Tail | undefined;
  /** Hears of rows that are already held. `other` is the copy that has other values there, if it has. */
  onHeld: (rows: Span & { rows: number }, copy: Excerpt, other?: Excerpt) => void;
  /** Hears of a segment that does not decode, and so gives way to another copy's. */
  onDamaged: (piece: OwnedPiece, reason: string) => void;
  /** Throws the reason why the copies cannot be joined. */
  needsEncoder: () => never;
  advance: (bytes: number) => void;
}

/** Both lists are in time order, and so is the result. Where the two differ at a time, what is held stays. */
export function overlay(held: readonly OwnedPiece[], incoming: readonly OwnedPiece[], joining: Joining): OwnedPiece[] {
  const passed: OwnedPiece[] = [];
  const ahead = held.toReversed();
  const digests = new Digests(joining);
  for (const piece of incoming) {
    const met: OwnedPiece[] = [];
    for (let next = ahead.at(-1); next && next.first <= piece.last; next = ahead.at(-1)) {
      (next.last < piece.first ? passed : met).push(next);
      ahead.pop();
    }
    for (const each of resolve(met, piece, digests, joining).reverse()) ahead.push(each);
    joining.advance(piece.bytes);
  }
  return [...passed, ...ahead.reverse()];
}

function resolve(overlapping: OwnedPiece[], piece: OwnedPiece, digests: Digests, joining: Joining): OwnedPiece[] {
  const [only] = overlapping;
  if (!only) return [piece];
  if (
    only.first === piece.first &&
    only.last === piece.last &&
    Buffer.compare(only.read().bytes, piece.read().bytes) === 0
  ) {
    joining.onHeld(piece, piece.owner);
    return overlapping;
  }

  const expectsParquet = digests.areByTime || [piece, only].some((each) => isParquet(each.read().bytes));
  const decodes = (each: OwnedPiece): boolean => !expectsParquet || digests.decodes(each);
  const met = overlapping.filter(decodes);
  if (!decodes(piece)) return met;
  if (met.length === 0) return [piece];

  let held = 0;
  for (const holder of met) {
    const [theirs, ours] = [digests.of(holder), digests.of(piece)];
    // One large piece may meet many small ones in turn, so it is the smaller that is walked.
    for (const time of (theirs.size < ours.size ? theirs : ours).keys()) {
      if (!theirs.has(time) || !ours.has(time)) continue;
      const other = theirs.get(time) === ours.get(time) ? undefined : holder.owner;
      joining.onHeld({ first: time, last: time, rows: 1 }, piece.owner, other);
      held++;
    }
  }
  const resolved = held === digests.of(piece).size ? met : runsOf([piece, ...met], digests, joining);
  digests.keepOnly(resolved.slice(-2));
  return resolved;
}

/**
 * Each unbroken run of one piece's rows becomes a piece. Segments must not overlap, so some may have to be split.
 * Of several pieces with a row at one time, the last counts.
 */
function runsOf(pieces: readonly OwnedPiece[], digests: Digests, joining: Joining): OwnedPiece[] {
  const holders = new Map(pieces.flatMap((each) => [...digests.of(each).keys()].map((time) => [time, each] as const)));
  const runs: { piece: OwnedPiece; times: bigint[] }[] = [];
  for (const [time, piece] of [...holders].sort(([a], [b]) => ascending(a, b))) {
    const last = runs.at(-1);
    if (last?.piece === piece) last.times.push(time);
    else runs.push({ piece, times: [time] });
  }
  const tail = joining.tail ?? joining.needsEncoder();
  const isWhole = ({ piece, times }: (typeof runs)[number]): boolean => times.length === digests.of(piece).size;
  // A catalog's span can reach past the Parquet rows, and so into a neighbour.
  const spans = runs.map((run) => (isWhole(run) ? run.piece : spanOfTimes(run.times)));
  return runs.map((run, index) => {
    const { piece, times } = run;
    const isCrowded = [spans[index - 1], spans[index + 1]].some((span) => span && overlap(piece, span));
    if (isWhole(run) && !isCrowded) return piece;
    const cut = { ...reshaped(piece, tail, { times }), owner: piece.owner };
    digests.remember(cut, new Map(times.map((time) => [time, digests.of(piece).get(time) ?? ''])));
    return cut;
  });
}

/** Of the few pieces around the place that the overlay has reached. */
class Digests {
  readonly #joining: Joining;
  readonly #known = new Map<Piece, Map<bigint, string>>();

  constructor(joining: Joining) {
    this.#joining = joining;
  }

  get areByTime(): boolean {
    return this.#joining.tail?.encoder.timeColumn !== undefined;
  }

  /** One that does not is reported. */
  decodes(piece: OwnedPiece): boolean {
    try {
      if (this.areByTime) this.of(piece);
      else inspect(piece, checkDecodes);
      return true;
    } catch (error) {
      if (!isKind(error, 'damaged') || !isKind(error.cause, 'damaged')) throw error;
      this.#joining.onDamaged(piece, clauseOf(error.cause));
      return false;
    }
  }

  of(piece: Piece): Map<bigint, string> {
    const { tail, needsEncoder } = this.#joining;
    const known =
      this.#known.get(piece) ?? (tail && inspect(piece, (bytes) => digestRows(tail.encoder, decode(bytes))));
    return this.remember(piece, known ?? needsEncoder());
  }

  remember(piece: Piece, digests: Map<bigint, string>): Map<bigint, string> {
    this.#known.set(piece, digests);
    return digests;
  }

  keepOnly(pieces: readonly Piece[]): void {
    for (const piece of this.#known.keys()) if (!pieces.includes(piece)) this.#known.delete(piece);
  }
}
