// The operations that change an archive's rows where it lies.

import { z } from 'zod';
import { duration, expect, name, path, size, time } from '../fields.ts';
import { COMMON_FLAGS, field, option, toggle } from '../flags.ts';
import type { MaintainPlan, MaintainReceipt } from '../maintenance.ts';
import type * as facts from '../facts.ts';
import { file, files, force, operation, prefer, range, recursive, rule, selection, signable } from './declaration.ts';
import { policy } from './policy.ts';

const ignoreConsumers = toggle(...COMMON_FLAGS.ignoreConsumers);

const passOver = toggle(
  '--pass-over',
  'name an archive that is in use or damaged, and do the rest; a folder implies this',
);

export const IN_PLACE = {
  seal: operation<facts.SealPlan, facts.SealReceipt>()({
    command: { summary: 'Pack rows that are not yet sealed into Parquet segments', example: 'run.dendro' },
    request: z.strictObject({
      file,
      ...selection,
      dropUnreadable: toggle(
        '--drop-unreadable',
        'delete rows and values that the encoder cannot keep, so that the rest of their stream is sealed',
      ),
      ...signable,
      ...expect,
    }),
    locks: (request) => ({ changes: [request.file] }),
    takesEncoders: true,
    asksConsent: true,
  }),

  compact: operation<facts.CompactPlan, facts.CompactReceipt>()({
    command: { summary: 'Merge small segments, and give the space back', example: 'run.dendro --rows 50000' },
    request: z.strictObject({
      files,
      recursive,
      passOver,
      rows: option(z.int().positive(), '--rows <count>', 'the most rows in a merged segment (default: 100000)'),
      size: option(size, '--size <size>', 'the most that is merged into one segment (default: 16MB)'),
      columns: option(
        z.enum(['stop', 'union']),
        '--columns <policy>',
        'where columns come or go: stop the merge, or fill them with nulls',
        { implied: 'stop' },
      ),
      full: toggle('--full', 'also rewrite large segments to take in a few new rows'),
      ...selection,
      ...signable,
      ...expect,
    }),
    locks: (request) => ({ changes: request.files }),
    takesEncoders: true,
    asksConsent: true,
    breaksSignatureOf: 'changes',
  }),

  evict: operation<facts.EvictPlan, facts.EvictReceipt>()({
    command: {
      summary: 'Move old rows to a cold archive or delete them, and give the space back',
      example: 'run.dendro --keep 7d --cold run.cold.dendro',
    },
    request: z
      .strictObject({
        files,
        recursive,
        passOver,
        before: option(time, '--before <time>', 'remove what is older than this time'),
        keep: option(
          duration,
          '--keep <duration>',
          'keep this much, counted back from the newest row, such as 7d or 1h30m',
        ),
        maxSize: option(
          size,
          '--max-size <size>',
          'remove the oldest rows until all the archives together are this size, such as 2GB',
        ),
        ...selection,
        cold: option(path, '--cold <file>', 'move the rows to this archive, rather than delete them for good'),
        unsealed: option(
          z.enum(['keep', 'seal', 'drop']),
          '--unsealed <fate>',
          'older rows that are not yet sealed: keep them (the default), seal them first, or drop them too',
          { implied: 'keep' },
        ),
        ignorePins: toggle('--ignore-pins', 'remove pinned time too'),
        ignoreConsumers,
        ...signable,
        ...expect,
      })
      .refine(
        ({ before, keep, maxSize }) => [before, keep, maxSize].filter((given) => given !== undefined).length === 1,
        rule(
          'give either before or keep or maxSize',
          'Say what to keep with one of --before TIME, --keep DURATION and --max-size SIZE.',
        ),
      ),
    locks: (request) => ({ changes: request.files.concat(request.cold ?? []) }),
    takesEncoders: true,
    asksConsent: true,
    breaksSignatureOf: 'changes',
    // Rows were put in a cold archive to be kept, so retention takes from one only if it is named.
    skipsColdArchives: true,
  }),

  thin: operation<facts.ThinPlan, facts.ThinReceipt>()({
    command: { summary: 'Keep fewer samples of old time', example: 'run.dendro --every 1m --before now-7d' },
    request: z
      .strictObject({
        file,
        every: field(duration, '--every <duration>', 'the step to keep, such as 1m'),
        before: option(time, '--before <time>', 'only what is older than this time'),
        ...selection,
        output: option(path, '-o, --output <file>', 'write a thinned copy, and leave the archive alone'),
        force,
        cold: option(
          path,
          '--cold <file>',
          'first copy all the samples to this archive, so that a restore can undo it',
        ),
        ignorePins: toggle('--ignore-pins', 'thin pinned time too'),
        ignoreConsumers,
        ...signable,
        ...expect,
      })
      .refine(
        ({ output, cold }) => output === undefined || cold === undefined,
        rule('give either output or cold', 'Give either -o or --cold.'),
      ),
    locks: ({ file: own, output, cold }) => ({ reads: [own], changes: [output ?? own, cold ?? []].flat() }),
    asksConsent: true,
    breaksSignatureOf: 'reads',
  }),

  maintain: operation<MaintainPlan, MaintainReceipt>()({
    command: {
      summary: 'Look after a folder and its subfolders, unattended',
      example: 'recordings --thin-after 7d --every 1m --keep 90d --yes',
    },
    request: z.strictObject({
      folders: field(z.array(path).min(1), '<folders...>', 'the folders'),
      ...policy.shape,
      policy: option(path, '--policy <file>', 'a JSON file with any of the above, such as {"keep": "90d"}'),
    }),
    locks: (request) => ({ changes: request.folders }),
    asksConsent: true,
  }),

  restore: operation<facts.RestorePlan, facts.RestoreReceipt>()({
    command: { summary: 'Bring rows back from a cold archive', example: 'run.dendro --cold run.cold.dendro' },
    request: z
      .strictObject({
        file: field(path, '<file>', 'the archive, or a folder of them'),
        cold: field(
          path,
          '--cold <file>',
          'the archive that its rows were moved to, or a folder of them; it is not changed',
        ),
        move: option(name, '--move <id>', 'undo one retention: bring back exactly what the move of this id took'),
        ...range,
        ...selection,
        prefer,
        ...signable,
        ...expect,
      })
      .refine(
        ({ move, from, to }) => move === undefined || (from ?? to) === undefined,
        'give either a move or a range',
      ),
    locks: (request) => ({ reads: [request.cold], changes: [request.file] }),
    takesEncoders: true,
    asksConsent: true,
    breaksSignatureOf: 'changes',
  }),

  drop: operation<facts.DropPlan, facts.DropReceipt>()({
    command: { summary: 'Delete whole streams, or whole sources, for good', example: "run.dendro --stream 'debug/*'" },
    request: z
      .strictObject({ file, ...selection, ignoreConsumers, ...signable, ...expect })
      .refine(
        ({ sources = [], streams = [] }) => sources.length + streams.length > 0,
        rule('give sources or streams', 'Say what to delete with --source or --stream.'),
      ),
    locks: (request) => ({ changes: [request.file] }),
    asksConsent: true,
    breaksSignatureOf: 'changes',
  }),

  recover: operation<facts.RecoverPlan, facts.RecoverReceipt>()({
    command: { summary: 'Save what can be read of a crashed or damaged archive', example: 'crashed.dendro' },
    request: z.strictObject({
      file,
      output: option(path, '-o, --output <file>', 'salvage into a new archive, and leave this one alone'),
      force,
      ...signable,
      ...expect,
    }),
    locks: (request) => ({ reads: [request.file], changes: [request.output ?? request.file] }),
    takesEncoders: true,
  }),
};
