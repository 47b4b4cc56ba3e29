import { type Span, spanOf } from '../../../src-main/common/span.ts';
import { counted } from '../../../src-main/common/words.ts';
import type { Timeline } from '../../../src-main/contract/catalog.ts';
import { isColdArchive } from '../../../src-main/contract/cold.ts';
import { spanOfSources } from '../../../src-main/contract/totals.ts';
import { baseName } from '../../state/paths.ts';
import type { ArchiveView } from '../../state/view.svelte.ts';
import type { Workspace } from '../../state/workspace.svelte.ts';
import { Scope } from './scope.svelte.ts';

/** What a sheet works on: its window's archive, or those chosen in a folder. */
export interface Subject {
  name: string;
  files: string[];
  timelines: Timeline[];
  span: Span | undefined;
  /** Only in an archive's window. */
  view: ArchiveView | undefined;
  scope: Scope | undefined;
}

/** Retention on a whole folder would otherwise empty the archive that it moved the rows to. */
export const withoutColdArchives = (chosen: Timeline[]): Timeline[] =>
  chosen.length === 1 ? chosen : chosen.filter(({ file, sources }) => !isColdArchive(file, sources));

export function subjectOf({ view, folder }: Workspace, narrow = (chosen: Timeline[]): Timeline[] => chosen): Subject {
  const timelines = view ? [view.archive.timeline] : narrow(folder?.chosen ?? []);
  const files = timelines.map(({ file }) => file);
  return {
    name: files.length === 1 ? baseName(files.join()) : counted(files.length, 'archive'),
    files,
    timelines,
    span: spanOf(timelines.flatMap(({ sources }) => spanOfSources(sources) ?? [])),
    view,
    scope: view && new Scope(() => view),
  };
}
