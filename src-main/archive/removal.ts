import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { syncFolder } from './disk.ts';
import type { Editor } from './editor.ts';
import { explaining } from './failures.ts';
import { lockFileOf } from './lock.ts';
import { removeSidecars } from './sidecars.ts';

/** Removes the archive that the editor holds, so that nobody can write to it between a check and its removal. */
export function removeArchive(editor: Editor): void {
  const { path } = editor;
  editor.commit();
  // A `-wal` that outlived its archive would keep a new one from taking the name.
  editor.checkpoint();
  explaining(path, () => {
    // Windows removes no open file, which also keeps it from removing one that another program has just opened.
    if (process.platform === 'win32') editor.close();
    rmSync(path);
    removeSidecars(path);
    rmSync(lockFileOf(path), { force: true });
    syncFolder(dirname(path));
  });
}
