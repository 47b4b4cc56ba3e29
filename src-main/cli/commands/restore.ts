// A restore takes one archive and one cold archive. Its command also takes folders of either, and restores each pair in turn.

import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { withFoldersOpened } from '../../api/folders.ts';
import { isFolder } from '../../archive/disk.ts';
import { CambiumError } from '../../common/errors.ts';
import { type ArchiveSummary, coldArchiveFinder } from '../../contract/maintenance.ts';
import { ask } from '../ask.ts';
import { withFlags } from '../hints.ts';
import { operationCommand } from '../operation-command.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';
import { reportShortfall } from '../rows-output.ts';
import { inform } from '../terminal.ts';

export const restore: CommandUnknownOpts = operationCommand('restore', async (name, request, flags) => {
  if (!isFolder(request.file) && !isFolder(request.cold)) return perform(name, request, flags);
  const summariesIn = async (operand: string, recursive: boolean): Promise<ArchiveSummary[]> =>
    ask('summaries', {
      inputs: await withFoldersOpened([operand], [], (listing) => ask('folder', { recursive, ...listing })),
    });
  const colds = await summariesIn(request.cold, true);
  const others = await summariesIn(request.file, restore.getOptionValue('recursive') === true);
  const [coldFiles, coldArchivesOf] = [new Set(colds.map(({ file }) => file)), coldArchiveFinder(colds)];
  const archives = others.filter(({ file, isCold }) => file === request.file || !(isCold || coldFiles.has(file)));
  const pairs = archives.flatMap((archive) => {
    const [{ file, problem }, own] = [archive, coldArchivesOf(archive)];
    if (problem) reportShortfall(problem.message);
    else if (own.length === 0) inform(`The cold archive has nothing of ${file}.`);
    return problem ? [] : own.map((cold) => ({ file, cold }));
  });
  const paired = new Set(pairs.map(({ cold }) => cold));
  for (const { file } of isFolder(request.file) ? colds.filter((cold) => cold.isCold && !paired.has(cold.file)) : [])
    reportShortfall(
      `No archive in ${request.file} is the one that ${file} came from. If that is in a subfolder, add --recursive. If it was removed once empty, the cold archive has all its rows, and opens as any archive does.`,
    );
  if (flags.json && pairs.length !== 1)
    throw new CambiumError('usage', 'Each archive has its own receipt, so with --json, name one archive.');
  for (const pair of pairs) {
    if (pairs.length > 1) inform(`Restoring ${pair.file}`);
    await perform(name, { ...request, ...pair }, flags).catch((error: unknown) => {
      if (pairs.length === 1 || !(error instanceof CambiumError) || ['cancelled', 'usage'].includes(error.kind))
        throw error;
      reportShortfall(withFlags(error.message, error.hints));
    });
  }
});
restore.addOption(options.recursive);
