import { Command, CommanderError } from '@commander-js/extra-typings';
import { toFailure } from '../common/errors.ts';
import { VERSION } from '../common/version.ts';
import { annotate } from './commands/annotate.ts';
import { caller } from './commands/caller.ts';
import { checkSignature } from './commands/check-signature.ts';
import { combine } from './commands/combine.ts';
import { compact } from './commands/compact.ts';
import { consumers } from './commands/consumers.ts';
import { copy } from './commands/copy.ts';
import { coverage } from './commands/coverage.ts';
import { documents } from './commands/documents.ts';
import { drop } from './commands/drop.ts';
import { edit } from './commands/edit.ts';
import { evict } from './commands/evict.ts';
import { exportArchives } from './commands/export.ts';
import { follow } from './commands/follow.ts';
import { importFiles } from './commands/import.ts';
import { info } from './commands/info.ts';
import { keys } from './commands/keys.ts';
import { notes } from './commands/notes.ts';
import { publish } from './commands/publish.ts';
import { record } from './commands/record.ts';
import { recover } from './commands/recover.ts';
import { restore } from './commands/restore.ts';
import { rows } from './commands/rows.ts';
import { sample } from './commands/sample.ts';
import { seal } from './commands/seal.ts';
import { sign } from './commands/sign.ts';
import { sql } from './commands/sql.ts';
import { subscribe } from './commands/subscribe.ts';
import { trim } from './commands/trim.ts';
import { verify } from './commands/verify.ts';
import { complain, EXIT, inform } from './terminal.ts';

const program = new Command('cambium')
  .description('Look inside dendro archives, and look after them')
  .version(VERSION)
  .option('--debug', 'show a stack trace with an error')
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride();
for (const command of [
  info,
  rows,
  sql,
  coverage,
  caller,
  documents,
  verify,
  record,
  follow,
  consumers,
  publish,
  subscribe,
  seal,
  trim,
  compact,
  evict,
  restore,
  combine,
  edit,
  drop,
  copy,
  recover,
  importFiles,
  exportArchives,
  sign,
  checkSignature,
  keys,
  annotate,
  notes,
  sample,
]) {
  program.addCommand(command.copyInheritedSettings(program));
}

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
    const { kind, message, stack } = toFailure(error);
    // DuckDB points at the place on a line of its own.
    const [first = '', ...more] = kind === 'query' ? message.split('\n') : [message];
    complain(first);
    more.forEach(inform);
    if (program.opts().debug) console.error(stack);
    process.exitCode = kind === 'usage' ? EXIT.usage : kind === 'unfinished' ? EXIT.incomplete : EXIT.failed;
  }
}
