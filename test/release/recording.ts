import { join } from 'node:path';

/** A copy of a real recording where there is one. Either has rows that are not yet sealed. */
export function recording(scratch) {
  const folder = process.env.CAMBIUM_SAMPLES;
  return folder
    ? scratch.copy(join(folder, 'cachecannon-long.dendro'), 'run.dendro')
    : scratch.fixture('json-v5', 'run.dendro');
}
