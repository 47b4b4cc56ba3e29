import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { CambiumError } from '../common/errors.ts';
import { parseJson } from '../common/json.ts';
import { type Board, MOST_BOARD_BYTES } from '../contract/boards.ts';
import { board } from '../contract/fields.ts';
import { overLimit } from '../contract/limits.ts';
import { explain } from './failures.ts';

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
