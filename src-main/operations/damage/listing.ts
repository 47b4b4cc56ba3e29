// Whether the catalog's row for each segment agrees with the segment, and which to believe where it does not.

import { ascending } from '../../common/collections.ts';
import { later, overlap, type Range, type Span } from '../../common/span.ts';
import type { SegmentInfo } from '../../contract/catalog.ts';

/** The times of a segment's Parquet rows. */
export type Times = Span & { distinct: number; areInOrder: boolean };

export interface Decoded {
  segment: SegmentInfo;
  /** Absent where no encoder says which column is time. */
  times?: Times;
  /** Absent where it was not read. */
  format?: 'parquet' | 'other';
}

export interface Comparison {
  /** The segments that hold rows, in `seq` order, each with the figures that it should have. */
  kept: SegmentInfo[];
  damaged: { segment: SegmentInfo; reason: string }[];
  mislisted: { segment: SegmentInfo; actual: SegmentInfo }[];
}

const isWithin = (inner: Span, outer: Span): boolean => inner.first >= outer.first && inner.last <= outer.last;
const likelySpan = ({ segment, times }: Decoded): Span => (times?.areInOrder ? times : segment);

interface Surroundings {
  /** Whether a span would run into the segment before or after. */
  crowds: (span: Span) => boolean;
  walRows: (within: Range) => number;
  /** Unless the encoder says this, a row without values may leave no Parquet row, and the catalog may count more. */
  keepsEveryRow: boolean;
}

export function compareWithCatalog(
  decoded: readonly Decoded[],
  keepsEveryRow: boolean,
  walRows: Surroundings['walRows'],
): Comparison {
  const found: Comparison = { kept: [], damaged: [], mislisted: [] };
  const isParquetStream = 2 * decoded.filter(({ format }) => format === 'parquet').length > decoded.length;
  const inOrder = decoded.toSorted((a, b) => ascending(likelySpan(a).first, likelySpan(b).first));
  for (const [index, { segment, times, format }] of inOrder.entries()) {
    const neighbours = [inOrder[index - 1], inOrder[index + 1]].flatMap((other) => other ?? []);
    const crowds = (span: Span): boolean =>
      neighbours.some((other) => overlap(span, likelySpan(other)) && overlap(span, other.segment));
    const around = { crowds, walRows, keepsEveryRow };
    if (format === 'other' && isParquetStream) {
      found.damaged.push({ segment, reason: 'it is not Parquet, as the others are' });
    } else if (times && !isCredible(times, segment, around)) {
      found.damaged.push({ segment, reason: 'its times do not fit its place in the stream' });
    } else {
      const actual = times ? listingFor(times, segment, around) : segment;
      if (actual !== segment) found.mislisted.push({ segment, actual });
      found.kept.push(actual);
    }
  }
  found.kept.sort((a, b) => a.seq - b.seq);
  return found;
}

/** A segment is believed over the catalog only if its times are in order, and would cover no other rows. */
function isCredible(times: Times, listed: SegmentInfo, { crowds, walRows }: Surroundings): boolean {
  const newlyCovered = { from: later(listed.last + 1n, times.first), to: times.last + 1n };
  return isWithin(times, listed) || (times.areInOrder && !crowds(times) && walRows(newlyCovered) === 0);
}

/** `listed` itself, if that is right. */
function listingFor(times: Times, listed: SegmentInfo, { crowds, walRows, keepsEveryRow }: Surroundings): SegmentInfo {
  const mayReachFurther = (): boolean =>
    !keepsEveryRow &&
    (!crowds(listed) || crowds(times)) &&
    walRows({ from: times.last + 1n, to: listed.last + 1n }) === 0;
  const isSpanRight = isWithin(times, listed) && (isWithin(listed, times) || mayReachFurther());
  const { first, last } = isSpanRight ? listed : times;
  const mostRows = keepsEveryRow ? times.distinct : Number(last - first) + 1;
  const isCountRight = times.areInOrder ? listed.rows >= times.distinct && listed.rows <= mostRows : listed.rows > 0;
  return isSpanRight && isCountRight
    ? listed
    : { ...listed, first, last, rows: isCountRight ? listed.rows : times.distinct };
}
