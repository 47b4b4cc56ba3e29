import { Option } from '@commander-js/extra-typings';
import { CambiumError } from '../../common/errors.ts';
import { TIME_UNITS } from '../../common/time-values.ts';
import { DATE_ORDERS, DECIMAL_MARKS } from '../../contract/imports.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const importFiles = options
  .command(
    'import',
    'Make an archive from other formats, or add their rows to one',
    'prices.csv -o prices.dendro --by symbol',
  )
  .argument(
    '<inputs...>',
    "CSV, JSON Lines or Parquet files or folders; Rezolus's .parquet and .rez; a timeseries-table-format table; an eventuary log",
  )
  .addOption(new Option('-o, --output <file>', 'the new archive').conflicts('into'))
  .option('--into <file>', 'add the rows to this archive instead')
  .option('--time <column>', 'the column that holds the time, if that is in doubt')
  .addOption(new Option('--time-unit <unit>', 'what a time that is a number counts').choices(TIME_UNITS))
  .addOption(
    new Option('--date-order <order>', 'whether 03/04/26 has its day, its month or its year first').choices(
      DATE_ORDERS,
    ),
  )
  .addOption(new Option('--decimal <mark>', "what marks decimals in a CSV file's numbers").choices(DECIMAL_MARKS))
  .option('--encoding <name>', 'of text that is not UTF-8 and has no byte order mark, such as windows-1252')
  .option('--stream <name>', "one stream for all the inputs; by default, each file or folder's name")
  .addOption(options.repeatable('--by <column>', "a stream for each value of this column; _file is the file's name"))
  .addOption(options.labels('--label <key=value>', 'a label of the source'))
  .option('--source <source>', 'with --into: the source that gets the rows')
  .option(
    '--bucket <duration>',
    'with --into: old and new rows overlap if they share a stretch this long; by default, the time between rows',
  )
  .addOption(options.force)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action((inputs, { json, dryRun, yes, label: labels, ...flags }) => {
    if ((flags.output ?? flags.into) === undefined)
      throw new CambiumError('usage', 'Name the new archive with -o, or an existing one with --into.');
    return perform('import', { inputs, labels, ...flags }, { json, dryRun, yes });
  });
