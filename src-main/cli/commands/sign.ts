import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const sign = options
  .command('sign', 'Sign an archive or an export with your key, which is made on first use', 'run.dendro')
  .argument('<path>', "the archive, or the export's folder")
  .addOption(options.acceptChanges)
  .addOption(options.encoder)
  .addOption(options.dryRun)
  .action((file, flags) => perform('sign', { file }, flags));
