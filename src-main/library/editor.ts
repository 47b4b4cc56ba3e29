import { AsyncLocalStorage } from 'node:async_hooks';
import type { CallerRow, ClockOffset, Segment } from '../archive/records.ts';
import type { Editing } from '../api/handles/editing.ts';
import { Handle } from '../api/handles/handle.ts';
import { CambiumError } from '../common/errors.ts';
import type { DocumentRevision } from '../contract/catalog.ts';
import type { StringMap } from '../contract/fields.ts';
import { editorRequests } from '../contract/handles.ts';
import { LIMITS } from '../contract/limits.ts';
import { type NewRow, RowPacker } from '../contract/packed-rows.ts';
import { validate } from '../contract/validate.ts';
import type { Evicted } from '../contract/writing.ts';
import type { DocumentChange, NewDocument, NewSource, Retention } from './inputs.ts';
import { type Abortable, newEditorOptions, type OpenOptions, openOptions, type SchemaOption } from './options.ts';
import { Reader, type ReaderHandle, type TimeRange } from './reader.ts';

type EditorHandle = Handle<Editing, typeof editorRequests>;

const currentTransaction = new AsyncLocalStorage<Promise<undefined>>();

export interface SourceChange {
  /** Each replaces the stored one whole. */
  labels?: StringMap;
  metadata?: StringMap;
  complete?: boolean;
  heartbeat?: bigint | null;
  heartbeatInterval?: bigint | null;
}

/** Takes a file exclusively until it is closed. Given bytes, it edits a copy in memory, which `toBytes` returns. */
export async function openEditor(archive: string | Uint8Array, options: OpenOptions = {}): Promise<Editor> {
  const { signal, ...opening } = validate('openEditor', openOptions, { ...options, archive });
  return new Editor(await Handle.open('editor', editorRequests, opening, signal));
}

/** Edits a new archive: at `file`, or without one in memory. */
export async function createEditor(file?: string, options: SchemaOption & Abortable = {}): Promise<Editor> {
  const { signal, archive, schema } = validate('createEditor', newEditorOptions, { ...options, archive: file });
  return new Editor(await Handle.open('newEditor', editorRequests, { archive, schema }, signal));
}

/**
 * Changes an archive that nobody else has open. Each call is whole or nothing. It stores what it is given: a segment
 * may overlap another or hide live rows, which `verify` then reports.
 */
export class Editor extends Reader {
  readonly #handle: EditorHandle;
  /** Settles when the open transaction ends. */
  #transaction: Promise<undefined> | undefined;

  /** @internal */
  constructor(handle: EditorHandle) {
    // It answers all that a reader's does, which the compiler cannot see through the mapped types.
    super(handle as unknown as ReaderHandle);
    this.#handle = handle;
  }

  /** Saves every change that `work` makes, or none of them if it throws. Changes from elsewhere wait until it ends. */
  async transaction<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    while (this.#isOutsideTransaction) await this.#transaction;
    const { promise: own, resolve: end } = Promise.withResolvers<undefined>();
    if (this.#transaction) throw new CambiumError('usage', 'A transaction is open. End it before you start another.');
    this.#transaction = own;
    try {
      await this.#handle.call('begin', {});
      const value = await currentTransaction.run(own, work);
      await this.#handle.call('commit', {});
      return value;
    } catch (error) {
      // Closing has rolled back too.
      await this.#handle.call('rollBack', {}).catch(() => undefined);
      throw error;
    } finally {
      this.#transaction = undefined;
      end(undefined);
    }
  }

  /** Returns its id. */
  addSource(source: NewSource = {}): Promise<number> {
    return this.#call('addSource', source);
  }

  changeSource(sourceId: number, change: SourceChange): Promise<void> {
    return this.#call('changeSource', { ...change, sourceId });
  }

  patchMetadata(sourceId: number, patch: StringMap): Promise<void> {
    return this.#call('patchMetadata', { sourceId, patch });
  }

  /** Stores a segment at `seq`, or else after the stream's last. Returns where it went. */
  addSegment(sourceId: number, stream: string, segment: Segment, options?: { seq?: number }): Promise<number> {
    return this.#call('addSegment', { ...options, sourceId, stream, segment });
  }

  deleteSegment(sourceId: number, stream: string, seq: number): Promise<void> {
    return this.#call('deleteSegment', { sourceId, stream, seq });
  }

  async addRows(sourceId: number, rows: Iterable<NewRow>): Promise<void> {
    const packer = new RowPacker();
    packer.add(sourceId, rows, LIMITS.waitingBytes);
    await this.#call('addRows', packer.pack());
  }

  /** Deletes the stream's unsealed rows in the range, whether they are live or a segment covers them. */
  deleteRows(sourceId: number, stream: string, range: TimeRange): Promise<void> {
    return this.#call('deleteRows', { ...range, sourceId, stream });
  }

  addCallerRows(sourceId: number, name: string, rows: readonly CallerRow[]): Promise<void> {
    return this.#call('addCallerRows', { sourceId, name, rows });
  }

  addClockOffset(sourceId: number, clockOffset: ClockOffset): Promise<void> {
    return this.#call('addClockOffset', { sourceId, clockOffset });
  }

  /** The file keeps its size until `shrink`. */
  evict(sourceId: number, retention: Retention): Promise<Evicted> {
    return this.#call('evict', { ...retention, sourceId });
  }

  putDocument(document: NewDocument): Promise<DocumentRevision> {
    return this.#call('putDocument', document);
  }

  /** Null if there was nothing to delete. */
  deleteDocument(document: DocumentChange): Promise<DocumentRevision | null> {
    return this.#call('deleteDocument', document);
  }

  /** Gives free pages back to the disk, and moves everything into the main file. */
  shrink(): Promise<void> {
    return this.#call('shrink', {});
  }

  get #isOutsideTransaction(): boolean {
    return this.#transaction !== undefined && currentTransaction.getStore() !== this.#transaction;
  }

  readonly #call: EditorHandle['call'] = async (method, request) => {
    while (this.#isOutsideTransaction) await this.#transaction;
    return this.#handle.call(method, request);
  };
}
