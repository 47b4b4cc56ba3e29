// A timeline's segments cross a thread, a process and the page's bridge. Each copies an array of objects one object at
// a time, but a typed array at once.

import type { PackedSegments, SegmentInfo } from './catalog.ts';

export function packSegments(segments: readonly SegmentInfo[]): PackedSegments {
  return {
    seq: new Float64Array(segments.map(({ seq }) => seq)),
    rows: new Float64Array(segments.map(({ rows }) => rows)),
    bytes: new Float64Array(segments.map(({ bytes }) => bytes)),
    first: new BigInt64Array(segments.map(({ first }) => first)),
    last: new BigInt64Array(segments.map(({ last }) => last)),
  };
}

export function unpackSegments({ seq, rows, bytes, first, last }: PackedSegments): SegmentInfo[] {
  return Array.from(seq, (own, index) => ({
    seq: own,
    rows: rows[index] ?? 0,
    bytes: bytes[index] ?? 0,
    first: first[index] ?? 0n,
    last: last[index] ?? 0n,
  }));
}
