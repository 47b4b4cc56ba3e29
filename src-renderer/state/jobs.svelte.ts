import type { Request } from '../../src-main/contract/calls.ts';
import type { Operation, Receipt } from '../../src-main/contract/operations.ts';
import type { Progress } from '../../src-main/contract/reports.ts';
import { engine } from '../client.ts';

export const TITLES: Record<Operation, string> = {
  seal: 'Seal',
  evict: 'Retention',
  thin: 'Thin',
  maintain: 'Maintain',
  recover: 'Recovery',
  combine: 'Combine',
  copy: 'Save a Copy',
  import: 'Import',
  export: 'Export',
  report: 'Report',
  sample: 'Sample',
  restore: 'Restore',
  trim: 'Trim',
  compact: 'Compact',
  edit: 'Edit',
  drop: 'Drop',
  putDocument: 'Document',
  deleteDocument: 'Document',
  sign: 'Sign',
  annotate: 'Signed Note',
};

export class RunningJob {
  readonly operation: Operation;
  progress = $state.raw<Progress>({ step: 'Starting', fraction: null });
  isCancelling = $state(false);
  /** Whether the job has shrunk from its sheet to the status bar. */
  isInBackground = $state(false);
  readonly done: Promise<Receipt>;
  readonly #controller = new AbortController();

  constructor(operation: Operation, request: Request<Operation>) {
    this.operation = operation;
    const onProgress = (progress: Progress): void => {
      this.progress = progress;
    };
    this.done = engine(operation, request, { signal: this.#controller.signal, onProgress });
  }

  cancel(): void {
    this.isCancelling = true;
    this.#controller.abort();
  }
}
