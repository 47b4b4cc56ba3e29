import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const recover = options
  .command('recover', 'Save what can be read of a crashed or damaged archive', 'crashed.dendro')
  .argument('<file>', 'the archive')
  .option('-o, --output <file>', 'salvage into a new archive, and leave this one alone')
  .addOption(options.encoder)
  .addOption(options.force)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .action((file, flags) => perform('recover', { file, output: flags.output, force: flags.force }, flags));
