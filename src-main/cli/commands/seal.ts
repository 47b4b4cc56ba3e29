import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const seal = options
  .command('seal', 'Pack rows that are not yet sealed into Parquet segments', 'run.dendro')
  .argument('<file>', 'the archive')
  .addOption(options.source)
  .addOption(options.stream)
  .option(
    '--drop-unreadable',
    'delete rows and values that the encoder cannot keep, so that the rest of their stream is sealed',
  )
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((file, flags) => {
    const { dropUnreadable } = flags;

    return perform('seal', { file, ...options.selectionOf(flags), dropUnreadable }, flags);
  });
