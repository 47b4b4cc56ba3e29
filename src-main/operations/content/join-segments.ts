// Lays one copy's segments over those already held, so that each row is there once.

import { ascending } from '../../common/collections.ts';
import type { Span } from '../../common/span.ts';
import { digestRows } from '../../encoders/digest.ts';
import type { Tail } from '../../encoders/tail.ts';
import { decode } from '../../parquet/codec.ts';
import type { Excerpt } from './excerpt.ts';
import { inspect, type Piece, reshaped } from './piece.ts';

export interface OwnedPiece extends Piece {
  owner: Excerpt;
}

export interface Joining {
  /** Undefined where there is no encoder. */
  tail: Tail | undefined;
  /** Hears of rows that are already held. `other` is the copy that has other values there, if it has. */
  onHeld: (rows: Span & { rows: number }, copy: Excerpt, other?: Excerpt) => void;
  /** Throws the reason why the copies cannot be joined. */
  needsEncoder: () => never;
  advance: (bytes: number) => void;
}

const overlap = (a: Span, b: Span): boolean => a.first <= b.last && b.first <= a.last;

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

function resolve(met: OwnedPiece[], piece: OwnedPiece, digests: Digests, joining: Joining): OwnedPiece[] {
  const [only] = met;
  if (!only) return [piece];
  if (
    only.first === piece.first &&
    only.last === piece.last &&
    Buffer.compare(only.read().bytes, piece.read().bytes) === 0
  ) {
    joining.onHeld(piece, piece.owner);
    return met;
  }

  const holders = new Map(met.flatMap((each) => [...digests.of(each).keys()].map((time) => [time, each] as const)));
  const heldRows = holders.size;
  for (const [time, digest] of digests.of(piece)) {
    const holder = holders.get(time);
    const other = holder && digests.of(holder).get(time) !== digest ? holder.owner : undefined;
    if (holder) joining.onHeld({ first: time, last: time, rows: 1 }, piece.owner, other);
    else holders.set(time, piece);
  }
  const resolved = holders.size === heldRows ? met : runsOf(holders, digests, joining);
  digests.keepOnly(resolved.slice(-2));
  return resolved;
}

/** Each unbroken run of one piece's rows becomes a piece. Segments must not overlap, so some may have to be split. */
function runsOf(holders: ReadonlyMap<bigint, OwnedPiece>, digests: Digests, joining: Joining): OwnedPiece[] {
  const runs: { piece: OwnedPiece; times: bigint[] }[] = [];
  for (const [time, piece] of [...holders].sort(([a], [b]) => ascending(a, b))) {
    const last = runs.at(-1);
    if (last?.piece === piece) last.times.push(time);
    else runs.push({ piece, times: [time] });
  }
  const tail = joining.tail ?? joining.needsEncoder();
  return runs.map(({ piece, times }, index) => {
    // A catalog's span can reach past the Parquet rows, and so into a neighbour.
    const crowds = (neighbour: (typeof runs)[number] | undefined): boolean =>
      neighbour !== undefined && neighbour.times.some((time) => overlap(piece, { first: time, last: time }));
    const isIntact = times.length === digests.of(piece).size && !crowds(runs[index - 1]) && !crowds(runs[index + 1]);
    if (isIntact) return piece;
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
