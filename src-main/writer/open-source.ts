// A source for as long as one writer has it: one writer session.

import { randomUUID } from 'node:crypto';
import type { Editor } from '../archive/editor.ts';
import type { SourceRecord, StreamKey } from '../archive/records.ts';
import { withEntry, withEvent } from '../archive/reserved-keys.ts';
import { getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { later } from '../common/span.ts';
import { isoTime } from '../common/time-format.ts';
import { now } from '../common/time-parse.ts';
import type { WriterRequests } from '../contract/handles.ts';
import { streamNamesOf } from '../contract/totals.ts';
import type { SourceStatus } from '../contract/writing.ts';
import { encoderNameOf, mismatch } from '../encoders/choose.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { refuseHiddenRows } from '../stream/hidden-rows.ts';
import type { Tail } from '../stream/tail.ts';
import { addSource } from './records.ts';

export interface Session {
  encoder: Encoder;
  heartbeatInterval: bigint;
}

/** Kept in memory, because retention must lower neither the watermark nor the next `seq`. */
export interface OpenStream extends StreamKey {
  /** A row at or before this is late. */
  watermark: bigint | undefined;
  /** A row at or before this is from before the session. */
  floor: bigint | undefined;
  nextSeq: number;
}

/** A session names the release of dendro that wrote it, which nothing checks. This is the one whose rules are kept. */
const DENDRO_RELEASE = '0.6.1';

export const sessionEntry = (clockAnchor: bigint, session: string = randomUUID()): object => ({
  clock_anchor_wall_ns: clockAnchor,
  dendro: DENDRO_RELEASE,
  session,
});

export class OpenSource {
  readonly id: number;
  readonly uuid: string | null;
  readonly clockAnchor: bigint;
  readonly encoder: Encoder;
  /** The time of the newest row from earlier sessions. */
  readonly floor: bigint | undefined;
  /** Streams whose seal could not be saved, each with the smallest cap that was asked for. */
  readonly deferred = new Map<string, number | undefined>();
  readonly counts = { rows: 0, lateRows: 0, refusedRows: 0 };
  isFinalized = false;
  readonly #streams = new Map<string, OpenStream>();
  readonly #names = new Set<string>();
  readonly #floorOfNewStreams: bigint | undefined;

  private constructor(
    editor: Editor,
    { id, uuid }: SourceRecord,
    encoder: Encoder,
    { clockAnchor, newerThan = 'source' }: Pick<WriterRequests['resumeSource'], 'clockAnchor' | 'newerThan'>,
  ) {
    const bounds = editor.bounds(id, 'streams');
    const newest = new Map(bounds);
    for (const { name, last } of editor.streams(id)) newest.set(name, later(last, bounds.get(name) ?? last));
    this.id = id;
    this.uuid = uuid;
    this.encoder = encoder;
    this.floor = newest.size > 0 ? [...newest.values()].reduce(later) : undefined;
    this.clockAnchor = clockAnchor ?? (this.floor === undefined ? now() : later(now(), this.floor + 1n));
    this.#floorOfNewStreams = newerThan === 'source' ? this.floor : undefined;

    for (const [stream, last] of newest) {
      const key = { sourceId: id, stream };
      const watermarks = [editor.watermark(key), bounds.get(stream)].filter((time) => time !== undefined);
      const watermark = watermarks.length > 0 ? watermarks.reduce(later) : undefined;
      const floor = this.#floorOfNewStreams ?? last;
      this.#names.add(stream);
      this.#streams.set(stream, { ...key, watermark, floor, nextSeq: editor.nextSeq(key) });
    }
  }

  static add(editor: Editor, request: WriterRequests['addSource'], session: Session): OpenSource {
    const record = editor.source(addSource(editor, request));
    const source = new OpenSource(editor, record, session.encoder, { clockAnchor: record.clockAnchor });
    const { version } = session.encoder;
    const metadata = version === undefined ? record.metadata : record.metadata.set('encoder', version);
    source.#begin(editor, withEntry(metadata, 'writer_sessions', sessionEntry(source.clockAnchor)), session);
    return source;
  }

  static resume(editor: Editor, request: WriterRequests['resumeSource'], session: Session): OpenSource {
    const { encoder } = session;
    const record = editor.source(request.sourceId);
    const streams = editor.streams(record.id);
    const written = encoderNameOf(editor, record, streamNamesOf({ streams }));
    if (written !== undefined && (encoder.version ?? written) !== written) throw mismatch([written], encoder);

    for (const { name: stream } of streams) refuseHiddenRows(editor, { sourceId: record.id, stream }, encoder);

    const source = new OpenSource(editor, record, encoder, request);
    const { floor, clockAnchor } = source;
    if (floor !== undefined && clockAnchor <= floor) throw timeBackwards('The clock anchor', clockAnchor, floor);

    if (streams.length === 0 && encoder.version !== undefined) record.metadata.set('encoder', encoder.version);
    const id = randomUUID();
    const entry = { ...sessionEntry(clockAnchor, id), resumed_after_ts: floor ?? null };
    // Readers of upstream's archives know this event by these words.
    const metadata = withEvent(withEntry(record.metadata, 'writer_sessions', entry), {
      time: clockAnchor,
      description: 'source resumed by a new writer session',
      kind: 'writer_session',
      details: floor === undefined ? 'previous session left no rows' : `previous session's last row at ${floor}`,
      id: `writer_session:${id}`,
    });
    source.#begin(editor, metadata, session);
    return source;
  }

  get streamNames(): string[] {
    return [...this.#streams.keys()];
  }

  get status(): SourceStatus {
    return { id: this.id, ...this.counts, deferredStreams: [...this.deferred.keys()] };
  }

  has(stream: string): boolean {
    return this.#streams.has(stream);
  }

  stream(stream: string): OpenStream {
    return getOrAdd(this.#streams, stream, () => {
      this.#names.add(stream);
      return { sourceId: this.id, stream, watermark: undefined, floor: this.#floorOfNewStreams, nextSeq: 0 };
    });
  }

  /** Everything that an encoder needs besides the stream. */
  get tailContext(): Omit<Tail, 'key'> {
    return { uuid: this.uuid, encoder: this.encoder, streams: this.#names };
  }

  #begin(editor: Editor, metadata: Map<string, string>, { heartbeatInterval }: Session): void {
    editor.changeSource(this.id, { metadata, complete: false, heartbeatInterval });
    editor.beat(this.id);
  }
}

export function timeBackwards(what: string, time: bigint, floor: bigint): CambiumError {
  const newest = `the newest row of an earlier writer session, at ${isoTime(floor)}`;
  return new CambiumError('time-backwards', `${what}, at ${isoTime(time)}, is not after ${newest}.`);
}
