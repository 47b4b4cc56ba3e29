import { CambiumError } from '../../common/errors.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const drop = options
  .command('drop', 'Delete whole streams, or whole sources, for good', "run.dendro --stream 'debug/*'")
  .argument('<file>', 'the archive')
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.ignoreConsumers)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((file, flags) => {
    if (!flags.source && !flags.stream)
      throw new CambiumError('usage', 'Say what to delete with --source or --stream.');
    return perform('drop', { file, ignoreConsumers: flags.ignoreConsumers, ...options.selectionOf(flags) }, flags);
  });
