import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const restore = options
  .command('restore', 'Bring rows back from a cold archive', 'run.dendro --cold run.cold.dendro')
  .argument('<file>', 'the archive')
  .requiredOption('--cold <file>', 'the archive that retention moved its rows to, which is not changed')
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.prefer)
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((file, flags) => {
    const { cold, from, to, prefer } = flags;
    const askFirst = prefer !== undefined && !flags.yes;
    return perform('restore', { file, cold, from, to, prefer, ...options.selectionOf(flags) }, { ...flags, askFirst });
  });
