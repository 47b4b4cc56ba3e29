import { Command, Option } from '@commander-js/extra-typings';
import { CambiumError } from '../../common/errors.ts';
import { DENDRO_RELEASES } from '../../contract/following.ts';
import { publish as framesOf } from '../../library/publish.ts';
import { interrupted } from '../ask.ts';
import * as options from '../options.ts';
import { reportMissed, reportShortfall, write } from '../rows-output.ts';

export const publish = options
  .withExample(new Command('publish'), 'run.dendro --follow | ssh backup cambium subscribe copy.dendro')
  .description('Write an archive to standard output as replication frames')
  .argument('<file>', 'the archive')
  .option('--follow', 'go on sending what is written')
  .addOption(options.start)
  .addOption(
    new Option('--for <release>', 'leave out what the subscriber of this dendro release refuses').choices(
      DENDRO_RELEASES,
    ),
  )
  .action(async (file, { follow, start, for: release }) => {
    if (process.stdout.isTTY) throw new CambiumError('usage', 'Frames are not text. Send them to a pipe or a file.');
    const reports = { onMissed: reportMissed, onUnsent: reportShortfall };
    for await (const bytes of framesOf(file, { follow, start, release, ...reports, signal: interrupted }))
      await write(bytes);
    if (interrupted.aborted && !follow) throw new CambiumError('cancelled', 'Cancelled before all was sent.');
  });
