import { formatCount } from '../../common/words.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { reportLacking } from '../rows-output.ts';
import { print, printJson, table } from '../terminal.ts';

export const metrics = options
  .command('metrics', 'List what was recorded', "run.dendro --match 'cpu_*'")
  .argument('<files...>', "archives, folders of them, or Rezolus's .parquet and .rez files")
  .addOption(options.repeatable('--match <glob>', 'only metrics with such a name'))
  .addOption(options.recursive)
  .addOption(options.source)
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.encoder)
  .action(async (files, { recursive, match, source: sources, from, to, json, encoder }) => {
    const found = await ask('metrics', { files, recursive, match, sources, from, to }, encoder);
    const rows = found.metrics.map(({ name, kind, unit, series, varying, description }) => [
      ...[name, kind === 'gaugeHistogram' ? 'gauge histogram' : kind, unit ?? ''],
      ...[formatCount(series), varying.join(), description ?? ''],
    ]);
    if (json) printJson(found);
    else if (rows.length === 0) print('There are no metrics, and no columns of numbers.');
    else print(...table('lllrll', [['Metric', 'Kind', 'Unit', 'Series', 'Split by', 'Description'], ...rows]));
    reportLacking([found]);
  });
