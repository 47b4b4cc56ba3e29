import { Option } from '@commander-js/extra-typings';
import { EXPORT_FORMATS } from '../../contract/exports.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const exportArchives = options
  .command(
    'export',
    'Write one file per source and stream, or add to a dataset',
    "run.dendro -o parquet --from end-10m --stream 'cpu*'",
  )
  .argument('<files...>', 'the archives, or folders of them, which are not changed')
  .requiredOption('-o, --output <folder>', 'a new or empty folder, or a dataset')
  .addOption(new Option('--format <format>', "the files' format").choices(EXPORT_FORMATS).default('parquet'))
  .option('--readable', "name Rezolus's columns by metric and labels, and give long tables their occupants' labels")
  .addOption(
    new Option('--dataset', 'add new rows to a partitioned dataset, for Spark and the like').conflicts('force'),
  )
  .option('--smallest', 'encode Parquet again with ZSTD, which is slower than copying it but may halve LZ4 segments')
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.column)
  .option('--force', "replace an earlier export's files; other files in the folder stay")
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .action((files, flags) => {
    const { output, force, format, readable, smallest, dataset, from, to, column: columns } = flags;
    return perform(
      'export',
      { files, output, force, format, readable, smallest, dataset, from, to, columns, ...options.selectionOf(flags) },
      flags,
    );
  });
