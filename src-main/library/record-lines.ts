// Records JSON Lines.

import { addAbortSignal, PassThrough, Readable } from 'node:stream';
import { z } from 'zod';
import { CambiumError, hintedMessage, isKind, messageOf } from '../common/errors.ts';
import { extractHints, type Hint } from '../common/hints.ts';
import { ALL_TIME, includes, joinSpans, type Span } from '../common/span.ts';
import { TIME_UNITS, type TimeUnit, TimeValues } from '../common/time-values.ts';
import type { TimeZone } from '../common/time-zone.ts';
import { counted, formatSize, listed } from '../common/words.ts';
import { name } from '../contract/fields.ts';
import { LIMITS } from '../contract/limits.ts';
import { validate } from '../contract/validate.ts';
import { forEachMember, requireObject, stringOf } from '../encoders/json/members.ts';
import { type Line, linesOf } from '../importers/lines.ts';
import { openRecorder, type RecorderOptions } from './open-recorder.ts';
import type { Recorder } from './recorder.ts';
import type { Replay } from './replay.ts';

export interface LinesOptions extends RecorderOptions {
  stream: string;
  /** The key that holds each row's time. Without it, a row's time is when it arrives. */
  timeKey?: string;
  /** The unit of numeric times. By default, the one that puts the first between 2005 and 2100, or else nanoseconds. */
  timeUnit?: TimeUnit;
  /** The zone of times that have no offset. By default they are UTC. */
  tz?: string;
  /** Hears how many rows are durable, repeats included, after each commit. */
  onCommit?: (rows: number) => void;
  /** Hears of each line that is not stored. Recording goes on. */
  onBadLine?: (line: number, reason: string, hints?: Hint[]) => void;
}

export interface LinesSummary {
  file: string;
  /** The source's uuid. */
  source: string | null;
  stream: string;
  rows: number;
  first: bigint | null;
  last: bigint | null;
  badLines: number;
  /** Lines that an earlier run had stored, with the same time and content. They are not stored again. */
  repeats: number;
  /** Lines that were given again from time that `keep` had already removed. Nor are they. */
  expired: number;
  /** Rows not stored at their own time, because that was taken, sealed, or a lone leap into the future. */
  movedRows: number;
  /** Rows that `keep` deleted, of this run or an earlier one. */
  evictedRows: number;
  /** Null unless some time was a number. */
  timeUnit: TimeUnit | null;
}

interface Parsed {
  number: number;
  bytes: Buffer;
  /** Undefined for one that is timed as it arrives. */
  time: bigint | undefined;
}

const isTimed = (line: Parsed): line is Parsed & { time: bigint } =>
  line.time !== undefined && includes(ALL_TIME, line.time);

const MAY_BE_REMOVED = 'retention has removed the rows of its time, and it may repeat one. Restore them first';

/** Between looks at how much is waiting, in case the input comes as one huge chunk. */
const LINES_PER_LOOK = 4096;

const settings = z.object({
  input: z.instanceof(Readable),
  stream: name,
  timeKey: z.string().optional(),
  timeUnit: z.enum(TIME_UNITS).optional(),
  tz: z.string().optional(),
});

/** Records until the input ends or `signal` aborts, and then seals and finalizes. */
export async function recordLines(file: string, input: Readable, options: LinesOptions): Promise<LinesSummary> {
  const { stream, timeKey, timeUnit, tz, onCommit, onBadLine, signal, ...recording } = options;
  validate('recordLines', settings, { input, stream, timeKey, timeUnit, tz });
  const zone = tz === undefined ? undefined : new (await import('../common/time-zone.ts')).TimeZone(tz);
  const chunks = endedBy(signal, input);
  try {
    const own = { stream, timeKey, timeUnit, zone, onCommit, onBadLine };
    const lines = new LineRecorder(await openRecorder(file, recording), own);
    await lines.recordAll(chunks);
    return { file, ...lines.summary };
  } finally {
    input.destroy();
  }
}

/** The input, which ends early once `signal` aborts, after all that has already been read from it. */
function endedBy(signal: AbortSignal | undefined, input: Readable): Readable {
  // Whoever reads it later gets the error.
  const chunks = new PassThrough().on('error', () => undefined);
  input.on('error', (error) => chunks.destroy(error)).pipe(chunks);
  const end = (): void => {
    input.unpipe(chunks);
    if (chunks.writableEnded) return;
    while (input.readableLength > 0) chunks.write(input.read(input.readableLength));
    chunks.end();
  };
  if (signal?.aborted) end();
  signal?.addEventListener('abort', end);
  return chunks.on('close', () => signal?.removeEventListener('abort', end));
}

class LineRecorder {
  #rows = 0;
  readonly #recorder: Recorder;
  readonly #options: LinesOptions;
  readonly #times: TimeValues;
  readonly #replay: Replay;
  /** Aborts with the first failure that is not one line's fault. */
  readonly #failure = new AbortController();
  #span: Span | undefined;
  readonly #counts = { badLines: 0, repeats: 0, expired: 0, movedRows: 0 };
  #reportedRows = 0;

  constructor(recorder: Recorder, options: LinesOptions & { zone: TimeZone | undefined }) {
    this.#recorder = recorder;
    this.#options = options;
    this.#replay = recorder.replayOf(options.stream);
    this.#times = new TimeValues(options.timeUnit, options.zone);
  }

  async recordAll(chunks: Readable): Promise<void> {
    const failed = this.#failure.signal;
    try {
      for await (const batch of linesOf(addAbortSignal(failed, chunks), LIMITS.rowBytes)) {
        for (let start = 0; start < batch.length; start += LINES_PER_LOOK) {
          await this.#addAll(batch.slice(start, start + LINES_PER_LOOK).flatMap((line) => this.#parse(line)));
          await this.#recorder.ready();
        }
      }
    } catch (error) {
      this.#failure.abort(error);
    }
    await this.#recorder.close().catch((error: unknown) => this.#failure.abort(error));
    if (!failed.aborted) return;
    const cause: unknown = failed.reason;
    const said = cause instanceof CambiumError ? hintedMessage(cause) : messageOf(cause);
    const message = `${said.replace(/\.$/, '')}. Recording stopped, with ${counted(this.#rows, 'row')} stored.`;
    throw new CambiumError('unfinished', message, { cause });
  }

  get summary(): Omit<LinesSummary, 'file'> {
    return {
      source: this.#recorder.source.uuid,
      stream: this.#options.stream,
      rows: this.#rows,
      first: this.#span?.first ?? null,
      last: this.#span?.last ?? null,
      ...this.#counts,
      evictedRows: this.#recorder.evictedRows,
      timeUnit: this.#times.unit ?? null,
    };
  }

  #parse({ number, bytes }: Line): Parsed | [] {
    try {
      if (!bytes) throw new Error(`it is longer than ${formatSize(LIMITS.rowBytes)}`);
      return { number, bytes, time: this.#timeOf(bytes) };
    } catch (error) {
      this.#report(number, messageOf(error));
      return [];
    }
  }

  async #addAll(lines: readonly Parsed[]): Promise<void> {
    const timed = lines.filter(isTimed);
    const fates = (await this.#replay.fatesOf(timed)).values();
    const repeatsBefore = this.#counts.repeats;
    for (const line of lines) {
      const fate = isTimed(line) ? fates.next().value : 'new';
      if (fate === 'repeat') this.#counts.repeats++;
      else if (fate === 'expired') this.#counts.expired++;
      else if (fate === 'unknown') this.#report(line.number, MAY_BE_REMOVED);
      else this.#add(line);
    }
    if (this.#counts.repeats > repeatsBefore) this.#committed();
  }

  #add({ number, bytes, time }: Parsed): void {
    this.#recorder.record(this.#options.stream, bytes, time).then(
      (ts) => this.#stored(ts, time),
      (error: unknown) => this.#refused(number, error),
    );
  }

  #timeOf(bytes: Buffer): bigint | undefined {
    const { timeKey } = this.#options;
    requireObject(bytes);
    if (timeKey === undefined) return undefined;
    const json = memberOf(bytes, timeKey);
    try {
      return this.#times.read(json.startsWith('"') ? stringOf(json) : json);
    } catch (error) {
      throw new Error(`its ${timeKey}, ${json.slice(0, 40)}, ${messageOf(error)}`, { cause: error });
    }
  }

  #stored(ts: bigint, time = ts): void {
    // The rows of one commit are confirmed together, so this runs once after all of them.
    if (this.#rows++ === this.#reportedRows) process.nextTick(() => this.#committed());
    this.#span = joinSpans(this.#span, { first: ts, last: ts });
    if (ts !== time) this.#counts.movedRows++;
  }

  #committed(): void {
    this.#reportedRows = this.#rows;
    this.#telling(() => this.#options.onCommit?.(this.#rows + this.#counts.repeats));
  }

  #refused(number: number, error: unknown): void {
    const isRowsFault = isKind(error, 'time-backwards') || isKind(error, 'bad-row') || isKind(error, 'usage');
    if (isRowsFault) this.#report(number, error.message.replace(/^The /, 'the ').replace(/\.$/, ''));
    else this.#failure.abort(error);
  }

  #report(number: number, message: string): void {
    const [reason, { hints }] = extractHints(message);
    this.#counts.badLines++;
    this.#telling(() => this.#options.onBadLine?.(number, reason, hints));
  }

  #telling(callBack: () => void): void {
    try {
      callBack();
    } catch (error) {
      this.#failure.abort(error);
    }
  }
}

/** The value as JSON text. A key in another letter case will do, if there is only one. */
function memberOf(object: Buffer, wanted: string): string {
  const quoted = Buffer.from(JSON.stringify(wanted));
  let exact: string | undefined;
  forEachMember(object, (keyStart, keyEnd, start, end) => {
    const isWanted = keyEnd - keyStart === quoted.length && quoted.compare(object, keyStart, keyEnd) === 0;
    if (isWanted) exact = object.toString('utf8', start, end);
  });
  return exact ?? alikeMemberOf(object, wanted);
}

function alikeMemberOf(object: Buffer, wanted: string): string {
  const members = new Map<string, string>();
  forEachMember(object, (keyStart, keyEnd, start, end) =>
    members.set(stringOf(object.toString('utf8', keyStart, keyEnd)), object.toString('utf8', start, end)),
  );
  const [alike, another] = [...members].filter(([key]) => key.toLowerCase() === wanted.toLowerCase());
  if (alike && !another) return alike[1];
  throw new Error(`it has no key "${wanted}"${members.size > 0 ? `, only ${listed([...members.keys()], 8)}` : ''}`);
}
