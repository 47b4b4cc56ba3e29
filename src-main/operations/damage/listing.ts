// Whether the catalog's row for each segment agrees with the segment, and which to believe where it does not.

import { ascending } from '../../common/collections.ts';
import { overlap, type Range, type Span } from '../../common/span.ts';
import type { SegmentInfo } from '../../contract/catalog.ts';

/** The times of a segment's Parquet rows. */
export type Times = Span & { distinct: number; areInOrder: boolean };

export interface Decoded {
  segment: SegmentInfo;
  /** Absent where no encoder says which column is time. */
  times?: Times;
  /** Whether it is in some other format than Parquet. */
  isOpaque?: boolean;
}

export interface Comparison {
  /** The segments that hold rows, in `seq` order, each with the figures that it should have. */
  kept: SegmentInfo[];
  damaged: { segment: SegmentInfo; reason: string }[];
  mislisted: { segment: SegmentInfo; actual: SegmentInfo }[];
}

const isWithin = (inner: Span, outer: Span): boolean => inner.first >= outer.first && inner.last <= outer.last;
const likelySpan = ({ segment, times }: Decoded): Span => (times?.areInOrder ? times : segment);

/**
 * A row that has no values may leave no Parquet row, so the catalog may count more than a segment shows, unless the
 * encoder `keepsEveryRow`. A segment is believed over the catalog only if its times are in order and fit its place.
 */
export function compareWithCatalog(
  decoded: readonly Decoded[],
  keepsEveryRow: boolean,
  walRows: (within: Range) => number,
): Comparison {
  const found: Comparison = { kept: [], damaged: [], mislisted: [] };
  const isParquetStream = decoded.some(({ isOpaque }) => !isOpaque);
  const inOrder = decoded.toSorted((a, b) => ascending(likelySpan(a).first, likelySpan(b).first));
  for (const [index, { segment, times, isOpaque }] of inOrder.entries()) {
    const neighbours = [inOrder[index - 1], inOrder[index + 1]].flatMap((other) => other ?? []);
    const crowds = (span: Span): boolean =>
      neighbours.some((other) => overlap(span, likelySpan(other)) && overlap(span, other.segment));
    if (isOpaque && isParquetStream) {
      found.damaged.push({ segment, reason: 'it is not Parquet, as the others are' });
    } else if (!times) {
      found.kept.push(segment);
    } else if (!isWithin(times, segment) && (!times.areInOrder || crowds(times))) {
      found.damaged.push({ segment, reason: 'its times do not fit its place in the stream' });
    } else {
      const mayReachFurther = (): boolean =>
        !keepsEveryRow &&
        (!crowds(segment) || crowds(times)) &&
        walRows({ from: times.last + 1n, to: segment.last + 1n }) === 0;
      const isSpanRight = isWithin(times, segment) && (isWithin(segment, times) || mayReachFurther());
      const { first, last } = isSpanRight ? segment : times;
      const mostRows = keepsEveryRow ? times.distinct : Number(last - first) + 1;
      const isCountRight = times.areInOrder
        ? segment.rows >= times.distinct && segment.rows <= mostRows
        : segment.rows > 0;
      const actual = { ...segment, first, last, rows: isCountRight ? segment.rows : times.distinct };
      if (!isSpanRight || !isCountRight) found.mislisted.push({ segment, actual });
      found.kept.push(actual);
    }
  }
  found.kept.sort((a, b) => a.seq - b.seq);
  return found;
}
