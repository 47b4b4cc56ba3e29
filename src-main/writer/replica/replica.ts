// One source of the copy, for as long as a connection feeds it.

import type { Editor } from '../../archive/editor.ts';
import { MISSED_KEY, readMissed, withMissed } from '../../archive/missed-record.ts';
import type { SourceRecord, StreamRow } from '../../archive/records.ts';
import { withEntry, WRITER_KEYS } from '../../archive/reserved-keys.ts';
import { RETENTION_KEY } from '../../archive/retention-record.ts';
import { SECOND } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { spanOfTimes } from '../../common/span.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { type Loss, lossOf, type Missed, overtaken, type Replicated } from '../../contract/following.ts';
import type { Frame, FrameKind, IndexState } from '../../contract/frames.ts';
import { LIMITS, overLimit } from '../../contract/limits.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { kinOf } from '../../follow/identities.ts';
import { describeSource } from '../../queries/catalog.ts';
import { FrameCheck } from '../../stream/frame-check.ts';
import { refuseHiddenRows } from '../../stream/hidden-rows.ts';
import { timesWithin } from '../../stream/segment-times.ts';
import { type Tail, tailOf } from '../../stream/tail.ts';
import { sessionEntry } from '../open-source.ts';
import { requireSameRows, requireSameSegment } from './agreement.ts';
import { INHERITED_KEY, removedFromCopy, withInheritedRetention } from './removed.ts';
import { Resumption } from './resumption.ts';
import { takeSegment } from './segments.ts';

export const HEARTBEAT_INTERVAL = 5n * SECOND;

/** These tell of one file, so the copy keeps its own. */
const OWN_KEYS = [...WRITER_KEYS, RETENTION_KEY, INHERITED_KEY, MISSED_KEY];

export class Replica {
  readonly id: number;
  readonly #editor: Editor;
  readonly #encoders: Encoders;
  readonly #place: Pick<Missed, 'source' | 'sourceName'>;
  /** Undefined for a source that this connection has added. */
  readonly #resumption: Resumption | undefined;
  /** As it was when the connection began. */
  readonly #source: SourceInfo;
  readonly #endsBefore: Map<string, bigint>;
  #index: { state: IndexState; hasFull: boolean } = { state: { a: 0n, b: 0n }, hasFull: false };
  #seq: bigint | undefined;
  readonly #complete: { said: boolean; stored: boolean };

  /** `taken` has the sources that this connection already feeds. */
  constructor(
    editor: Editor,
    encoders: Encoders,
    handshake: Frame<'handshake'>,
    taken: ReadonlySet<number>,
    done: Replicated,
  ) {
    const isSame = (source: SourceRecord): boolean =>
      kinOf({ ...source, uuid: handshake.uuid === null ? null : source.uuid }) === kinOf(handshake);
    const held = editor.sources().find((source) => !taken.has(source.id) && isSame(source));
    const before = held && describeSource(editor, encoders, held);
    for (const { name: stream } of before?.streams ?? [])
      refuseHiddenRows(editor, { sourceId: held?.id ?? 0, stream }, before && encoders.of(before));
    this.#editor = editor;
    this.#encoders = encoders;
    this.id = held?.id ?? addCopyOf(editor, handshake);
    this.#resumption = held && new Resumption(editor, held, handshake.metadata);
    if (held) this.#describe(handshake);
    editor.changeSource(this.id, { heartbeatInterval: HEARTBEAT_INTERVAL });

    const source = (this.#source = before ?? describeSource(editor, encoders, editor.source(this.id)));
    this.#endsBefore = new Map(source.streams.map(({ name, last }) => [name, last]));
    this.#place = { source: source.uuid, sourceName: source.name };
    this.#complete = { said: handshake.complete, stored: source.complete };
    for (const [stream, lost] of this.#resumption?.removedMeanwhile() ?? []) this.#miss(stream, lost, done);
    this.beat();
  }

  beat(): void {
    if (!this.#complete.stored) this.#editor.beat(this.id);
  }

  take(frame: Frame<Exclude<FrameKind, 'handshake' | 'schema' | 'document'>>, done: Replicated): void {
    switch (frame.kind) {
      case 'index':
        this.#takeEntry(frame, done);
        break;
      case 'rows':
        this.#takeRows(frame, done);
        break;
      case 'segment':
        this.#takeSegment(frame, done);
        break;
      case 'clockOffset':
        done.clockOffsets++;
        this.#editor.addClockOffset(this.id, frame);
        break;
      case 'sourceUpdate':
        done.sourceUpdates++;
        this.#describe(frame);
        break;
      case 'completion':
        this.#complete.said = frame.complete;
        break;
      case 'missed':
        this.#resumption?.lossBefore(frame.stream, undefined);
        this.#miss(frame.stream, overtaken(frame.from, frame.to, undefined), done);
        break;
    }
  }

  #describe({ labels, metadata }: Frame<'handshake' | 'sourceUpdate'>): void {
    const stored = this.#editor.source(this.id).metadata;
    const [ours, theirs] = [stored.get('encoder'), metadata.get('encoder')];
    if (ours !== undefined && theirs !== undefined && ours !== theirs) {
      const cause = `The copy's rows were written for the encoder "${ours}", and the publisher's for "${theirs}"`;
      throw new CambiumError('encoder-mismatch', `${cause}.`);
    }
    const own = [...stored].filter(([key]) => OWN_KEYS.includes(key));
    const given = [...metadata].filter(([key]) => key !== RETENTION_KEY && key !== INHERITED_KEY);
    this.#editor.changeSource(this.id, {
      labels: new Map(labels),
      metadata: withMissed(new Map([...given, ...own]), readMissed(metadata)),
    });
  }

  #takeEntry({ name, ts, bytes, isDelta, state }: Frame<'index'>, done: Replicated): void {
    const key = { sourceId: this.id, stream: name };
    requireSmall(`An entry of ${name}`, bytes);
    this.#index = { state, hasFull: this.#index.hasFull || !isDelta };
    if (this.#resumption?.hasEntry(name, { ts, bytes })) return;
    this.#editor.callerStore.add(key, { ts, bytes });
    done.callerEntries++;
  }

  #takeRows({ seq, state, rows }: Frame<'rows'>, done: Replicated): void {
    for (const { stream, bytes } of rows) requireSmall(`A row of ${stream}`, bytes);
    if (this.#seq !== undefined && seq > this.#seq + 1n) done.gaps++;
    this.#seq = seq;
    const { state: own, hasFull } = this.#index;
    if (state.a !== own.a || state.b !== own.b || (!hasFull && (state.a !== 0n || state.b !== 0n))) {
      done.rowsSkipped += rows.length;
      return;
    }

    const byStream = Map.groupBy(rows, (row) => row.stream);
    for (const [stream, all] of byStream) {
      const again = all.filter(({ ts }) => this.#wasHeld(stream, ts));
      requireSameRows(this.#editor, { sourceId: this.id, stream }, again, this.#tailOf(stream));
    }
    for (const [stream, all] of byStream) {
      this.#miss(stream, this.#resumption?.lossBefore(stream, spanOfTimes(all.map(({ ts }) => ts))?.first), done);
      const { from } = this.#editor.liveRange({ sourceId: this.id, stream });
      const { live = [], behind = [] } = Object.groupBy(all, ({ ts }) => (ts < from ? 'behind' : 'live'));
      const added = this.#editor.addMissingRows(this.id, live);
      done.rows += added;
      const lacking = this.#lackingAmong(stream, behind);
      const span = spanOfTimes(lacking);
      this.#miss(stream, span && lossOf(span, 'too-old', 'the copy has already sealed later ones'), done);
      done.rowsHeld += all.length - added - lacking.length;
    }
    // A publisher sends a source's rows last, so a copy that is cut off before them does not look finished.
    const { said, stored } = this.#complete;
    if (said !== stored) this.#editor.changeSource(this.id, { complete: said });
    this.#complete.stored = said;
  }

  #tailOf(stream: string): Tail | undefined {
    return tailOf(this.#source, stream, this.#encoders);
  }

  /** Whether the copy reached that far before this connection. */
  #wasHeld(stream: string, time: bigint): boolean {
    return time <= (this.#endsBefore.get(stream) ?? time - 1n);
  }

  /** The times of those rows from behind the copy's seal that it neither has nor has had. */
  #lackingAmong(stream: string, rows: readonly StreamRow[]): bigint[] {
    const encoder = this.#encoders.of(this.#source);
    const removedTo = removedFromCopy(this.#source.metadata, stream);
    const times = rows.map(({ ts }) => ts).filter((ts) => ts > (removedTo ?? ts - 1n));
    const span = spanOfTimes(times);
    if (!span || !encoder?.keepsEveryRow) return [];
    const held = timesWithin(this.#editor, { sourceId: this.id, stream }, encoder, {
      from: span.first,
      to: span.last + 1n,
    });
    return times.filter((ts) => !held.has(ts));
  }

  #takeSegment(frame: Frame<'segment'>, done: Replicated): void {
    const { stream, first, last, bytes } = frame;
    if (this.#wasHeld(stream, first))
      requireSameSegment(this.#editor, { sourceId: this.id, stream }, frame, this.#tailOf(stream));
    const frames = new FrameCheck(this.#encoders.of(this.#source));
    frames.add({ first, last, rows: Number(frame.rows) }, bytes);
    const { fate, lost } = takeSegment(this.#editor, this.#encoders, this.id, frame);
    this.#miss(frame.stream, this.#resumption?.lossBefore(frame.stream, frame.first), done);
    if (fate === 'stored') done.segments++;
    if (fate === 'held') done.segmentsHeld++;
    this.#miss(frame.stream, lost, done);
    for (const { detail } of fate === 'stored' ? frames.damaged : []) {
      const damage = lossOf(frame, 'unreadable', `their segment is stored as it came, though ${detail}`);
      done.missed.push({ ...this.#place, stream, ...damage });
    }
  }

  #miss(stream: string, lost: Loss | undefined, done: Replicated): void {
    if (!lost) return;
    const last = done.missed.at(-1);
    const isMoreOfLast =
      lost.reason === 'too-old' &&
      last?.reason === 'too-old' &&
      last.stream === stream &&
      last.source === this.#place.source;
    if (isMoreOfLast) last.to = lost.to;
    else done.missed.push({ ...this.#place, stream, ...lost });
    if (lost.reason !== 'too-old')
      this.#editor.changeSource(this.id, {
        metadata: withMissed(this.#editor.source(this.id).metadata, [{ stream, ...lost }]),
      });
  }
}

function addCopyOf(editor: Editor, { uuid, labels, metadata, clockAnchor }: Frame<'handshake'>): number {
  return editor.addSource({
    uuid,
    clockAnchor,
    labels: new Map(labels),
    metadata: withEntry(withInheritedRetention(metadata), 'writer_sessions', sessionEntry(clockAnchor)),
  });
}

function requireSmall(what: string, { length }: Uint8Array): void {
  if (length > LIMITS.rowBytes) throw overLimit(what, length, LIMITS.rowBytes);
}
