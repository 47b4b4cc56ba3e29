// The page has no `node:path`, and needs only these. Both kinds of separator count, as they do on Windows.

export const baseName = (path: string): string => path.replace(/^.*[\\/](?=.)/s, '');

/** With its trailing separator. */
export const folderOf = (path: string): string => path.slice(0, path.length - baseName(path).length);

/** The folder to open. A root keeps its separator, since `C:` means that drive's current folder. */
export const parentOf = (path: string): string => folderOf(path).replace(/(?<!^([a-z]:)?)[\\/]$/i, '');

export const isAbsolute = (path: string): boolean => /^([a-z]:)?[\\/]/i.test(path);

/** `/runs/a.dendro` and `-copy.dendro` give `/runs/a-copy.dendro`. */
export const sibling = (path: string, ending: string): string => path.replace(/\.[^.\\/]*$/, '') + ending;

export const coldNameOf = (path: string): string => sibling(path, '.cold.dendro');
