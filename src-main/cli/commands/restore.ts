// A restore takes one archive. Its command also takes a folder, and restores into each archive in turn.

import { withFoldersOpened } from '../../api/folders.ts';
import { isFolder } from '../../archive/disk.ts';
import { CambiumError } from '../../common/errors.ts';
import { ask } from '../ask.ts';
import { operationCommand } from '../operation-command.ts';
import { perform } from '../operation.ts';
import { inform } from '../terminal.ts';

export const restore = operationCommand('restore', async (name, request, flags) => {
  if (!isFolder(request.file)) return perform(name, request, flags);
  if (flags.json)
    throw new CambiumError('usage', 'Each archive has its own receipt, so with --json, name one archive.');
  const uuidsIn = async (file: string): Promise<Set<string | null>> =>
    new Set((await ask('info', { file })).sources.map(({ uuid }) => uuid));
  const moved = await uuidsIn(request.cold);
  for (const file of await withFoldersOpened([request.file], [request.cold], (path) => ask('folder', { path }))) {
    if ((await uuidsIn(file)).isDisjointFrom(moved)) inform(`The cold archive has nothing of ${file}.`);
    else await perform(name, { ...request, file }, flags);
  }
});
