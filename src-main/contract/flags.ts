// How a request's fields are spelled on a command line. A command's parser, its help, and a receipt's `command` come from this.

import { z } from 'zod';

export interface Spelling {
  /** As the help shows it: `--rows <count>`, or `<file>` for an operand. */
  usage: string;
  help: string;
  /** The value that need not be spelled, since it is the default. */
  implied?: string;
  /** These two are for a value that its schema's type does not tell how to read or write. */
  parse?: (texts: string[], files: string[]) => unknown;
  spell?: (value: never) => string[];
}

export interface Flag extends Spelling {
  /** Such as `-o` or `--rows`. An operand has none. */
  name: string | undefined;
  field: string;
  /** The field whose object holds this one, such as `pin`. */
  group: string | undefined;
  /** Of its value, where it has one. */
  schema: z.core.$ZodType;
  isRequired: boolean;
}

type Extras = Omit<Spelling, 'usage' | 'help'>;

const spellings = new WeakMap<z.core.$ZodType, Spelling>();

export function field<Schema extends z.ZodType>(schema: Schema, usage: string, help: string, extras?: Extras): Schema {
  const own = schema.clone();
  spellings.set(own, { usage, help, ...extras });
  return own;
}

export const option = <Schema extends z.ZodType>(
  schema: Schema,
  usage: string,
  help: string,
  extras?: Extras,
): z.ZodOptional<Schema> => field(schema.optional(), usage, help, extras);

export const toggle = (usage: string, help: string): z.ZodOptional<z.ZodBoolean> => option(z.boolean(), usage, help);

/** In the order of the request's fields. */
export function flagsOf(request: z.ZodObject, group?: string): Flag[] {
  return Object.entries<z.core.$ZodType>(request.shape).flatMap(([key, whole]): Flag[] => {
    const [schema, spelling] = [whole instanceof z.ZodOptional ? whole.unwrap() : whole, spellings.get(whole)];
    if (!spelling) return schema instanceof z.ZodObject ? flagsOf(schema, key) : [];
    const name = /^-[\w-]+/.exec(spelling.usage)?.[0];
    return [{ ...spelling, name, field: key, group, schema, isRequired: schema === whole }];
  });
}

/** Usage and help of those that other commands have too. */
export const COMMON_FLAGS = {
  sources: ['--source <source>', 'only this source: KEY=VALUE, its uuid or its name'],
  streams: ['--stream <glob>', 'only these streams; SOURCE::GLOB for one source'],
  columns: ['--column <glob>', 'only these columns, by stored name, metric, LABEL=VALUE or METRIC{LABEL=VALUE}'],
  recursive: ['--recursive', "take a folder's subfolders too"],
  from: ['--from <time>', 'from this time on, such as 2026-04-17T16:50:00 or end-10m'],
  to: ['--to <time>', 'up to this time, which is excluded'],
  schema: ['--schema <version>', "a new archive's schema: 4, or 5 to hold documents"],
  ignoreConsumers: ['--ignore-consumers', 'remove rows that a consumer has yet to read too'],
  sign: ['--sign', 'sign the result, and so add this step to its chain of signed receipts'],
  acceptChanges: ['--accept-changes', 'sign even if an earlier signature no longer holds; every later check says so'],
  ifCurrent: ['--if-current <uuid>', 'for put and delete: refuse unless this revision is current'],
  bodySchema: ['--schema <name>', "for put: names the body's layout"],
  encoders: ['--encoder <file>', 'a module that encodes rows which Cambium has no encoder for'],
} as const;
