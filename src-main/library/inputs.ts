// What editors and writers both take.

import type { DocumentName } from '../contract/catalog.ts';
import type { StringMap } from '../contract/fields.ts';

export interface NewSource {
  labels?: StringMap;
  metadata?: StringMap;
  /** A random one by default. */
  uuid?: string;
  /** The wall clock at the source's start, in nanoseconds. Now by default. */
  clockAnchor?: bigint;
}

export interface Retention {
  /** Segments whose rows are all older than this are deleted. */
  before: bigint;
  /** What becomes of older rows that are not yet sealed. They are kept by default. */
  unsealed?: 'keep' | 'drop';
  /** Also deletes rows that a consumer has yet to read. */
  ignoreConsumers?: boolean;
  /** Selects among the source's streams and caller store names. All of them by default. */
  streams?: (name: string) => boolean | Promise<boolean>;
  /**
   * The time from which a name keeps its caller rows, given the oldest row that its stream keeps. By default, the
   * entries in force at that row stay.
   */
  callerFloor?: (name: string, oldestRow: bigint | null) => bigint | Promise<bigint>;
}

export interface DocumentChange extends DocumentName {
  /** Refuses the change unless this revision is current. Null asks that there is none. */
  ifCurrent?: string | null;
}

export interface NewDocument extends DocumentChange {
  /** Names the body's layout, such as `dashboard/1`. */
  schema: string;
  /** JSON text, which is stored exactly. */
  body: string;
}
