import { Option } from '@commander-js/extra-typings';
import { EXPORT_FORMATS } from '../../contract/calls.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const exportArchives = options
  .command(
    'export',
    'Write one Parquet file per source and stream',
    "run.dendro -o parquet --from end-10m --stream 'cpu*'",
  )
  .argument('<files...>', 'the archives, or folders of them, which are not changed')
  .requiredOption('-o, --output <folder>', 'a new or empty folder')
  .addOption(new Option('--format <format>', "the files' format").choices(EXPORT_FORMATS).default('parquet'))
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.column)
  .option('--force', "replace an earlier export's files; other files in the folder stay")
  .addOption(options.encoder)
  .addOption(options.dryRun)
  .action((files, flags) => {
    const { output, force, format, from, to, column: columns } = flags;
    return perform('export', { files, output, force, format, from, to, columns, ...options.selectionOf(flags) }, flags);
  });
