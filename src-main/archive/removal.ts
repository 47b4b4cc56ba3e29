import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { remove, syncFolder } from './disk.ts';
import type { Editor } from './editor.ts';
import { explaining } from './failures.ts';
import { lockFileOf } from './lock.ts';
import { removeSidecars } from './sidecars.ts';
import { system } from './system.ts';

/** Removes the archive that the editor holds, so that nobody can write to it between a check and its removal. */
export function removeArchive(editor: Editor): void {
  const { path } = editor;
  editor.commit();
  // A `-wal` that outlived its archive would keep a new one from taking the name.
  editor.checkpoint();
  explaining(path, () => {
    // Such a system also keeps an archive that another program has just opened from being removed.
    if (system.pinsOpenFiles) editor.close();
    // At once or not at all: while this waited, that program could write to it.
    rmSync(path);
    removeSidecars(path);
    remove(lockFileOf(path));
    syncFolder(dirname(path));
  });
}
