import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const recover = options
  .command('recover', "Fold a crashed archive's -wal file into it", 'crashed.dendro')
  .argument('<file>', 'the archive')
  .option('-o, --output <file>', 'recover into a new archive, and leave this one alone')
  .addOption(options.force)
  .addOption(options.dryRun)
  .action((file, flags) => perform('recover', { file, output: flags.output, force: flags.force }, flags));
