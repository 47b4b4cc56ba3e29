import { Option } from '@commander-js/extra-typings';
import { COLUMN_POLICIES } from '../../contract/calls/operations.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const compact = options
  .command('compact', 'Merge small segments, and give the space back', 'run.dendro --rows 50000')
  .argument('<files...>', 'the archives, or folders of them')
  .option('--rows <count>', 'the most rows in a merged segment (default: 100000)', options.count)
  .option('--size <size>', 'the most that is merged into one segment (default: 16MB)')
  .addOption(
    new Option('--columns <policy>', 'where columns come or go: stop the merge, or fill them with nulls').choices(
      COLUMN_POLICIES,
    ),
  )
  .option('--full', 'also rewrite large segments to take in a few new rows')
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((files, flags) => {
    const { rows, size, columns, full } = flags;
    return perform('compact', { files, rows, size, columns, full, ...options.selectionOf(flags) }, flags);
  });
