// How a plan or a receipt shows on the lanes.

import { type Span, spanOf } from '../../src-main/common/span.ts';
import { counted } from '../../src-main/common/words.ts';
import type { Hole } from '../../src-main/contract/catalog.ts';
import { spanOfHole } from '../../src-main/contract/holes.ts';
import type { Operation, Plan, Receipt } from '../../src-main/contract/operations.ts';
import type { CombinePlan, RecoverPlan, RecoverReceipt } from '../../src-main/contract/facts.ts';
import type { StreamRows } from '../../src-main/contract/reports.ts';
import type { Finding } from '../../src-main/contract/verification.ts';
import { trackKey } from '../state/tracks.ts';

export type MarkStyle = 'sealed' | 'thinned' | 'live' | 'selected' | 'added' | 'removed' | 'rescued' | 'unknown';

export interface Mark extends Span {
  key: string;
  style: MarkStyle;
  label: string;
  /** For a tooltip, where the mark says more than its lane does. */
  title?: string;
}

type Look = Pick<Mark, 'style' | 'label'>;

const LOOKS: Partial<Record<Operation, Look>> = {
  seal: { style: 'added', label: 'Newly sealed' },
  evict: { style: 'removed', label: 'Deleted' },
  thin: { style: 'thinned', label: 'Thinned' },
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
  if (report.operation === 'recover') return recoveryMarks(report);
  if (report.operation === 'thin' && report.output !== null && 'finished' in report) return [];
  const look = report.operation === 'evict' && report.cold !== null ? MOVED : LOOKS[report.operation];
  return [
    ...marked(report.streams, file, look),
    ...marked(report.leftOut, file, { style: 'removed', label: 'Left out' }),
  ];
}

/** Sources keep their ids, so these fit the damaged archive and the recovered one alike. */
function recoveryMarks({ streams, leftOut, holes, accounts }: RecoverPlan | RecoverReceipt): Mark[] {
  const place = ({ first, last, ...rows }: StreamRows): Span & { key: string } => ({
    key: trackKey(rows),
    first,
    last,
  });
  return [
    ...streams.map((rows): Mark => ({ ...place(rows), style: 'rescued', label: 'Rescued' })),
    ...holeMarks(holes, spanOf(accounts.flatMap(({ span }) => span ?? [])), 'Unknown'),
    ...leftOut.map((rows): Mark => ({
      ...place(rows),
      style: 'removed',
      label: 'Lost',
      title: `${counted(rows.rows, 'row')} lost`,
    })),
  ];
}

export const holeMarks = (holes: readonly Hole[], whole: Span | undefined, label: 'Unknown' | 'Damaged'): Mark[] =>
  holes.flatMap((hole) => {
    const { sourceId, stream, detail } = hole;
    const span = spanOfHole(hole, whole);
    const style = label === 'Unknown' ? 'unknown' : 'removed';
    return span && sourceId !== null && stream !== null
      ? { ...span, key: trackKey({ sourceId, stream }), style, label, title: detail }
      : [];
  });

export const findingMarks = (findings: readonly Finding[]): Mark[] =>
  findings.flatMap(({ level, place, span, detail }) =>
    level === 'error' && place && span
      ? { ...span, key: trackKey(place), style: 'removed', label: 'Damaged', title: detail.replace(/[.:]( .*)?$/, '') }
      : [],
  );

export const joinMarks = ({ overlaps, conflicts }: CombinePlan, file: string): Mark[] => [
  ...marked(overlaps, file, { style: 'selected', label: 'Also in another recording, kept once' }),
  ...marked(conflicts, file, { style: 'removed', label: 'Differs from another recording' }),
];

export const legendOf = (marks: readonly Mark[]): Look[] => [
  ...new Map(marks.map((mark) => [mark.label, mark])).values(),
];
