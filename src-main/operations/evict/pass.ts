// What a retention pass removes and keeps, by stream, source and archive.

import type { CallerTotals } from '../../archive/caller-store.ts';
import type { Pin, SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import type { Place } from '../../stream/losses.ts';
import type { Piece } from '../../stream/piece.ts';
import type { Tail } from '../../stream/tail.ts';
import type { Run } from '../content/excerpt.ts';
import type { Basis } from '../support/in-place.ts';
import type { PassedOver } from '../support/passing-over.ts';
import type { Hold } from './holds.ts';

export interface StreamCut {
  place: Place;
  stream: StreamInfo;
  isSelected: boolean;
  /** One without a `seq` is made by sealing live rows first, or is half of the `split`. */
  removed: Piece[];
  kept: Piece[];
  /** The segment that is cut at the cutoff. */
  split?: { seq: number; halves: Piece[]; tail: Tail };
  /** Those of `kept` that are old enough to go, but that another stream's rows need. */
  needed: Piece[];
  /** Runs of live rows that go. */
  dropped: Run[];
  /** The live rows that stay. */
  live: Run | undefined;
  /** How many of those are older than the cutoff. */
  oldLiveRows: number;
}

export interface SourceCut {
  source: SourceInfo;
  /** As asked, or earlier because of one of these. */
  cutoff: bigint;
  pins: Pin[];
  holds: Hold[];
  streams: StreamCut[];
  /** The caller store's names that lose entries, each with the time from which it keeps them. */
  callerFloors: { name: string; floor: bigint; entries: number; bytes: number }[];
}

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
  passedOver: readonly PassedOver[];
  cutoff: bigint;
}
