import { type Span, spanOf } from '../../../src-main/common/span.ts';
import { counted } from '../../../src-main/common/words.ts';
import type { Timeline } from '../../../src-main/contract/catalog.ts';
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

export function subjectOf({ view, folder }: Workspace): Subject {
  const timelines = view ? [view.archive.timeline] : (folder?.chosen ?? []);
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
