// What an operation is declared with, and the fields that several have.

import { z } from 'zod';
import { path, patterns, time } from '../fields.ts';
import { COMMON_FLAGS, field, option, toggle } from '../flags.ts';

/** Several calls may read an archive at once. One that changes it has it alone. */
export interface Locks {
  reads: string[];
  changes: string[];
}

export interface Declaration<Schema extends z.ZodObject = z.ZodObject> {
  /** Its command's help. Where it is only an action of another command, that command and the action's word instead. */
  command: { summary: string; example: string } | { name: string; action: string };
  request: Schema;
  /** Of a run. Its plan reads those that are not the output. */
  locks(request: z.output<Schema>): Partial<Locks>;
  takesEncoders?: true;
  /** It may do something that its user must agree to first. */
  asksConsent?: true;
  /** The archives whose signature its result no longer matches, unless it is signed too. */
  breaksSignatureOf?: keyof Locks;
  /** A folder among its files stands only for the archives that are not cold. */
  skipsColdArchives?: true;
}

/** `reports` is never set. It carries the types of the plan and the receipt. */
export type Declare<Plan, Receipt> = <Schema extends z.ZodObject>(
  declaration: Declaration<Schema>,
) => Declaration<Schema> & { reports?: [Plan, Receipt] };

/** The first call takes those two types, so that the second can infer its request's. */
export const operation =
  <Plan, Receipt>(): Declare<Plan, Receipt> =>
  (declaration) =>
    declaration;

/** A rule across fields, which a command words in terms of its flags. */
export const rule = (message: string, usage: string): z.core.$ZodCustomParams => ({
  error: message,
  params: { usage },
});

export const paths = z.array(path).min(1, 'must name at least one archive');
export const file = field(path, '<file>', 'the archive');
export const inputFile = field(path, '<file>', 'the archive, which is not changed');
export const files = field(paths, '<files...>', 'the archives, or folders of them');
export const inputFiles = field(paths, '<files...>', 'the archives, or folders of them, which are not changed');
export const recursive = toggle(...COMMON_FLAGS.recursive);
export const output = field(path, '-o, --output <file>', 'the new archive');
export const force = toggle('--force', 'replace the output if it exists');

export const sources = field(patterns, ...COMMON_FLAGS.sources);
export const selection = { sources, streams: field(patterns, ...COMMON_FLAGS.streams) };
export const columns = field(patterns, ...COMMON_FLAGS.columns);
export const range = { from: option(time, ...COMMON_FLAGS.from), to: option(time, ...COMMON_FLAGS.to) };
/** The rows of the first of these files that has them count. */
export const prefer = option(z.array(path), '--prefer <file>', 'where copies of a source disagree, believe this one');
export const acceptChanges = toggle(...COMMON_FLAGS.acceptChanges);
export const signable = { sign: toggle(...COMMON_FLAGS.sign), acceptChanges };
