import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import { attempt, CambiumError } from '../common/errors.ts';
import { parseJson } from '../common/json.ts';
import { noMatch } from '../common/patterns.ts';
import { type Board, MOST_BOARD_BYTES } from '../contract/boards.ts';
import { board } from '../contract/fields.ts';
import { overLimit } from '../contract/limits.ts';
import { exists } from './disk.ts';
import { explain } from './failures.ts';
import { SETTINGS_FILE } from './user-folders.ts';

/** One that was saved in the window, or else the file of that name. */
export function findBoard(name: string): Board {
  const settings = attempt(() => parseJson(readFileSync(SETTINGS_FILE, 'utf8')));
  const saved = z.object({ boards: z.array(board) }).safeParse(settings).data?.boards ?? [];
  const found = saved.find((each) => each.name === name) ?? (exists(name) ? readBoard(name) : undefined);
  if (found) return found;
  throw noMatch('view', name, ['Overview', ...saved.map((each) => each.name)]);
}

/** A view that someone shared. */
export function readBoard(file: string): Board {
  try {
    const { size } = statSync(file);
    if (size > MOST_BOARD_BYTES) throw overLimit(basename(file), size, MOST_BOARD_BYTES);
    const given = parseJson(new TextDecoder().decode(readFileSync(file)));
    const { data, error } = board.safeParse(given);
    if (data) return data;
    const [{ path, message } = { path: [], message: '' }] = error.issues;
    const cause = given === undefined ? 'It is not JSON in UTF-8' : `${path.join('.') || 'Its top level'}: ${message}`;
    throw new CambiumError('usage', `${basename(file)} is not a saved view. ${cause}.`);
  } catch (error) {
    throw explain(error, file);
  }
}
