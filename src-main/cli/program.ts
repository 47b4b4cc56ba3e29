import { Command, CommanderError } from '@commander-js/extra-typings';
import { toFailure } from '../common/errors.ts';
import { VERSION } from '../common/version.ts';
import { loadCommands } from './commands.ts';
import { withFlags } from './hints.ts';
import { complain, EXIT, inform } from './terminal.ts';

const program = new Command('cambium')
  .description('Look inside dendro archives, and look after them')
  .version(VERSION)
  .option('--debug', 'show a stack trace with an error')
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride();
const [asked = ''] = process.argv.slice(2);
for (const command of await loadCommands(asked)) program.addCommand(command.copyInheritedSettings(program));

// A reader such as `head` closes the pipe once it has enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit();
  complain(`Standard output could not be written: ${error.message}.`);
  process.exit(EXIT.incomplete);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  } else {
    const { kind, message, hints, stack } = toFailure(error);
    // DuckDB points at the place on a line of its own.
    const [first = '', ...more] = kind === 'query' ? message.split('\n') : [withFlags(message, hints)];
    complain(first);
    more.forEach(inform);
    if (program.opts().debug) console.error(stack);
    process.exitCode = kind === 'usage' ? EXIT.usage : kind === 'unfinished' ? EXIT.incomplete : EXIT.failed;
  }
}
