import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const copy = options
  .command('copy', 'Make an exact copy as one file, of a live or crashed archive too', 'live.dendro -o snapshot.dendro')
  .argument('<file>', 'the archive, which is not changed')
  .addOption(options.output)
  .addOption(options.force)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .action((file, flags) => perform('copy', { file, output: flags.output, force: flags.force }, flags));
