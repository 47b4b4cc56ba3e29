import { z } from 'zod';
import { duration, path, size } from '../fields.ts';
import { option, toggle } from '../flags.ts';

/** What to do with a folder's archives, whether it comes from flags or from a file. */
export const policy = z.strictObject({
  thinAfter: option(duration, '--thin-after <duration>', 'thin what is older than this, to the step of --every'),
  every: option(duration, '--every <duration>', 'the step that thinning keeps'),
  keep: option(duration, '--keep <duration>', 'remove what is older than this'),
  maxSize: option(
    size,
    '--max-size <size>',
    'then remove the oldest rows until all the archives together are this size',
  ),
  cold: option(path, '--cold <folder>', 'move rows to archives in this folder, rather than delete them for good'),
  removeEmpty: toggle('--remove-empty', 'remove archives that are left with nothing in them'),
  signs: toggle('--sign', 'change signed archives too, and add each step to their signed receipts'),
});

export type Policy = z.output<typeof policy>;
