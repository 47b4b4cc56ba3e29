import { createContext } from 'svelte';
import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import { earlier, later, type Span, spanOf } from '../../src-main/common/span.ts';
import type { Request } from '../../src-main/contract/calls.ts';
import type { Timeline } from '../../src-main/contract/catalog.ts';
import type { Operation } from '../../src-main/contract/operations.ts';
import type { Receipt } from '../../src-main/contract/reports.ts';
import { engine, shell } from '../client.ts';
import { marksOf } from '../timeline/marks.ts';
import { OpenArchive } from './archive.svelte.ts';
import { OpenFolder } from './folder.svelte.ts';
import { RunningJob } from './jobs.svelte.ts';
import { Selection } from './selection.svelte.ts';
import { Viewport } from './viewport.svelte.ts';

export interface Restoring {
  /** Each gets a sheet in turn. */
  files: string[];
  /** The move that is being undone. */
  undo?: { cold: string; from: bigint };
}

export type SheetRequest =
  | {
      name:
        | 'seal'
        | 'evict'
        | 'compact'
        | 'recover'
        | 'copy'
        | 'export'
        | 'trim'
        | 'edit'
        | 'drop'
        | 'settings'
        | 'shortcuts';
    }
  | { name: 'combine'; files: string[] }
  | { name: 'mark'; mark: 'addEvent' | 'pin' | 'unpin' }
  | ({ name: 'restore' } & Restoring);

/** Removed time takes at most one part in this many of a fitted view, since a rolling recording has removed nearly everything. */
const REMOVED_SHARE = 5n;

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
    const content = (): Span | undefined => {
      const held = spanOf([...archive.streams, ...this.marks]);
      const removed = spanOf(archive.tracks.flatMap((track) => track.removed ?? []));
      if (!held || !removed) return held;
      const reach = later(removed.first, held.first - (held.last - held.first) / (REMOVED_SHARE - 1n));
      return { first: earlier(held.first, reach), last: held.last };
    };
    this.viewport = new Viewport(content, () => archive.isLive);
  }
}

/** Everything that one window holds. */
export class Workspace {
  view = $state.raw<ArchiveView>();
  folder = $state.raw<OpenFolder>();
  /** The file being opened. */
  opening = $state<string>();
  failure = $state.raw<Failure>();
  sheet = $state.raw<SheetRequest>();
  job = $state.raw<RunningJob>();

  /** The archive or folder that the window shows. */
  get shown(): string | undefined {
    return this.view?.archive.file ?? this.folder?.path;
  }

  /** An archive or a folder. In this window if it shows nothing yet. */
  async open(file: string): Promise<void> {
    if (file === (this.shown ?? this.opening)) return;
    if (this.shown ?? this.opening) {
      await shell('openInOwnWindow', { file });
      return;
    }
    this.opening = file;
    await this.attempt(async () => {
      const archives = await engine('folder', { path: file });
      if (archives) this.folder = new OpenFolder(file, archives);
      else this.view = new ArchiveView(await engine('timeline', { file }));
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
      await (this.view?.archive ?? this.folder)?.refresh();
      this.sheet = undefined;
      this.showReceipt(receipt);
      return receipt;
    } finally {
      this.job = undefined;
    }
  }

  showReceipt(receipt: Receipt): void {
    if (this.folder) this.folder.receipt = receipt;
    if (!this.view) return;
    this.view.receipt = receipt;
    this.view.isInspectorOpen = true;
  }
}

export const [getWorkspace, setWorkspace] = createContext<Workspace>();
export const [getView, setView] = createContext<ArchiveView>();
