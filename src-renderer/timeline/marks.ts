// How a plan or a receipt shows on the lanes.

import type { Span } from '../../src-main/common/span.ts';
import type { Operation } from '../../src-main/contract/operations.ts';
import type { CombinePlan, Plan, Receipt, StreamRows } from '../../src-main/contract/reports.ts';
import { trackKey } from '../state/tracks.ts';

export type MarkStyle = 'sealed' | 'live' | 'selected' | 'added' | 'removed' | 'rescued';

export interface Mark extends Span {
  key: string;
  style: MarkStyle;
  label: string;
}

type Look = Pick<Mark, 'style' | 'label'>;

const LOOKS: Partial<Record<Operation, Look>> = {
  seal: { style: 'added', label: 'Newly sealed' },
  evict: { style: 'removed', label: 'Deleted' },
  recover: { style: 'rescued', label: 'Rescued' },
  export: { style: 'selected', label: 'Exported' },
  trim: { style: 'selected', label: 'Copied' },
  compact: { style: 'added', label: 'Merged' },
  restore: { style: 'rescued', label: 'Restored' },
  drop: { style: 'removed', label: 'Deleted' },
};
const MOVED: Look = { style: 'removed', label: 'Moved out' };

const marked = (affected: readonly StreamRows[], file: string, look: Look | undefined): Mark[] =>
  affected.flatMap((rows) =>
    look && rows.file === file ? { key: trackKey(rows), first: rows.first, last: rows.last, ...look } : [],
  );

export function marksOf(report: Plan | Receipt, file: string): Mark[] {
  const look = report.operation === 'evict' && report.cold !== null ? MOVED : LOOKS[report.operation];
  return [
    ...marked(report.streams, file, look),
    ...marked(report.leftOut, file, { style: 'removed', label: 'Left out' }),
  ];
}

export const joinMarks = ({ overlaps, conflicts }: CombinePlan, file: string): Mark[] => [
  ...marked(overlaps, file, { style: 'selected', label: 'Also in another recording, kept once' }),
  ...marked(conflicts, file, { style: 'removed', label: 'Differs from another recording' }),
];

export const legendOf = (marks: readonly Mark[]): Look[] => [
  ...new Map(marks.map((mark) => [mark.label, mark])).values(),
];
