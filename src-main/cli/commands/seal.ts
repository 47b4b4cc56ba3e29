import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const seal = options
  .command('seal', 'Pack rows that are not yet sealed into Parquet segments', 'run.dendro')
  .argument('<file>', 'the archive')
  .addOption(options.source)
  .addOption(options.stream)
  .option('--drop-unreadable', 'delete rows that the encoder cannot read, so that the rest of their stream is sealed')
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((file, flags) => {
    const { dropUnreadable } = flags;
    const askFirst = dropUnreadable && !flags.yes;
    return perform('seal', { file, ...options.selectionOf(flags), dropUnreadable }, { ...flags, askFirst });
  });
