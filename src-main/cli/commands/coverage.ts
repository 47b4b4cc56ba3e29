import { formatDuration } from '../../common/duration.ts';
import { formatRange } from '../../common/time-format.ts';
import { formatShare } from '../../common/words.ts';
import type { Coverage, CoverageFigures } from '../../contract/tables.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { reportLacking, thinnedLines } from '../rows-output.ts';
import { print, printJson, table } from '../terminal.ts';

export const coverage = options
  .command('coverage', 'Show where rows are missing', 'run.dendro --bucket 10s --window 5m')
  .argument('<file>', 'the archive')
  .requiredOption('--bucket <duration>', 'a stretch of this length is covered if it has any row')
  .option(
    '--window <duration>',
    'find the last stretch of this length that is covered throughout; by default, one bucket',
  )
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.encoder)
  .action(async (file, { bucket, window, from, to, json, encoder, ...flags }) => {
    const found = await ask('coverage', { file, bucket, window, from, to, ...options.selectionOf(flags) }, encoder);
    if (json) printJson(found);
    else print(...coverageLines(found));
    reportLacking([found]);
  });

function coverageLines({ range, bucket, streams, together }: Coverage): string[] {
  if (!range) return ['There are no rows.'];
  const cells = ({ ratio, longestGap, lastWindow, isExact }: CoverageFigures): string[] => [
    `${isExact ? '' : 'at most '}${formatShare(ratio)}`,
    longestGap === 0 ? 'none' : formatDuration(BigInt(longestGap) * bucket),
    lastWindow ? formatRange(lastWindow) : 'none',
  ];
  const rows = streams.map((stream) => [stream.sourceName, stream.name, ...cells(stream)]);
  return [
    `${formatRange(range)} UTC, in buckets of ${formatDuration(bucket)}`,
    ...table('llrrl', [
      ['Source', 'Stream', 'Covered', 'Longest gap', 'Last full window (UTC)'],
      ...rows,
      ...(rows.length > 1 ? [['', 'All together', ...cells(together)]] : []),
    ]),
    ...thinnedLines(streams.flatMap(({ thinned }) => thinned)),
  ];
}
