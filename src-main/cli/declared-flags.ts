// Gives a command the flags that a request's schema declares, and reads the request back from them.

import { type CommandUnknownOpts, Option } from '@commander-js/extra-typings';
import { z } from 'zod';
import { CambiumError } from '../common/errors.ts';
import { schemaVersion, stringMap } from '../contract/fields.ts';
import { type Flag, flagsOf } from '../contract/flags.ts';
import * as options from './options.ts';

/** Returns a function for the command's action. It checks only the rules across fields, as the engine checks the rest. */
export function addFlags(command: CommandUnknownOpts, schema: z.ZodObject): () => unknown {
  const flags = flagsOf(schema);
  for (const flag of flags) {
    if (flag.name === undefined) command.argument(flag.usage, flag.help);
    else command.addOption(optionOf(flag).makeOptionMandatory(flag.isRequired && flag.group === undefined));
  }
  return () => {
    const request = requestOf(command, flags);
    const [issue] = schema.safeParse(request).error?.issues ?? [];
    if (issue?.code === 'custom' && issue.params) throw new CambiumError('usage', String(issue.params.usage));
    return request;
  };
}

function optionOf({ usage, help, schema, parse }: Flag): Pick<Option, 'makeOptionMandatory'> {
  if (schema === schemaVersion) return options.schema;
  if (schema === stringMap) return (parse ? options.repeatable : options.labels)(usage, help);
  if (schema instanceof z.ZodArray) return options.repeatable(usage, help);
  if (schema instanceof z.ZodEnum) return new Option(usage, help).choices(schema.options.map(String));
  return schema instanceof z.ZodNumber ? new Option(usage, help).argParser(options.count) : new Option(usage, help);
}

function requestOf(command: CommandUnknownOpts, flags: readonly Flag[]): Record<string, unknown> {
  const operands = flags.filter(({ name }) => name === undefined);
  const valueOf = (flag: Flag): unknown =>
    flag.name === undefined
      ? command.processedArgs[operands.indexOf(flag)]
      : command.getOptionValue(new Option(flag.usage).attributeName());
  const request: Record<string, unknown> = {};
  for (const flag of flags.filter((each) => valueOf(each) !== undefined)) {
    const { field, group, parse } = flag;
    const partners = flags.filter((each) => group !== undefined && each.group === group && each.isRequired);
    if (partners.some((each) => valueOf(each) === undefined))
      throw new CambiumError('usage', `${partners.map(({ name }) => name).join(' and ')} go together.`);
    const value = parse ? parse(valueOf(flag) as string[], command.processedArgs[0] as string[]) : valueOf(flag);
    Object.assign(group === undefined ? request : (request[group] ??= {}), { [field]: value });
  }
  return request;
}
