import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const sample = options
  .command('sample', 'Write an archive to try things on', '-o sample.dendro')
  .addOption(options.output)
  .addOption(options.force)
  .addOption(options.dryRun)
  .action((flags) => perform('sample', { output: flags.output, force: flags.force }, flags));
