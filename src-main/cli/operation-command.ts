// Makes an operation's command from its declaration.

import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { CambiumError } from '../common/errors.ts';
import type { Request } from '../contract/calls.ts';
import { type Operation, OPERATIONS } from '../contract/operations.ts';
import { addFlags } from './declared-flags.ts';
import { perform } from './operation.ts';
import * as options from './options.ts';

export function operationCommand<Name extends Operation>(name: Name, action = perform<Name>): CommandUnknownOpts {
  const { command: help, request: schema, takesEncoders, asksConsent } = OPERATIONS[name];
  if ('action' in help) throw new CambiumError('internal', `${name} is an action of the command ${help.name}.`);
  const command: CommandUnknownOpts = options.command(name, help.summary, help.example);
  const requestOf = addFlags(command, schema);
  if (takesEncoders) command.addOption(options.encoder);
  command.addOption(options.dryRun);
  if (asksConsent) command.addOption(options.yes);
  return command.action(() => action(name, requestOf() as Request<Name>, command.opts()));
}
