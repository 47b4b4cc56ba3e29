// The requests of the library's readers, editors and writers. Unlike an engine call, each of those keeps its archive open.

import { z } from 'zod';
import { formatSize } from '../common/words.ts';
import * as field from './fields.ts';
import { LIMITS } from './limits.ts';
import type { PackedAppends } from './packed-rows.ts';

const { bytes, callback, edge, name, nanoseconds, stringMap, text } = field;

const nothing = z.strictObject({});
const source = z.strictObject({ sourceId: z.int() });
const stream = source.extend({ stream: text });
const newStream = source.extend({ stream: name });
const range = { from: edge.optional(), to: edge.optional() };

const rowBytes = bytes.refine(
  ({ length }) => length <= LIMITS.rowBytes,
  `must not be larger than ${formatSize(LIMITS.rowBytes)}`,
);
const segment = z
  .object({ rows: z.int().positive(), first: nanoseconds, last: nanoseconds, bytes, index: bytes.optional() })
  .refine(({ first, last }) => first <= last, 'must not end before it starts');
const clockOffset = z.strictObject({ ts: nanoseconds, offset: nanoseconds });
const identity = { labels: stringMap.optional(), metadata: stringMap.optional() };
const newSource = z.strictObject({ ...identity, uuid: name.optional(), clockAnchor: nanoseconds.optional() });

/** What editors and writers both do. */
const writes = {
  patchMetadata: source.extend({ patch: stringMap }),
  addClockOffset: source.extend({ clockOffset }),
  addCallerRows: source.extend({ name, rows: z.array(z.object({ ts: nanoseconds, bytes: rowBytes })).readonly() }),
  evict: source.extend({
    before: edge,
    unsealed: z.enum(['keep', 'drop']).optional(),
    ignoreConsumers: field.flag,
    streams: callback<(name: string) => boolean | Promise<boolean>>(),
    callerFloor: callback<(name: string, oldestRow: bigint | null) => bigint | Promise<bigint>>(),
  }),
  putDocument: field.newDocument,
  deleteDocument: field.documentChange,
};

export const readerRequests = {
  info: nothing,
  verify: z.strictObject({ deep: z.boolean().optional() }),
  listSegments: source.extend({ stream: text.optional() }),
  segments: stream.extend({ ...range, partial: z.boolean().optional() }),
  indexes: stream,
  liveRows: stream.extend(range),
  clockOffsets: source,
  callerNames: source,
  callerRows: source.extend({ name: text, ...range, newestFirst: z.boolean().optional() }),
  documents: nothing,
  documentHistory: field.documentName,
  toBytes: nothing,
};

export const editorRequests = {
  ...readerRequests,
  ...writes,
  begin: nothing,
  commit: nothing,
  rollBack: nothing,
  addSource: newSource,
  changeSource: source.extend({
    ...identity,
    complete: z.boolean().optional(),
    heartbeat: nanoseconds.nullable().optional(),
    heartbeatInterval: nanoseconds.nullable().optional(),
  }),
  addSegment: newStream.extend({ segment, seq: z.int().nonnegative().optional() }),
  deleteSegment: stream.extend({ seq: z.int() }),
  addRows: z.custom<PackedAppends>(),
  deleteRows: stream.extend(range),
  shrink: nothing,
};

export const writerRequests = {
  ...writes,
  addSource: newSource,
  resumeSource: source.extend({
    clockAnchor: nanoseconds.optional(),
    newerThan: z.enum(['source', 'stream']).optional(),
  }),
  append: editorRequests.addRows,
  seal: source.extend({ streams: z.array(text).readonly().optional(), maxRows: z.int().positive().optional() }),
  findRepeats: stream.extend({ lines: z.array(z.object({ time: nanoseconds, bytes })) }),
  adopt: newStream.extend({ segment }),
  setIdentity: source.extend({ labels: stringMap, metadata: stringMap }),
  addEvent: source.extend({
    time: nanoseconds,
    duration: nanoseconds.positive().optional(),
    description: text,
    kind: text.optional(),
    details: text.optional(),
    id: text.optional(),
  }),
  startEpoch: source.extend({ epoch: name, from: nanoseconds }),
  finalize: source.extend({ clockOffset: clockOffset.optional() }),
  checkpoint: nothing,
  status: nothing,
};

export const subscriberRequests = { apply: z.strictObject({ payloads: z.array(bytes) }) };

type Parsed<Requests> = { [Method in keyof Requests]: z.output<Requests[Method]> };
export type ReaderRequests = Parsed<typeof readerRequests>;
export type EditorRequests = Parsed<typeof editorRequests>;
export type SubscriberRequests = Parsed<typeof subscriberRequests>;
export type WriterRequests = Parsed<typeof writerRequests>;
