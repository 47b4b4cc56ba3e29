import { CambiumError } from '../../common/errors.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const edit = options
  .command('edit', "Change a source's labels, metadata, events or pins", 'run.dendro --event "deploy v2" --at start+5m')
  .argument('<file>', 'the archive')
  .addOption(options.source)
  .addOption(options.labels('--label <key=value>', 'set a label'))
  .addOption(options.repeatable('--remove-label <key>', 'remove a label'))
  .addOption(options.labels('--metadata <key=value>', 'set a metadata key'))
  .addOption(options.repeatable('--remove-metadata <key>', 'remove a metadata key'))
  .option('--event <description>', 'add an event, at --at')
  .option('--at <time>', "the event's time")
  .option('--pin <reason>', 'hold --from to --to back from retention')
  .addOption(options.from)
  .addOption(options.to)
  .option('--unpin', 'remove every pin')
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .action((file, flags) => {
    const { event: description, at: time, pin: reason, from, to } = flags;
    if ((description === undefined) !== (time === undefined))
      throw new CambiumError('usage', '--event and --at go together.');
    if (reason === undefined ? (from ?? to) !== undefined : from === undefined)
      throw new CambiumError('usage', '--pin and --from go together.');
    const request = {
      file,
      sources: flags.source,
      labels: flags.label,
      removeLabels: flags.removeLabel,
      metadata: flags.metadata,
      removeMetadata: flags.removeMetadata,
      event: description === undefined || time === undefined ? undefined : { description, time },
      pin: reason === undefined || from === undefined ? undefined : { reason, from, to },
      unpin: flags.unpin,
    };
    return perform('edit', request, flags);
  });
