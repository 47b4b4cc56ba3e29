import type { ArchiveSummary } from '../../src-main/contract/maintenance.ts';
import type { Mark } from '../timeline/marks.ts';

/** A whole archive as one lane. */
export function summaryMarks({ file: key, span, thinned }: ArchiveSummary): Mark[] {
  const marks: Mark[] = span ? [{ ...span, key, style: 'sealed', label: 'Recorded' }] : [];
  return thinned ? [...marks, { ...thinned, key, style: 'thinned', label: 'Thinned' }] : marks;
}
