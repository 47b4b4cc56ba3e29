// The publisher makes a page of frames from each snapshot, so that a slow subscriber never holds up a recorder. It
// keeps nothing between pages but the progress that it returns, and so a page that fails has moved nothing on.

import { hash } from 'node:crypto';
import type { SourceRecord, StreamKey } from '../archive/records.ts';
import { frontiersByStream } from '../archive/retention-record.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { writeStringMap } from '../archive/string-map.ts';
import { ascending, getOrAdd } from '../common/collections.ts';
import { ALL_TIME, spanOf } from '../common/span.ts';
import { now } from '../common/time-parse.ts';
import { listed } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { SegmentInfo } from '../contract/catalog.ts';
import { type FramesPage, type Loss, lossOf, type Missed, overtaken } from '../contract/following.ts';
import { encodeFrame, encodeInParts, fitsOneFrame, type Frame, preamble } from '../contract/frames.ts';
import type { Encoders } from '../encoders/choose.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { FrameCheck } from '../stream/frame-check.ts';
import { hiddenRows } from '../stream/hidden-rows.ts';
import { resolveTime } from '../queries/selection.ts';
import { lostCommits } from '../stream/structure.ts';
import { knownSources } from './identities.ts';
import { type LogProgress, startLog, unsentRecords } from './unsent-records.ts';
import {
  findSegmentsBehind,
  segmentsBehind,
  type Start,
  startStream,
  type StreamProgress,
  unsentRows,
  unsentSegments,
} from './unsent-rows.ts';

const PAGE_BYTES = 8 * 2 ** 20;

interface Progress {
  since: bigint;
  isCaughtUp: boolean;
  sources: Map<string, SourceProgress>;
  /** How many revisions of documents were dealt with. */
  documents: number;
}

interface SourceProgress {
  ordinal: number;
  place: Pick<Missed, 'source' | 'sourceName'>;
  encoder: string | null;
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
  const progress: Progress = earlier ?? {
    since: sinceOf(snapshot, start),
    isCaughtUp: false,
    sources: new Map(),
    documents: 0,
  };
  const page = new Page(snapshot, encoders, release, progress.isCaughtUp);
  if (!earlier) {
    page.announceSchema(request.follow === true);
    page.unsent.push(...lostCommits(snapshot).map((detail) => `Left out: ${detail}.`));
  }

  const sources = knownSources(snapshot).map(({ record, identity, name }) => {
    const from = start === 'latest' && !earlier ? start : progress.since;
    const own = getOrAdd(progress.sources, identity, () => page.greet(record, name, progress.sources.size, from));
    return { record, own };
  });
  progress.isCaughtUp =
    sources.every(({ record, own }) => page.poll(record, own, progress.since)) && page.sendDocuments(progress);
  const bytes = Buffer.concat(earlier ? page.frames : [preamble(), ...page.frames]);
  return { bytes, missed: page.missed, unsent: page.unsent, isCaughtUp: progress.isCaughtUp, progress };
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
  readonly unsent: string[] = [];
  readonly #snapshot: Snapshot;
  readonly #encoders: Encoders;
  /** Undefined where the subscriber is Cambium. */
  readonly #release: Request<'frames'>['release'];
  readonly #wasCaughtUp: boolean;
  #room = PAGE_BYTES;

  constructor(snapshot: Snapshot, encoders: Encoders, release: Request<'frames'>['release'], wasCaughtUp: boolean) {
    this.#encoders = encoders;
    this.#snapshot = snapshot;
    this.#release = release;
    this.#wasCaughtUp = wasCaughtUp;
  }

  /** A copy gets its schema as it is made. While following, a first document may come at any time. */
  announceSchema(follows: boolean): void {
    const { layout, documents } = this.#snapshot;
    const [first] = documents.revisions();
    if (!this.#release && layout.version === 5 && (follows || first))
      this.#send({ kind: 'schema', ordinal: 0, version: 5 });
  }

  /** Returns whether they have all fitted. */
  sendDocuments(progress: Progress): boolean {
    const names = new Set<string>();
    for (const revision of this.#snapshot.documents.revisions(progress.documents)) {
      if (this.#room <= 0) return false;
      progress.documents++;
      if (this.#release) names.add(`${revision.kind}/${revision.name}`);
      else this.#send({ kind: 'document', ordinal: 0, revision });
    }
    if (names.size > 0) this.#withhold(`the documents ${listed([...names])}`);
    return true;
  }

  greet(record: SourceRecord, sourceName: string, ordinal: number, start: Start): SourceProgress {
    const snapshot = this.#snapshot;
    const place = { source: record.uuid, sourceName };
    this.#send({ ...record, kind: 'handshake', ordinal });

    const names = new Set(snapshot.growth.streamNames(record.id));
    const encoder = this.#encoders.choose(snapshot, record, names);
    const streams = [...names].map((stream) => {
      this.#reportHiddenRows({ sourceId: record.id, stream }, encoder, place);
      // Rows may depend on a supporting stream's, and on the caller store, from any earlier time.
      const from = encoder?.support?.supportedBy({ stream, streams: names }) === undefined ? start : ALL_TIME.from;
      return [stream, startStream(snapshot, { sourceId: record.id, stream }, from)] as const;
    });
    return {
      ordinal,
      place,
      encoder: encoder?.name ?? null,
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
  poll(record: SourceRecord, own: SourceProgress, since: bigint): boolean {
    const { ordinal } = own;
    const description = descriptionOf(record);
    if (description !== own.description && this.#release === '0.2.1')
      this.#withhold(`a change to the labels or metadata of ${own.place.sourceName}`);
    else if (description !== own.description) this.#send({ ...record, kind: 'sourceUpdate', ordinal, seen: now() });
    own.description = description;
    this.#findStreams(record, own, since);
    return this.#sendRecords(record.id, own) && this.#sendSegments(record.id, own) && this.#sendRows(record, own);
  }

  #reportHiddenRows(key: StreamKey, encoder: Encoder | undefined, place: SourceProgress['place']): void {
    const hidden = hiddenRows(this.#snapshot, key, encoder);
    if (hidden) this.#miss(place, key, lossOf(hidden, 'unreadable', hidden.detail));
  }

  #miss(place: SourceProgress['place'], { stream }: StreamKey, lost: Loss): void {
    this.missed.push({ ...lost, ...place, stream });
  }

  #withhold(what: string): void {
    this.unsent.push(`Left out: ${what}, which the subscriber of dendro ${this.#release ?? ''} cannot take.`);
  }

  #findStreams(record: SourceRecord, own: SourceProgress, since: bigint): void {
    const { growth } = this.#snapshot;
    const [frontiers, bookmark] = [frontiersByStream(record.metadata), growth.segmentBookmark()];
    for (const stream of new Set([...own.streams.keys(), ...growth.streamNames(record.id)])) {
      const [key, frontier] = [{ sourceId: record.id, stream }, frontiers.get(stream)];
      const progress = getOrAdd(own.streams, stream, () => startStream(this.#snapshot, key, since, frontier?.oldest));
      const first = growth.span(key)?.first;
      findSegmentsBehind(this.#snapshot, key, progress, { bookmark, first, release: this.#release });
      const lost = overtaken(progress.unsentFrom, first, frontier);
      if (!lost) continue;
      progress.unsentFrom = lost.to;
      this.#miss(own.place, key, lost);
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

  #sendSegments(sourceId: number, own: SourceProgress): boolean {
    for (const [stream, progress] of own.streams) {
      const key = { sourceId, stream };
      for (const segment of segmentsBehind(this.#snapshot, key, progress)) {
        if (!this.#release) this.#sendSegment(key, segment, own);
        else this.#miss(own.place, key, lossOf(segment, 'too-old', 'some were added behind what was sent'));
        if (this.#room <= 0) return false;
      }
      for (const segment of unsentSegments(this.#snapshot, key, progress, this.#release)) {
        this.#sendSegment(key, segment, own);
        if (this.#room <= 0) return false;
      }
    }
    return true;
  }

  #sendSegment(key: StreamKey, segment: SegmentInfo, { ordinal, place, encoder }: SourceProgress): void {
    const { seq, rows } = segment;
    const [bytes, index = null] = [this.#snapshot.segmentBytes(key, seq), this.#snapshot.segmentIndex(key, seq)];
    const frame: Frame = { ...segment, kind: 'segment', ordinal, stream: key.stream, rows: BigInt(rows), bytes, index };
    const frames = new FrameCheck(this.#encoders.of({ encoder }));
    frames.add(segment, bytes);
    for (const { detail } of frames.damaged)
      this.#miss(place, key, lossOf(segment, 'unreadable', `their segment is sent as it is, though ${detail}`));
    if (!this.#release || fitsOneFrame(frame)) this.#send(frame);
    else this.#miss(place, key, lossOf(segment, 'too-large', `dendro ${this.#release} takes no segment over 64 MiB`));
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
    for (const bytes of this.#release ? [encodeFrame(frame)] : encodeInParts(frame)) {
      this.frames.push(bytes);
      this.#room -= bytes.length;
    }
  }
}

const stateOf = ({ entries }: SourceProgress): Frame<'rows'>['state'] => ({ a: entries, b: 0n });
