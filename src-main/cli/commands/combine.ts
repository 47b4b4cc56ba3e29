import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const combine = options
  .command('combine', 'Make one archive from several', 'server.dendro client.dendro -o run.dendro')
  .argument('<files...>', 'the archives, which are not changed')
  .addOption(options.output)
  .addOption(options.schema)
  .addOption(options.force)
  .addOption(options.dryRun)
  .action((files, flags) =>
    perform('combine', { files, output: flags.output, force: flags.force, schema: flags.schema }, flags),
  );
