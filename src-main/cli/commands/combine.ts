import { CambiumError } from '../../common/errors.ts';
import type { Request } from '../../contract/calls.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';

export const combine = options
  .command(
    'combine',
    'Make one archive from several, joining copies of one source',
    'a.dendro b.dendro -o both.dendro --label arm=a --label arm=b',
  )
  .argument('<files...>', 'the archives, or folders of them, which are not changed')
  .addOption(options.output)
  .addOption(
    options.repeatable(
      '--label <[of::]key=value>',
      'set a label: of one file or source, of all, or with one value for each file in turn',
    ),
  )
  .addOption(options.prefer)
  .addOption(options.schema)
  .addOption(options.encoder)
  .addOption(options.force)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .action((files, flags) => {
    const { output, force, schema, prefer } = flags;
    return perform(
      'combine',
      { files, output, force, schema, prefer, relabel: relabelling(flags.label ?? [], files) },
      flags,
    );
  });

function relabelling(flags: readonly string[], files: readonly string[]): Request<'combine'>['relabel'] {
  const parsed = flags.map((flag) => {
    const [, of, key, value] = /^(?:(.+?)::)?([^=]+)=(.*)$/s.exec(flag) ?? [];
    if (key === undefined || value === undefined)
      throw new CambiumError('usage', `Write "${flag}" as KEY=VALUE, or FILE::KEY=VALUE.`);
    return { of, key, value };
  });
  return parsed.map((label) => {
    const peers = parsed.filter(({ of, key }) => of === undefined && key === label.key);
    const isOfEach = label.of === undefined && peers.length > 1;
    if (isOfEach && peers.length !== files.length)
      throw new CambiumError(
        'usage',
        `Give ${label.key} one value for all the files, or one for each of the ${files.length}.`,
      );
    return { of: isOfEach ? files[peers.indexOf(label)] : label.of, labels: new Map([[label.key, label.value]]) };
  });
}
