// What an editor does, on its thread. Unlike a writer, it stores what it is given without asking whether that is in order.

import type { Editor } from '../../archive/editor.ts';
import { checkEvents } from '../../archive/reserved-keys.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import type { DocumentRevision } from '../../contract/catalog.ts';
import type { EditorRequests as Requests } from '../../contract/handles.ts';
import { unpackAppends } from '../../contract/packed-rows.ts';
import type { Evicted } from '../../contract/writing.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { deleteRevision, putRevision } from '../../operations/documents/revise.ts';
import { addCallerRows, addSource } from '../../writer/records.ts';
import { evictNames, selectNames } from '../../writer/retention.ts';
import { rangeOf, Reading } from './reading.ts';

export class Editing extends Reading {
  readonly #editor: Editor;
  #isInTransaction = false;

  constructor(editor: Editor, encoders: Encoders) {
    super(editor, encoders, () => editor.close());
    this.#editor = editor;
    // Exclusive locking keeps the lock that this first transaction took.
    editor.commit();
  }

  begin(): void {
    this.#editor.begin();
    this.#isInTransaction = true;
  }

  commit(): void {
    this.#requireTransaction();
    this.#editor.commit();
    this.#isInTransaction = false;
  }

  rollBack(): void {
    this.#isInTransaction = false;
    this.described.clear();
    this.#editor.rollBack();
  }

  addSource(request: Requests['addSource']): Promise<number> {
    return this.#write((editor) => addSource(editor, request));
  }

  changeSource({ sourceId, ...change }: Requests['changeSource']): Promise<void> {
    if (change.metadata) checkEvents(change.metadata);
    return this.#write((editor) => editor.changeSource(editor.source(sourceId).id, change));
  }

  patchMetadata({ sourceId, patch }: Requests['patchMetadata']): Promise<void> {
    return this.changeSource({ sourceId, metadata: new Map([...this.#editor.source(sourceId).metadata, ...patch]) });
  }

  addSegment({ segment, seq, ...key }: Requests['addSegment']): Promise<number> {
    return this.#write((editor) => editor.addSegment(key, segment, seq));
  }

  deleteSegment({ seq, ...key }: Requests['deleteSegment']): Promise<void> {
    return this.#delete((editor) => editor.deleteSegments(key, [{ seq }]));
  }

  addRows(packed: Requests['addRows']): Promise<void> {
    return this.#write((editor) => {
      for (const { sourceId, rows } of unpackAppends(packed)) editor.addRows(sourceId, rows);
    });
  }

  deleteRows(request: Requests['deleteRows']): Promise<void> {
    return this.#delete((editor) => editor.deleteRows(request, rangeOf(request)));
  }

  addCallerRows(request: Requests['addCallerRows']): Promise<void> {
    return this.#write((editor) => addCallerRows(editor, request));
  }

  addClockOffset({ sourceId, clockOffset }: Requests['addClockOffset']): Promise<void> {
    return this.#write((editor) => editor.addClockOffset(sourceId, clockOffset));
  }

  evict(request: Requests['evict']): Promise<Evicted> {
    return this.#write(async (editor) =>
      evictNames(editor, this.encoders, request, await selectNames(editor, request)),
    );
  }

  putDocument(request: Requests['putDocument']): Promise<DocumentRevision> {
    return this.#write((editor) => putRevision(editor, request));
  }

  deleteDocument(request: Requests['deleteDocument']): Promise<DocumentRevision | null> {
    return this.#write((editor) => deleteRevision(editor, request));
  }

  shrink(): void {
    if (this.#isInTransaction) throw new CambiumError('usage', 'An archive cannot shrink inside a transaction.');
    this.#editor.shrink(() => undefined);
  }

  #delete(work: (editor: Editor) => void): Promise<void> {
    refuse(this.#editor.obstacleToDeleting());
    return this.#write(work);
  }

  /** Whole or not at all, also as part of a larger transaction. */
  async #write<Value>(work: (editor: Editor) => Value | Promise<Value>): Promise<Value> {
    const editor = this.#editor;
    this.described.clear();
    if (!this.#isInTransaction) return editor.transact(() => work(editor));
    this.#requireTransaction();
    editor.savepoint();
    try {
      const value = await work(editor);
      editor.releaseSavepoint({ keep: true });
      return value;
    } catch (error) {
      if (editor.inTransaction) editor.releaseSavepoint({ keep: false });
      throw error;
    }
  }

  #requireTransaction(): void {
    if (!this.#editor.inTransaction) throw new CambiumError('io', 'An earlier failure has undone this transaction.');
  }
}
