// A folder's archives as its window lists them.

import { byName } from '../../src-main/common/collections.ts';
import type { ArchiveSummary, ListedArchive } from '../../src-main/contract/maintenance.ts';
import { thinnedText } from '../../src-main/contract/totals.ts';
import { folderOf } from '../state/paths.ts';

export interface Entry extends ListedArchive {
  /** Its path within the folder. */
  name: string;
  /** Undefined until it has been read. */
  summary: ArchiveSummary | undefined;
}

export interface Group {
  title: string;
  entries: Entry[];
}

/** Stands for the subfolder among the labels to group by. No label's key is empty. */
export const BY_SUBFOLDER = '';

export type Condition = 'live' | 'in use' | 'not closed' | 'damaged' | 'unreadable' | 'cold archive';

/** Undefined for an archive that is finished and sound, or not yet read. */
export function conditionOf({ summary, inUse }: Entry): Condition | undefined {
  if (!summary) return undefined;
  if (summary.problem) return summary.problem.kind === 'damaged' ? 'damaged' : inUse ? 'in use' : 'unreadable';
  if (summary.isCold) return 'cold archive';
  if (inUse) return summary.isFinished ? 'in use' : 'live';
  return summary.isFinished && summary.walBytes === 0 ? undefined : 'not closed';
}

export function stateOf(entry: Entry): string {
  const condition = conditionOf(entry);
  if (condition) return condition.charAt(0).toUpperCase() + condition.slice(1);
  return entry.summary ? (thinnedText([entry.summary.thinned ?? []].flat()) ?? '') : 'Reading…';
}

/** Every word of the filter must be in the name, the state or a label such as `host=web-01`. */
export function filtered(entries: readonly Entry[], filter: string): readonly Entry[] {
  const words = filter.toLowerCase().match(/\S+/g);
  if (!words) return entries;
  return entries.filter((entry) => {
    const labels = Array.from(entry.summary?.labels ?? [], ([key, value]) => `${key}=${value}`);
    const text = [entry.name, stateOf(entry), ...labels].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** Those that lack the label come last. */
export function grouped(entries: readonly Entry[], key: string): Group[] {
  const valueOf = ({ name, summary }: Entry): string =>
    key === BY_SUBFOLDER ? folderOf(name).slice(0, -1) : (summary?.labels.get(key) ?? '');
  const lacking = key === BY_SUBFOLDER ? 'In the folder itself' : `Without ${key}`;
  return [...Map.groupBy(entries, valueOf)]
    .sort(([a], [b]) => Number(a === '') - Number(b === '') || byName(a, b))
    .map(([value, own]) => ({ title: value || lacking, entries: own }));
}
