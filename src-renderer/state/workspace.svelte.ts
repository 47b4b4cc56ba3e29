import { createContext } from 'svelte';
import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import { type Span, spanOf } from '../../src-main/common/span.ts';
import type { Request } from '../../src-main/contract/calls.ts';
import type { Timeline } from '../../src-main/contract/catalog.ts';
import type { Operation } from '../../src-main/contract/operations.ts';
import type { Receipt } from '../../src-main/contract/reports.ts';
import { engine, shell } from '../client.ts';
import { marksOf } from '../timeline/marks.ts';
import { OpenArchive } from './archive.svelte.ts';
import { RunningJob } from './jobs.svelte.ts';
import { Selection } from './selection.svelte.ts';
import { Viewport } from './viewport.svelte.ts';

export type SheetRequest =
  | { name: 'seal' | 'evict' | 'recover' | 'copy' | 'export' | 'settings' | 'shortcuts' }
  | { name: 'combine'; files: string[] };

/** A window's view of its archive. */
export class ArchiveView {
  readonly archive: OpenArchive;
  readonly selection: Selection;
  readonly viewport: Viewport;
  tab = $state<'timeline' | 'callerStore'>('timeline');
  isInspectorOpen = $state(true);
  /** The receipt that the inspector shows. */
  receipt = $state.raw<Receipt>();
  /** Set to ask the timeline to focus its stream filter. */
  wantsFilter = $state(false);

  readonly marks = $derived.by(() => (this.receipt ? marksOf(this.receipt, this.archive.file) : []));

  constructor(timeline: Timeline) {
    const archive = (this.archive = new OpenArchive(timeline));
    this.selection = new Selection(archive);
    // A receipt can mark time that the archive no longer holds.
    const content = (): Span | undefined => spanOf([...archive.streams, ...this.marks]);
    this.viewport = new Viewport(content, () => archive.isLive);
  }
}

/** Everything that one window holds. */
export class Workspace {
  view = $state.raw<ArchiveView>();
  /** The file being opened. */
  opening = $state<string>();
  failure = $state.raw<Failure>();
  sheet = $state.raw<SheetRequest>();
  job = $state.raw<RunningJob>();

  /** In this window if it has no archive yet. */
  async open(file: string): Promise<void> {
    if (file === (this.view?.archive.file ?? this.opening)) return;
    if (this.view ?? this.opening) {
      await shell('openInOwnWindow', { file });
      return;
    }
    this.opening = file;
    await this.attempt(async () => {
      this.view = new ArchiveView(await engine('timeline', { file }));
    });
    this.opening = undefined;
  }

  /** Several files at once are offered to Combine. */
  async receive(files: string[]): Promise<void> {
    const [first, second] = files;
    if (second !== undefined && !this.job) this.sheet = { name: 'combine', files };
    else if (first !== undefined) await this.open(first);
  }

  /** For work that has no pane of its own to show a failure in. */
  async attempt(work: () => Promise<unknown>): Promise<void> {
    this.failure = undefined;
    try {
      await work();
    } catch (error) {
      this.failure = toFailure(error);
    }
  }

  /** On success, the sheet gives way to the receipt. A failure is the sheet's to show. */
  async run(operation: Operation, request: Request<Operation>): Promise<Receipt> {
    this.job = new RunningJob(operation, request);
    try {
      const receipt = await this.job.done;
      await this.view?.archive.refresh();
      this.sheet = undefined;
      this.showReceipt(receipt);
      return receipt;
    } finally {
      this.job = undefined;
    }
  }

  showReceipt(receipt: Receipt): void {
    if (!this.view) return;
    this.view.receipt = receipt;
    this.view.isInspectorOpen = true;
  }
}

export const [getWorkspace, setWorkspace] = createContext<Workspace>();
export const [getView, setView] = createContext<ArchiveView>();
