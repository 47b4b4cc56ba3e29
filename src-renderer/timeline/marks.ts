// How a plan or a receipt shows on the lanes.

import type { Span } from '../../src-main/common/span.ts';
import type { Operation } from '../../src-main/contract/operations.ts';
import type { Plan, Receipt, StreamRows } from '../../src-main/contract/reports.ts';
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
};

export function marksOf({ operation, streams, leftOut }: Plan | Receipt, file: string): Mark[] {
  const marked = (affected: readonly StreamRows[], look: Look | undefined): Mark[] =>
    affected.flatMap((rows) =>
      look && rows.file === file ? { key: trackKey(rows), first: rows.first, last: rows.last, ...look } : [],
    );
  return [...marked(streams, LOOKS[operation]), ...marked(leftOut, { style: 'removed', label: 'Left out' })];
}

export const legendOf = (marks: readonly Mark[]): Look[] => [
  ...new Map(marks.map((mark) => [mark.label, mark])).values(),
];
