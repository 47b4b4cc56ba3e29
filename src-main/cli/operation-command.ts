// Makes an operation's command from its declaration.

import { type CommandUnknownOpts, Option } from '@commander-js/extra-typings';
import { z } from 'zod';
import { CambiumError } from '../common/errors.ts';
import type { Request } from '../contract/calls.ts';
import { schemaVersion, stringMap } from '../contract/fields.ts';
import { type Flag, flagsOf } from '../contract/flags.ts';
import { type Operation, OPERATIONS } from '../contract/operations.ts';
import { perform } from './operation.ts';
import * as options from './options.ts';

export function operationCommand<Name extends Operation>(name: Name, action = perform<Name>): CommandUnknownOpts {
  const { command: help, request: schema, takesEncoders, asksConsent } = OPERATIONS[name];
  if ('action' in help) throw new CambiumError('internal', `${name} is an action of the command ${help.name}.`);
  const command: CommandUnknownOpts = options.command(name, help.summary, help.example);
  const flags = flagsOf(schema);
  for (const flag of flags) {
    if (flag.name === undefined) command.argument(flag.usage, flag.help);
    else command.addOption(optionOf(flag).makeOptionMandatory(flag.isRequired && flag.group === undefined));
  }
  if (takesEncoders) command.addOption(options.encoder);
  command.addOption(options.dryRun);
  if (asksConsent) command.addOption(options.yes);
  return command.action(() => {
    const request = requestOf(command, flags);
    const [issue] = schema.safeParse(request).error?.issues ?? [];
    if (issue?.code === 'custom' && issue.params) throw new CambiumError('usage', String(issue.params.usage));
    // The engine validates the rest.
    return action(name, request as Request<Name>, command.opts());
  });
}

function optionOf({ usage, help, schema }: Flag): Pick<Option, 'makeOptionMandatory'> {
  if (schema === schemaVersion) return options.schema;
  if (schema === stringMap) return options.labels(usage, help);
  if (schema instanceof z.ZodArray) return options.repeatable(usage, help);
  if (schema instanceof z.ZodEnum) return new Option(usage, help).choices(schema.options.map(String));
  return schema instanceof z.ZodNumber ? new Option(usage, help).argParser(options.count) : new Option(usage, help);
}

function requestOf(command: CommandUnknownOpts, flags: readonly Flag[]): Record<string, unknown> {
  const [operand] = command.processedArgs;
  const valueOf = ({ name, usage }: Flag): unknown =>
    name === undefined ? operand : command.getOptionValue(new Option(usage).attributeName());
  const request: Record<string, unknown> = {};
  for (const flag of flags.filter((each) => valueOf(each) !== undefined)) {
    const { field, group, parse } = flag;
    const partners = flags.filter((each) => group !== undefined && each.group === group && each.isRequired);
    if (partners.some((each) => valueOf(each) === undefined))
      throw new CambiumError('usage', `${partners.map(({ name }) => name).join(' and ')} go together.`);
    const value = parse ? parse(valueOf(flag) as string[], operand as string[]) : valueOf(flag);
    Object.assign(group === undefined ? request : (request[group] ??= {}), { [field]: value });
  }
  return request;
}
