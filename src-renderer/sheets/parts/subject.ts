import { sum } from '../../../src-main/common/collections.ts';
import { type Span, spanOf } from '../../../src-main/common/span.ts';
import { counted } from '../../../src-main/common/words.ts';
import type { ArchiveSummary } from '../../../src-main/contract/maintenance.ts';
import { hasChain } from '../../../src-main/contract/provenance.ts';
import { liveRowsIn } from '../../../src-main/contract/totals.ts';
import { baseName } from '../../state/paths.ts';
import type { ArchiveView } from '../../state/view.svelte.ts';
import type { Workspace } from '../../state/workspace.svelte.ts';
import { Scope } from './scope.svelte.ts';

/** What a sheet works on: its window's archive, or those chosen in a folder. */
export interface Subject {
  name: string;
  files: string[];
  span: Span | undefined;
  bytes: number;
  liveRows: number;
  isSigned: boolean;
  /** Only in an archive's window. */
  view?: ArchiveView;
  scope?: Scope;
  /** Only in a folder's. */
  summaries: ArchiveSummary[];
}

/** A job on a whole folder is about its recordings. Retention would otherwise empty the archive that it moved rows to. */
export const withoutColdArchives = (chosen: ArchiveSummary[]): ArchiveSummary[] =>
  chosen.length === 1 ? chosen : chosen.filter(({ isCold }) => !isCold);

export function subjectOf(
  { view, folder }: Workspace,
  narrow = (chosen: ArchiveSummary[]): ArchiveSummary[] => chosen,
): Subject {
  if (view) {
    const { file, span, streams, timeline } = view.archive;
    return {
      name: baseName(file),
      files: [file],
      span,
      bytes: timeline.bytes,
      liveRows: liveRowsIn(streams),
      isSigned: hasChain(timeline.sources),
      view,
      scope: new Scope(() => view),
      summaries: [],
    };
  }
  const summaries = narrow(folder?.chosen ?? []);
  const files = summaries.map(({ file }) => file);
  return {
    name: files.length === 1 ? baseName(files.join()) : counted(files.length, 'archive'),
    files,
    span: spanOf(summaries.flatMap(({ span }) => span ?? [])),
    bytes: sum(summaries, ({ bytes }) => bytes),
    liveRows: sum(summaries, ({ liveRows }) => liveRows),
    isSigned: summaries.some(({ isSigned }) => isSigned),
    summaries,
  };
}
