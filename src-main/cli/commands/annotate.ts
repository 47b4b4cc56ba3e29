import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const annotate = options
  .command(
    'annotate',
    'Add, change or delete a signed note on a range of time',
    'run.dendro --to start+2m --text "warm-up"',
  )
  .argument('<file>', 'the archive')
  .option('--text <text>', 'what the note says')
  .addOption(options.from)
  .addOption(options.to)
  .option('--id <id>', 'write a new version of this note')
  .option('--delete', 'mark that note as deleted; its versions stay')
  .addOption(options.dryRun)
  .action((file, { json, dryRun, ...note }) => perform('annotate', { file, ...note }, { json, dryRun }));
