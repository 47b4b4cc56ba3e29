import { Option } from '@commander-js/extra-typings';
import { CambiumError } from '../../common/errors.ts';
import { UNSEALED_FATES } from '../../contract/calls/operations.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const evict = options
  .command(
    'evict',
    'Move old rows to a cold archive or delete them, and give the space back',
    'run.dendro --keep 7d --cold run.cold.dendro',
  )
  .argument('<files...>', 'the archives, or folders of them')
  .option('--before <time>', 'remove what is older than this time')
  .option('--keep <duration>', 'keep this much, counted back from the newest row, such as 7d or 1h30m')
  .option('--max-size <size>', 'remove the oldest rows until all the archives together are this size, such as 2GB')
  .option('--cold <file>', 'move the rows to this archive, rather than delete them for good')
  .addOption(
    new Option(
      '--unsealed <fate>',
      'older rows that are not yet sealed: keep them (the default), seal them first, or drop them too',
    ).choices(UNSEALED_FATES),
  )
  .option('--ignore-pins', 'remove pinned time too')
  .addOption(options.ignoreConsumers)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((files, flags) => {
    const { before, keep, maxSize, cold, unsealed, ignorePins, ignoreConsumers } = flags;
    if ([before, keep, maxSize].filter((rule) => rule !== undefined).length !== 1) {
      throw new CambiumError(
        'usage',
        'Say what to keep with one of --before TIME, --keep DURATION and --max-size SIZE.',
      );
    }
    const request = {
      files,
      before,
      keep,
      maxSize,
      cold,
      unsealed,
      ignorePins,
      ignoreConsumers,
      ...options.selectionOf(flags),
    };
    return perform('evict', request, flags);
  });
