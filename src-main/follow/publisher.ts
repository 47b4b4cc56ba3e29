// The publisher makes a page of frames from each snapshot, so that a slow subscriber never holds up a recorder. It
// keeps nothing between pages but the progress that it returns, and so a page that fails has moved nothing on.

import { hash } from 'node:crypto';
import type { SourceRecord } from '../archive/records.ts';
import { frontiersByStream } from '../archive/retention-record.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { writeStringMap } from '../archive/string-map.ts';
import { ascending, getOrAdd } from '../common/collections.ts';
import { ALL_TIME, spanOf } from '../common/span.ts';
import { now } from '../common/time-parse.ts';
import type { Request } from '../contract/calls.ts';
import { type FramesPage, type Missed, overtaken } from '../contract/following.ts';
import { encodeFrame, type Frame, preamble } from '../contract/frames.ts';
import type { Encoders } from '../encoders/choose.ts';
import { describeSource } from '../views/catalog.ts';
import { resolveTime } from '../views/selection.ts';
import { knownSources } from './identities.ts';
import { type LogProgress, startLog, unsentRecords } from './unsent-records.ts';
import { type Start, startStream, type StreamProgress, unsentRows, unsentSegments } from './unsent-rows.ts';

const PAGE_BYTES = 8 * 2 ** 20;

interface Progress {
  since: bigint;
  isCaughtUp: boolean;
  sources: Map<string, SourceProgress>;
}

interface SourceProgress {
  ordinal: number;
  polls: bigint;
  /** How many caller store entries were sent, which serves as the index state. */
  entries: bigint;
  /** What the subscriber was last told. */
  description: string;
  complete: boolean;
  callerStore: LogProgress;
  clockOffsets: LogProgress;
  streams: Map<string, StreamProgress>;
}

export function framesPage(snapshot: Snapshot, request: Request<'frames'>, encoders: Encoders): FramesPage {
  const { start = 'earliest', release } = request;
  const earlier = request.progress as Progress | undefined;
  const progress: Progress = earlier ?? { since: sinceOf(snapshot, start), isCaughtUp: false, sources: new Map() };
  const page = new Page(snapshot, release, progress.isCaughtUp);

  const sources = knownSources(snapshot).map(({ record, identity, name }) => {
    const from = start === 'latest' && !earlier ? start : progress.since;
    const own = getOrAdd(progress.sources, identity, () => page.greet(record, progress.sources.size, from, encoders));
    return { record, name, own };
  });
  progress.isCaughtUp = sources.every(({ record, name, own }) => page.poll(record, name, own, progress.since));
  const bytes = Buffer.concat(earlier ? page.frames : [preamble(), ...page.frames]);
  return { bytes, missed: page.missed, isCaughtUp: progress.isCaughtUp, progress };
}

function sinceOf(snapshot: Snapshot, start: bigint | string): bigint {
  if (start === 'earliest' || start === 'latest') return ALL_TIME.from;
  const { growth } = snapshot;
  const spans = snapshot
    .sources()
    .flatMap(({ id }) => growth.streamNames(id).flatMap((stream) => growth.span({ sourceId: id, stream }) ?? []));
  return resolveTime(start, spanOf(spans));
}

const descriptionOf = ({ labels, metadata }: SourceRecord): string =>
  hash('sha256', writeStringMap(labels) + writeStringMap(metadata));

class Page {
  readonly frames: Uint8Array[] = [];
  readonly missed: Missed[] = [];
  readonly #snapshot: Snapshot;
  /** Undefined where the subscriber is Cambium. */
  readonly #release: Request<'frames'>['release'];
  readonly #wasCaughtUp: boolean;
  #room = PAGE_BYTES;

  constructor(snapshot: Snapshot, release: Request<'frames'>['release'], wasCaughtUp: boolean) {
    this.#snapshot = snapshot;
    this.#release = release;
    this.#wasCaughtUp = wasCaughtUp;
  }

  greet(record: SourceRecord, ordinal: number, start: Start, encoders: Encoders): SourceProgress {
    const snapshot = this.#snapshot;
    this.#send({ ...record, kind: 'handshake', ordinal });
    // Rows may depend on a supporting stream's, and on the caller store, from any earlier time.
    const described = start === ALL_TIME.from ? [] : describeSource(snapshot, encoders, record).streams;
    const supporting = new Set(described.flatMap(({ name, supports }) => (supports === null ? [] : name)));
    const streams = snapshot.growth.streamNames(record.id).map((stream) => {
      const from = supporting.has(stream) ? ALL_TIME.from : start;
      return [stream, startStream(snapshot, { sourceId: record.id, stream }, from)] as const;
    });
    return {
      ordinal,
      polls: 0n,
      entries: 0n,
      description: descriptionOf(record),
      complete: record.complete,
      callerStore: startLog(snapshot, 'caller_rows', ALL_TIME.from),
      clockOffsets: startLog(snapshot, 'clock_offsets', start),
      streams: new Map(streams),
    };
  }

  /** Returns whether all that the source has to send has fitted. */
  poll(record: SourceRecord, name: string, own: SourceProgress, since: bigint): boolean {
    const { ordinal } = own;
    const description = descriptionOf(record);
    if (description !== own.description && this.#release !== '0.2.1')
      this.#send({ ...record, kind: 'sourceUpdate', ordinal, seen: now() });
    own.description = description;
    this.#findStreams(record, name, own, since);
    return this.#sendRecords(record.id, own) && this.#sendSegments(record.id, own) && this.#sendRows(record, own);
  }

  #findStreams(record: SourceRecord, sourceName: string, own: SourceProgress, since: bigint): void {
    const { growth } = this.#snapshot;
    const frontiers = frontiersByStream(record.metadata);
    for (const stream of new Set([...own.streams.keys(), ...growth.streamNames(record.id)])) {
      const [key, frontier] = [{ sourceId: record.id, stream }, frontiers.get(stream)];
      const progress = getOrAdd(own.streams, stream, () => startStream(this.#snapshot, key, since, frontier?.oldest));
      const lost = overtaken(progress.unsentFrom, growth.span(key)?.first, frontier);
      if (!lost) continue;
      progress.unsentFrom = lost.to;
      this.missed.push({ ...lost, source: record.uuid, sourceName, stream });
      if (!this.#release) this.#send({ ...lost, kind: 'missed', ordinal: own.ordinal, stream });
    }
  }

  #sendRecords(sourceId: number, own: SourceProgress): boolean {
    const { ordinal } = own;
    const logs = [own.callerStore, own.clockOffsets];
    for (const log of logs) {
      for (const { name, ts, value } of unsentRecords(this.#snapshot, sourceId, log, () => this.#room > 0)) {
        if (typeof value === 'bigint') this.#send({ kind: 'clockOffset', ordinal, ts, offset: value });
        else
          this.#send({
            kind: 'index',
            ordinal,
            name,
            ts,
            isDelta: own.entries++ > 0n,
            state: stateOf(own),
            bytes: value,
          });
      }
    }
    return this.#room > 0;
  }

  #sendSegments(sourceId: number, { ordinal, streams }: SourceProgress): boolean {
    for (const [stream, progress] of streams) {
      const key = { sourceId, stream };
      for (const { seq, rows, first, last } of unsentSegments(this.#snapshot, key, progress, this.#release)) {
        const [bytes, index = null] = [this.#snapshot.segmentBytes(key, seq), this.#snapshot.segmentIndex(key, seq)];
        this.#send({ kind: 'segment', ordinal, stream, rows: BigInt(rows), first, last, bytes, index });
        if (this.#room <= 0) return false;
      }
    }
    return true;
  }

  #sendRows(record: SourceRecord, own: SourceProgress): boolean {
    const { ordinal } = own;
    const limits = { bytes: this.#room, release: this.#release, looksBehind: this.#wasCaughtUp };
    const { rows, isAll } = unsentRows(this.#snapshot, record.id, own.streams, limits);
    // A copy that is cut off between two parts of a poll must not look finished.
    const complete = record.complete && isAll;
    if (complete !== own.complete && !this.#release) this.#send({ kind: 'completion', ordinal, complete });
    own.complete = complete;
    rows.sort((a, b) => ascending(a.ts, b.ts));
    this.#send({ kind: 'rows', ordinal, seq: own.polls, state: stateOf(own), rows });
    if (isAll) own.polls++;
    return isAll;
  }

  #send(frame: Frame): void {
    const bytes = encodeFrame(frame);
    this.frames.push(bytes);
    this.#room -= bytes.length;
  }
}

const stateOf = ({ entries }: SourceProgress): Frame<'rows'>['state'] => ({ a: entries, b: 0n });
