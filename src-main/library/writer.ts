import { Handle } from '../api/handles/handle.ts';
import type { DocumentRevision } from '../contract/catalog.ts';
import { writerRequests } from '../contract/handles.ts';
import { validate } from '../contract/validate.ts';
import type { WriterStatus } from '../contract/writing.ts';
import { AppendQueue, type WriterHandle } from './append-queue.ts';
import type { DocumentChange, NewDocument, NewSource } from './inputs.ts';
import { newWriterOptions, type SchemaOption, type WriterOptions, writerOptions } from './options.ts';
import { SourceWriter } from './source-writer.ts';

export interface Resumption {
  /** The wall clock at this session's start, which must be after the source's newest row. By default now, or just after that row. */
  clockAnchor?: bigint;
  /**
   * What a row must be newer than: every row of the source, which guards against a clock that went back and is the
   * default; or only those of its own stream, for rows that bring their own times.
   */
  newerThan?: 'source' | 'stream';
}

/** Makes a new archive. A file of that name is never replaced. */
export async function createWriter(file: string, options: WriterOptions & SchemaOption = {}): Promise<Writer> {
  const { signal, schema, ...opening } = validate('createWriter', newWriterOptions, { ...options, archive: file });
  return new Writer(await Handle.open('writer', writerRequests, { ...opening, create: schema }, signal));
}

/** Opens an archive to add to it. Others can go on reading it. */
export async function openWriter(file: string, options: WriterOptions = {}): Promise<Writer> {
  const { signal, ...opening } = validate('openWriter', writerOptions, { ...options, archive: file });
  return new Writer(await Handle.open('writer', writerRequests, { ...opening, create: undefined }, signal));
}

/** Calls run in the order made, on the writer's own thread. It never seals, deletes or finalizes unasked. */
export class Writer implements AsyncDisposable {
  readonly #handle: WriterHandle;
  readonly #queue: AppendQueue;

  /** @internal */
  constructor(handle: WriterHandle) {
    this.#handle = handle;
    this.#queue = new AppendQueue(handle);
  }

  async addSource(source: NewSource = {}): Promise<SourceWriter> {
    return new SourceWriter(this.#handle, this.#queue, await this.#handle.call('addSource', source));
  }

  /** Continues a source, finished or not, as a new writer session. */
  async resumeSource(sourceId: number, resumption: Resumption = {}): Promise<SourceWriter> {
    const opened = await this.#handle.call('resumeSource', { ...resumption, sourceId });
    return new SourceWriter(this.#handle, this.#queue, opened);
  }

  /** Resolves once few rows are waiting. A producer that does not await each append awaits this instead. */
  ready(): Promise<void> {
    return this.#queue.ready();
  }

  putDocument(document: NewDocument): Promise<DocumentRevision> {
    return this.#handle.call('putDocument', document);
  }

  /** Null if there was nothing to delete. */
  deleteDocument(document: DocumentChange): Promise<DocumentRevision | null> {
    return this.#handle.call('deleteDocument', document);
  }

  /** Moves the `-wal` into the main file now, as far as readers allow. */
  checkpoint(): Promise<void> {
    return this.#handle.call('checkpoint', {});
  }

  /** What has been stored, dropped and deferred, once every earlier call is done. */
  status(): Promise<WriterStatus> {
    return this.#handle.call('status', {});
  }

  /** Waits for every call already made. A source that was not finalized stays unfinished. */
  close(): Promise<void> {
    return this.#handle.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
