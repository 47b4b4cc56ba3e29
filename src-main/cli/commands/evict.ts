import { CambiumError } from '../../common/errors.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const evict = options
  .command('evict', 'Delete old rows for good, and give the space back', 'run.dendro --keep 7d --dry-run')
  .argument('<files...>', 'the archives')
  .option('--before <time>', 'delete what is older than this time')
  .option('--keep <duration>', 'keep this much, counted back from the newest row, such as 7d or 1h30m')
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.encoder)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((files, flags) => {
    const { before, keep } = flags;
    if ((before === undefined) === (keep === undefined)) {
      throw new CambiumError('usage', 'Say what to keep with one of --before TIME and --keep DURATION.');
    }
    return perform('evict', { files, before, keep, ...options.selectionOf(flags) }, { ...flags, askFirst: !flags.yes });
  });
