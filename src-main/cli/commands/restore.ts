import { withFoldersOpened } from '../../api/folders.ts';
import { isFolder } from '../../archive/disk.ts';
import { CambiumError } from '../../common/errors.ts';
import { ask } from '../ask.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';
import { inform } from '../terminal.ts';

export const restore = options
  .command('restore', 'Bring rows back from a cold archive', 'run.dendro --cold run.cold.dendro')
  .argument('<file>', 'the archive, or a folder of them')
  .requiredOption('--cold <file>', 'the archive that retention moved its rows to, which is not changed')
  .option('--move <id>', 'undo one retention: bring back exactly what the move of this id took')
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.prefer)
  .addOption(options.encoder)
  .addOption(options.sign)
  .addOption(options.acceptChanges)
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action(async (operand, flags) => {
    const { cold, move, from, to, prefer } = flags;
    const restoreInto = (file: string): Promise<void> =>
      perform('restore', { file, cold, move, from, to, prefer, ...options.selectionOf(flags) }, flags);
    if (!isFolder(operand)) return restoreInto(operand);

    if (flags.json)
      throw new CambiumError('usage', 'Each archive has its own receipt, so with --json, name one archive.');
    const uuidsIn = async (file: string): Promise<Set<string | null>> =>
      new Set((await ask('info', { file })).sources.map(({ uuid }) => uuid));
    const moved = await uuidsIn(cold);
    for (const file of await withFoldersOpened([operand], [cold], (path) => ask('folder', { path }))) {
      if ((await uuidsIn(file)).isDisjointFrom(moved)) inform(`The cold archive has nothing of ${file}.`);
      else await restoreInto(file);
    }
  });
