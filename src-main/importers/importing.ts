// What every importer is given, and what it gives back. One surveys its input, which is a plan, and then stores it.

import { basename, join } from 'node:path';
import type { Connection } from '../archive/connection.ts';
import type { Editor } from '../archive/editor.ts';
import { openDatabase } from '../archive/foreign.ts';
import type { SourceRecord } from '../archive/records.ts';
import { ScratchFolder } from '../archive/scratch.ts';
import { CambiumError, hintedMessage, isUnreadable } from '../common/errors.ts';
import type { Span } from '../common/span.ts';
import { TimeZone } from '../common/time-zone.ts';
import type { Request } from '../contract/calls.ts';
import type { InputPreview, RefusedRow } from '../contract/imports.ts';
import { type Note, type NoteCode, noteOf } from '../contract/reports.ts';
import type { ReadContext } from '../stream/reader.ts';

export type Choices = Pick<
  Request<'import'>,
  'stream' | 'by' | 'time' | 'timeUnit' | 'dateOrder' | 'decimal' | 'encoding' | 'header' | 'tz' | 'text'
> & {
  /** The archive is only for questions, so what they can read as it is need not be converted. */
  isForLooking?: boolean;
};

export interface IncomingStream extends Span {
  name: string;
  rows: number;
  /** An estimate. */
  bytes: number;
}

export interface IncomingSource {
  record: Pick<SourceRecord, 'labels' | 'metadata' | 'complete' | 'clockAnchor'>;
  /** What a new source is called if it has no labels. */
  name?: string;
  streams: IncomingStream[];
  /** The stretch of time in which the input allows an entity one row, if it has such a rule. */
  bucket?: bigint;
  store(editor: Editor, sourceId: number): void | Promise<void>;
}

export const REFUSALS_KEPT = 1000;

/** Rows that cannot be read. All are counted, and the first are kept. */
export class Refusals {
  count = 0;
  readonly first: RefusedRow[] = [];

  add(row: RefusedRow): void {
    if (this.count++ < REFUSALS_KEPT) this.first.push(row);
  }

  take({ count, first }: Refusals): void {
    const all = [...Map.groupBy([...this.first.splice(0), ...first], ({ file }) => file).values()];
    this.first.push(...all.flatMap((own) => own.sort((a, b) => a.line - b.line)).slice(0, REFUSALS_KEPT));
    this.count += count;
  }
}

export class Importing implements Disposable {
  readonly choices: Choices;
  /** That of times which have no offset, if it is not UTC. */
  readonly zone: TimeZone | undefined;
  readonly step: ReadContext['step'];
  readonly throwIfCancelled: ReadContext['throwIfCancelled'];
  readonly previews: InputPreview[] = [];
  readonly refusals = new Refusals();
  readonly #notes = new Map<string, Note>();
  readonly #held: Disposable[] = [];
  readonly #scratchParent: string | undefined;
  #scratch: ScratchFolder | undefined;
  #temporaryFiles = 0;

  /** Temporary files go in `scratchParent`, or else in the user's cache. */
  constructor(choices: Choices, { step, throwIfCancelled }: ReadContext, scratchParent?: string) {
    this.choices = choices;
    this.zone = choices.tz === undefined ? undefined : new TimeZone(choices.tz);
    this.step = step;
    this.throwIfCancelled = throwIfCancelled;
    this.#scratchParent = scratchParent;
  }

  get notes(): Note[] {
    return [...this.#notes.values()];
  }

  /** Of those with one title, the first stands for all. */
  note(level: Note['level'], code: NoteCode, title: string, detail: string): void {
    if (!this.#notes.has(title)) this.#notes.set(title, noteOf(level, code, title, detail));
  }

  /** Keeps it open until the import ends. */
  hold<Held extends Disposable>(resource: Held): Held {
    this.#held.push(resource);
    return resource;
  }

  /** Opens an input that was found to be a SQLite file, and holds it. */
  holdDatabase(path: string): Connection {
    const db = openDatabase(path);
    if (!db) throw badInput(path, 'is no longer a SQLite file');
    return this.hold(db);
  }

  /** A new path, in a folder that goes when the import ends. */
  temporaryFile(): string {
    this.#scratch ??= this.hold(new ScratchFolder(this.#scratchParent));
    return join(this.#scratch.path, String(this.#temporaryFiles++));
  }

  [Symbol.dispose](): void {
    for (const resource of this.#held.toReversed()) resource[Symbol.dispose]();
  }
}

export const emptyPreview = (file: string, format: InputPreview['format']): InputPreview => ({
  ...{ file, format, columns: [], firstRows: [] },
  ...{ layout: null, time: null, timeUnit: null, zone: null, read: null },
});

export const badInput = (file: string, what: string, cause?: unknown): CambiumError =>
  new CambiumError('bad-input', `${basename(file)} ${what}.`, { cause });

/** The readers of Parquet and SQLite speak of damaged archives, which an input is not. */
export function readingInput<Value>(file: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw isUnreadable(error)
      ? badInput(file, `cannot be imported: ${hintedMessage(error).replace(/\.$/, '')}`, error)
      : error;
  }
}
