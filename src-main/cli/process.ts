// Runs the command as a process of its own, with signals and pipes.

import { interruption } from './ask.ts';
import { runCommand } from './program.ts';
import { complain, EXIT } from './terminal.ts';

/** A wrapper such as npm passes on a Ctrl-C that the terminal has already delivered. Only a later one is a second. */
const ECHO_MILLISECONDS = 1000;

// Ctrl-Break, on Windows, is SIGBREAK.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const) {
  process.on(signal, () => {
    interruption.abort();
    // Some steps cannot be cancelled. Without a listener, the next signal ends the process.
    setTimeout(() => process.removeAllListeners(signal), ECHO_MILLISECONDS).unref();
  });
}

// A reader such as `head` closes the pipe once it has enough. Windows may report that as the end of a file.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || error.code === 'EOF') process.exit();
  complain(`Standard output could not be written: ${error.message}.`);
  process.exit(EXIT.incomplete);
});

await runCommand(process.argv.slice(2));
