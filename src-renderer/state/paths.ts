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

/** Reads a leading `~` as a shell does. */
export const withHome = (path: string, home: string): string => path.replace(/^~(?=[\\/]|$)/, () => home);

/** The file's name, with as many of its folders as tell it from the `others`. */
export function nameAmong(path: string, others: readonly string[]): string {
  const parts = path.split(/(?=[\\/])/);
  const endings = parts.map((_, index) => parts.slice(-index - 1).join(''));
  const own = endings.find((ending) => others.every((other) => other === path || !other.endsWith(ending)));
  return own?.replace(/^[\\/]/, '') ?? path;
}

/** A title, as a name that any file system takes. */
export const fileName = (title: string): string => title.replace(/[^\p{L}\p{N}_-]+/gu, '_').slice(0, 80) || 'untitled';
