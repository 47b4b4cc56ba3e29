import { Command, CommanderError } from '@commander-js/extra-typings';
import { toFailure } from '../common/errors.ts';
import { VERSION } from '../common/version.ts';
import { loadCommands } from './commands.ts';
import { withFlags } from './hints.ts';
import { complain, EXIT, inform } from './terminal.ts';
import { addZone } from './zone.ts';

/** Runs the words after `cambium`, and sets the exit code. */
export async function runCommand(words: readonly string[]): Promise<void> {
  const program = new Command('cambium')
    .description('Look inside dendro archives, and look after them')
    .version(VERSION)
    .option('--debug', 'show a stack trace with an error')
    .commandsGroup('Learn more:')
    .helpCommand('help [command]', "Show a command's arguments and flags, with an example")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  for (const command of await loadCommands(words[0] ?? '')) {
    addZone(command);
    program.addCommand(command.copyInheritedSettings(program));
  }
  try {
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    process.exitCode = error instanceof CommanderError ? error.exitCode && EXIT.usage : report(error, program.opts());
  }
}

function report(error: unknown, { debug }: { debug?: boolean }): number {
  const { kind, message, hints, stack } = toFailure(error);
  // DuckDB points at the place on a line of its own.
  const [first = '', ...more] = kind === 'query' ? message.split('\n') : [withFlags(message, hints)];
  complain(first);
  more.forEach(inform);
  if (debug) console.error(stack);
  return kind === 'usage' ? EXIT.usage : kind === 'unfinished' ? EXIT.incomplete : EXIT.failed;
}
