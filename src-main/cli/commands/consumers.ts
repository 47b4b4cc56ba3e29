import { Argument } from '@commander-js/extra-typings';
import { formatDuration } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatTime } from '../../common/time-format.ts';
import { counted, formatCount } from '../../common/words.ts';
import type { ConsumerInfo } from '../../contract/following.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { print, printJson, styled, table } from '../terminal.ts';

export const consumers = options
  .command('consumers', "List an archive's consumers, or reset or forget one", 'app.dendro reset alerts --start end-1h')
  .argument('<file>', 'the archive')
  .addArgument(
    new Argument('[action]', 'what to do').choices(['list', 'reset', 'forget'] as const).default('list' as const),
  )
  .argument('[name]', 'the consumer')
  .option('--start <where>', 'for reset: earliest, latest, or a time')
  .addOption(options.source)
  .addOption(options.stream)
  .action(async (file, action, name, flags) => {
    const perform = (): Promise<ConsumerInfo[]> => {
      if (action === 'list') return ask('consumers', { file });
      if (name === undefined)
        throw new CambiumError('usage', `Name the consumer: cambium consumers FILE ${action} NAME.`);
      if (action === 'forget') return ask('forgetConsumer', { file, name });
      if (flags.start === undefined)
        throw new CambiumError('usage', 'Say where with --start earliest, latest or a time.');
      return ask('resetConsumer', { file, name, start: flags.start, ...options.selectionOf(flags) });
    };
    const all = await perform();
    if (flags.json) printJson({ consumers: all });
    else print(all.map((each) => linesOf(each).join('\n')).join('\n\n') || 'There are no consumers.');
  });

function linesOf({ name, workers, streams }: ConsumerInfo): string[] {
  const rows = streams.map(({ sourceName, stream, position, lag, rowsBehind }) => [
    sourceName,
    stream,
    formatTime(position),
    rowsBehind > 0 ? formatDuration(lag) : 'none',
    formatCount(rowsBehind),
  ]);
  return [
    `${styled('bold', name)}  ${workers > 0 ? `${counted(workers, 'worker')} running` : 'not running'}`,
    ...table('lllrr', [['Source', 'Stream', 'Position (UTC)', 'Lag', 'Rows behind'], ...rows]),
  ];
}
