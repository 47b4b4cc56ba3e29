import { extractHints, type Hint, insertHints } from './hints.ts';

export type ErrorKind =
  | 'usage'
  | 'no-match'
  | 'not-found'
  | 'no-access'
  | 'not-an-archive'
  | 'unsupported'
  | 'damaged'
  | 'in-use'
  | 'read-only'
  | 'disk-full'
  | 'io'
  | 'output-exists'
  | 'output-is-input'
  | 'conflict'
  | 'encoder'
  | 'encoder-mismatch'
  | 'bad-input'
  | 'bad-row'
  | 'time-backwards'
  | 'limit'
  | 'query'
  | 'changed'
  | 'cancelled'
  | 'unconfirmed'
  | 'unfinished'
  | 'internal';

/** An error as it crosses a thread or a process. */
export interface Failure {
  kind: ErrorKind;
  message: string;
  hints?: Hint[];
  stack?: string;
}

export class CambiumError extends Error {
  override readonly name = 'CambiumError';
  readonly kind: ErrorKind;
  /** The request fields and operations that the message points at. */
  readonly hints?: Hint[];

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    const [text, { hints }] = extractHints(message);
    super(text, options);
    this.hints = hints;
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isKind<Kind extends ErrorKind>(error: unknown, kind: Kind): error is CambiumError & { kind: Kind } {
  return error instanceof CambiumError && error.kind === kind;
}

/** Whether stored bytes were turned down: as damaged, or as past a limit. */
export const isUnreadable = (error: unknown): error is CambiumError & { kind: 'damaged' | 'limit' } =>
  isKind(error, 'damaged') || isKind(error, 'limit');

export const isDamage = (error: unknown): boolean => isKind(error, 'damaged');
export const isCambiumError = (error: unknown): boolean => error instanceof CambiumError;

/** Undefined if `work` fails in the expected way. Any other error is thrown. */
export function ignoring<Value>(isExpected: (error: unknown) => boolean, work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (isExpected(error)) return undefined;
    throw error;
  }
}

/** Undefined if `work` fails in any way. */
export const attempt = <Value>(work: () => Value): Value | undefined => ignoring(() => true, work);

/** Its message, to go inside another sentence. */
export const clauseOf = (error: Error): string => error.message.replace(/\.$/, '');

/** Its message with its hints, to go inside another message. */
export const hintedMessage = ({ message, hints }: Failure): string => insertHints(message, hints);

/** As it appears in a result, where a stack would be noise. */
export const briefFailure = ({ kind, message, hints }: Failure): Failure => ({
  kind,
  message,
  ...(hints && { hints }),
});

export function toFailure(error: unknown): Failure {
  const stack = error instanceof Error ? error.stack : undefined;
  return error instanceof CambiumError
    ? { ...briefFailure(error), stack }
    : { kind: 'internal', message: `Cambium met an unexpected error: ${messageOf(error)}.`, stack };
}

/** `sentence` is added to its message. */
export function fromFailure(failure: Failure, sentence?: string): CambiumError {
  const error = new CambiumError(failure.kind, hintedMessage(failure) + (sentence === undefined ? '' : ` ${sentence}`));
  if (failure.stack !== undefined) error.stack = failure.stack;
  return error;
}

/** The outcome of a call, for channels that would strip a thrown error of its kind. */
export type Reply<Value> = { value: Value } | { failure: Failure };

export async function toReply<Value>(work: () => Value | Promise<Value>): Promise<Reply<Value>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}

export function fromReply<Value>(reply: Reply<Value>): Value {
  if ('failure' in reply) throw fromFailure(reply.failure);
  return reply.value;
}

/** Throws the obstacle, if there is one. */
export function refuse(obstacle: CambiumError | undefined): void {
  if (obstacle) throw obstacle;
}
