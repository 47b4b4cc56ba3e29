import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const trim = options
  .command('trim', 'Copy exactly a selection into a new archive', 'run.dendro -o incident.dendro --from end-10m')
  .argument('<file>', 'the archive, which is not changed')
  .addOption(options.output)
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.column)
  .option('--whole-segments', 'keep the segments at the edges whole, rather than cut them')
  .addOption(options.encoder)
  .addOption(options.force)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .action((file, flags) => {
    const { output, force, from, to, column: columns, wholeSegments } = flags;
    return perform(
      'trim',
      { file, output, force, from, to, columns, wholeSegments, ...options.selectionOf(flags) },
      flags,
    );
  });
