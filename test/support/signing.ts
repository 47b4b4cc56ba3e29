import { CAMBIUM, runProgram } from './cli.ts';
import { column, run } from './sql.ts';

/** Runs the command as someone with a folder, and so a key, of their own. */
export const asUser = (scratch, user, ...args) =>
  runProgram([...CAMBIUM, ...args], { cwd: scratch.folder, env: { ...process.env, CAMBIUM_HOME: scratch.path(user) } });

export const metadataOf = (file) => JSON.parse(column(file, 'SELECT metadata FROM sources')[0]);

/** `change` gets the first source's metadata as an object, and a way to find a key by what its value holds. */
export function tamper(file, change) {
  const metadata = metadataOf(file);
  change(metadata, (pattern) => Object.keys(metadata).find((key) => pattern.test(metadata[key])));
  run(file, 'UPDATE sources SET metadata = ? WHERE id = 1', JSON.stringify(metadata));
}
