import { createContext } from 'svelte';
import { type Failure, isKind, toFailure } from '../../src-main/common/errors.ts';
import type { ChartDefinition } from '../../src-main/contract/boards.ts';
import type { Landing } from '../../src-main/contract/bridge.ts';
import type { Request } from '../../src-main/contract/calls.ts';
import type { Command } from '../../src-main/contract/commands.ts';
import type { Operation, Receipt } from '../../src-main/contract/operations.ts';
import type { NoteVersion } from '../../src-main/contract/provenance.ts';
import { engine, shell } from '../client.ts';
import { OpenFolder } from '../folder/folder.svelte.ts';
import { RunningJob } from './jobs.svelte.ts';
import { ArchiveView } from './view.svelte.ts';

export interface Restoring {
  /** Each gets a sheet in turn. */
  files: string[];
  /** The move that is being undone. */
  undo?: { cold: string; move: string };
}

type SheetRequest =
  | {
      name:
        | 'seal'
        | 'evict'
        | 'thin'
        | 'maintain'
        | 'compact'
        | 'verify'
        | 'copy'
        | 'trim'
        | 'edit'
        | 'drop'
        | 'sign'
        | 'settings'
        | 'spans'
        | 'saveBoard'
        | 'report'
        | 'zone'
        | 'palette'
        | 'glossary'
        | 'shortcuts';
    }
  | { name: 'export'; charts?: ChartDefinition[] }
  | { name: 'consumer'; consumer: string }
  | { name: 'annotate'; note?: NoteVersion }
  | { name: 'checkExport'; folder: string }
  | { name: 'recover'; file: string }
  | { name: 'combine' | 'import'; files: string[] }
  | { name: 'mark'; mark: 'addEvent' | 'pin' | 'unpin' }
  | ({ name: 'restore' } & Restoring);

/** For one of Rezolus's older files, these offer to save it as an archive instead. */
const NEED_AN_ARCHIVE = new Set<SheetRequest['name']>([
  ...(['seal', 'evict', 'thin', 'compact', 'restore', 'edit', 'mark', 'drop'] as const),
  ...(['sign', 'annotate', 'verify', 'recover', 'trim', 'copy'] as const),
]);

/** `sealAll` is for buttons that speak of the whole archive, and so must not depend on the selection. */
export type Actions = Partial<Record<Command | 'sealAll', () => void>>;

/** Everything that one window holds. */
export class Workspace {
  view = $state.raw<ArchiveView>();
  folder = $state.raw<OpenFolder>();
  /** The file being opened. */
  opening = $state<string>();
  failure = $state.raw<Failure>();
  /** The file that would not open, if that is the failure and a salvage may help. */
  salvageable = $state<string>();
  sheet = $state.raw<SheetRequest>();
  /** A grid's whole value. It opens over any sheet, since a hidden job has only its sheet to cancel or fail in. */
  value = $state.raw<{ title: string; text: string }>();
  job = $state.raw<RunningJob>();
  /** What `~` stands for in a typed path. */
  homeFolder = '';

  readonly actions: Actions;
  /** Whether a sheet is in front. That of a job in the background is not. */
  readonly isModal = $derived(this.value !== undefined || (this.sheet !== undefined && !this.job?.isInBackground));

  constructor(actionsOf: (workspace: Workspace) => Actions) {
    this.actions = $derived(actionsOf(this));
  }

  /** The archive or folder that the window shows. */
  get shown(): string | undefined {
    return this.view?.archive.file ?? this.folder?.path;
  }

  /** An action that opens a sheet. There is none while a job runs, since a window has room for one sheet. */
  opener(request: SheetRequest): (() => void) | undefined {
    const { file = '', isConverted } = this.view?.archive.timeline ?? {};
    const offer: SheetRequest = { name: 'import', files: [file] };
    return this.job
      ? undefined
      : () => (this.sheet = isConverted && NEED_AN_ARCHIVE.has(request.name) ? offer : request);
  }

  /** An archive or a folder. In this window if it shows nothing yet. */
  async open(file: string, landing?: Landing): Promise<void> {
    if (file === this.shown && landing) this.view?.land(landing);
    if (file === (this.shown ?? this.opening)) return;
    if (this.shown ?? this.opening) {
      await shell('openInOwnWindow', { file, landing });
      return;
    }
    this.opening = file;
    await this.attempt(async () => {
      const archives = await engine('folder', { path: file, recursive: true });
      if (archives?.length === 0 && (await this.#offerImport([file]))) return;
      if (archives) this.folder = new OpenFolder(file, archives);
      else this.view = new ArchiveView(await engine('timeline', { file }));
      if (landing) this.view?.land(landing);
    });
    if (this.failure?.kind === 'not-an-archive' && (await this.#offerImport([file]))) this.failure = undefined;
    this.opening = undefined;
    // A garbled header can pass for another program's.
    const isMistaken = this.failure?.kind === 'not-an-archive' && /\.dendro$/i.test(file);
    if (this.failure?.kind === 'damaged' || isMistaken) this.salvageable = file;
  }

  /** Shows progress in a window that is still empty, while the file is made. */
  async whileOpening(file: string, making: Promise<unknown>): Promise<void> {
    const isEmpty = (this.shown ?? this.opening) === undefined;
    if (isEmpty) this.opening = file;
    await making.finally(() => isEmpty && (this.opening = undefined));
  }

  /** Files of other formats are offered to Import, and several archives at once to Combine. */
  async receive(files: string[]): Promise<void> {
    const [first, second] = files;
    if (first !== undefined && !this.job && (await this.#offerImport(files))) return;
    if (second !== undefined && !this.job) this.sheet = { name: 'combine', files };
    else if (first !== undefined) await this.open(first);
  }

  /** For work that has no pane of its own to show a failure in. */
  async attempt(work: () => unknown): Promise<void> {
    this.failure = this.salvageable = undefined;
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
      await (this.view?.archive.refresh({ afterJob: true }) ?? this.folder?.refresh());
      this.sheet = undefined;
      this.showReceipt(receipt);
      return receipt;
    } finally {
      this.job = undefined;
    }
  }

  /** Opens the archive that a job made. A window that showed nothing has no other place for the receipt. */
  async openResult(receipt: Receipt, output: string): Promise<void> {
    await this.open(output);
    this.showReceipt(receipt);
  }

  showReceipt(receipt: Receipt): void {
    if (this.folder) this.folder.result = receipt;
    if (!this.view) return;
    this.view.receipt = receipt;
    this.view.isInspectorOpen = true;
    if (this.view.tab === 'charts' && this.view.marks.length > 0) this.view.tab = 'timeline';
  }

  async #offerImport(files: string[]): Promise<boolean> {
    const isImportable = await engine('importable', { inputs: files }).catch(() => false);
    // Two recordings go to Combine, which offers to compare them.
    if (!isImportable || (files.length <= 2 && (await Promise.all(files.map(opensAsItIs))).every(Boolean)))
      return false;
    this.sheet = { name: 'import', files };
    return true;
  }
}

/** Rezolus's older files do. So does a damaged archive, which can pass for text if its first page is garbled. */
const opensAsItIs = (file: string): Promise<boolean> =>
  engine('timeline', { file }).then(
    () => true,
    (error: unknown) => isKind(error, 'damaged'),
  );

export const [getWorkspace, setWorkspace] = createContext<Workspace>();
export const [getView, setView] = createContext<ArchiveView>();
