// Records JSON Lines.

import { addAbortSignal, Readable } from 'node:stream';
import { z } from 'zod';
import { CambiumError, isKind, messageOf, toFailure } from '../common/errors.ts';
import { joinSpans, type Span } from '../common/span.ts';
import { TIME_UNITS, type TimeUnit, TimeValues } from '../common/time-values.ts';
import { counted, formatSize, listed } from '../common/words.ts';
import { name } from '../contract/fields.ts';
import { LIMITS } from '../contract/limits.ts';
import { validate } from '../contract/validate.ts';
import { forEachMember, requireObject, stringOf } from '../encoders/json/members.ts';
import { type Line, linesOf } from './lines.ts';
import { openRecorder, type Recorder, type RecorderOptions } from './recorder.ts';

export interface LinesOptions extends RecorderOptions {
  stream: string;
  /** The key that holds each row's time. Without it, a row's time is when it arrives. */
  timeKey?: string;
  /** The unit of numeric times. By default, the one that puts the first between 2005 and 2100, or else nanoseconds. */
  timeUnit?: TimeUnit;
  /** Hears how many rows are durable, after each commit. */
  onCommit?: (rows: number) => void;
  /** Hears of each line that is not stored. Recording goes on. */
  onBadLine?: (line: number, reason: string) => void;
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
  /** Rows stored just after their own time, because another had it or it was already sealed. */
  movedRows: number;
  /** Null unless some time was a number. */
  timeUnit: TimeUnit | null;
}

const settings = z.object({
  input: z.instanceof(Readable),
  stream: name,
  timeKey: z.string().optional(),
  timeUnit: z.enum(TIME_UNITS).optional(),
});

/** Records until the input ends or `signal` aborts, and then seals and finalizes. */
export async function recordLines(file: string, input: Readable, options: LinesOptions): Promise<LinesSummary> {
  const { stream, timeKey, timeUnit, onCommit, onBadLine, signal, ...recording } = options;
  validate('recordLines', settings, { ...options, input });
  const recorder = await openRecorder(file, recording);
  const lines = new LineRecorder(recorder, { stream, timeKey, timeUnit, onCommit, onBadLine });
  const stop = AbortSignal.any([lines.failed, ...(signal ? [signal] : [])]);
  try {
    try {
      for await (const batch of linesOf(addAbortSignal(stop, input), LIMITS.rowBytes)) {
        for (const line of batch) lines.add(line);
        await recorder.ready();
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      await recorder.close();
    }
    lines.failed.throwIfAborted();
  } catch (error) {
    const { message } = toFailure(lines.failed.reason ?? error);
    throw new CambiumError('unfinished', `${message} Recording stopped, with ${counted(lines.rows, 'row')} stored.`);
  }
  return { file, ...lines.summary };
}

class LineRecorder {
  rows = 0;
  readonly #recorder: Recorder;
  readonly #options: LinesOptions;
  readonly #times: TimeValues;
  readonly #failure = new AbortController();
  #span: Span | undefined;
  #badLines = 0;
  #movedRows = 0;
  #reportedRows = 0;

  constructor(recorder: Recorder, options: LinesOptions) {
    this.#recorder = recorder;
    this.#options = options;
    this.#times = new TimeValues(options.timeUnit);
  }

  /** Aborts when the archive refuses a row for a reason that is not the row's. */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  get summary(): Omit<LinesSummary, 'file'> {
    return {
      source: this.#recorder.source.uuid,
      stream: this.#options.stream,
      rows: this.rows,
      first: this.#span?.first ?? null,
      last: this.#span?.last ?? null,
      badLines: this.#badLines,
      movedRows: this.#movedRows,
      timeUnit: this.#times.unit ?? null,
    };
  }

  add({ number, bytes }: Line): void {
    try {
      if (!bytes) throw new Error(`it is longer than ${formatSize(LIMITS.rowBytes)}`);
      const time = this.#timeOf(bytes);
      this.#recorder.record(this.#options.stream, bytes, time).then(
        (ts) => this.#stored(ts, time),
        (error: unknown) => this.#refused(number, error),
      );
    } catch (error) {
      this.#report(number, messageOf(error));
    }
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
    if (this.rows++ === this.#reportedRows) process.nextTick(() => this.#committed());
    this.#span = joinSpans(this.#span, { first: ts, last: ts });
    if (ts !== time) this.#movedRows++;
  }

  #committed(): void {
    this.#reportedRows = this.rows;
    this.#options.onCommit?.(this.rows);
  }

  #refused(number: number, error: unknown): void {
    const isRowsFault = isKind(error, 'time-backwards') || isKind(error, 'bad-row') || isKind(error, 'usage');
    if (isRowsFault) this.#report(number, error.message.replace(/^The /, 'the ').replace(/\.$/, ''));
    else this.#failure.abort(error);
  }

  #report(number: number, reason: string): void {
    this.#badLines++;
    this.#options.onBadLine?.(number, reason);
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
