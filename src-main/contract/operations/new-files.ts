// The operations that write new files from others.

import { z } from 'zod';
import { CambiumError } from '../../common/errors.ts';
import { TIME_UNITS } from '../../common/time-values.ts';
import { asksForAnswers, EXPORT_FORMATS, type ExportPlan, type ExportReceipt, isTableFormat } from '../exports.ts';
import { board, duration, expect, name, path, schemaVersion, stringMap } from '../fields.ts';
import { COMMON_FLAGS, field, option, toggle } from '../flags.ts';
import { DATE_ORDERS, DECIMAL_MARKS, type ImportPlan, type ImportReceipt } from '../imports.ts';
import type {
  CombinePlan,
  CombineReceipt,
  NewArchivePlan,
  NewArchiveReceipt,
  ReportPlan,
  ReportReceipt,
} from '../facts.ts';
import {
  columns,
  force,
  inputFile,
  inputFiles,
  operation,
  output,
  prefer,
  range,
  recursive,
  rule,
  selection,
  signable,
} from './declaration.ts';
import { queries } from './queries.ts';
import { relabel } from './relabel.ts';
import { sides } from './sides.ts';

export const NEW_FILES = {
  trim: operation<NewArchivePlan, NewArchiveReceipt>()({
    command: {
      summary: 'Copy exactly a selection into a new archive',
      example: 'run.dendro -o incident.dendro --from end-10m',
    },
    request: z.strictObject({
      file: inputFile,
      output,
      ...range,
      ...selection,
      columns,
      wholeSegments: toggle('--whole-segments', 'keep the segments at the edges whole, rather than cut them'),
      force,
      ...signable,
      ...expect,
    }),
    locks: (request) => ({ reads: [request.file], changes: [request.output] }),
    takesEncoders: true,
    breaksSignatureOf: 'reads',
  }),

  combine: operation<CombinePlan, CombineReceipt>()({
    command: {
      summary: 'Make one archive from several, joining copies of one source',
      example: 'a.dendro b.dendro -o both.dendro --label arm=a --label arm=b',
    },
    request: z.strictObject({
      files: inputFiles,
      recursive,
      output,
      relabel,
      prefer,
      schema: option(schemaVersion, ...COMMON_FLAGS.schema),
      force,
      ...signable,
      ...expect,
    }),
    locks: (request) => ({ reads: request.files, changes: [request.output] }),
    takesEncoders: true,
  }),

  copy: operation<NewArchivePlan, NewArchiveReceipt>()({
    command: {
      summary: 'Make an exact copy as one file, of a live or crashed archive too',
      example: 'live.dendro -o snapshot.dendro',
    },
    request: z.strictObject({ file: inputFile, output, force, ...signable, ...expect }),
    locks: (request) => ({ reads: [request.file], changes: [request.output] }),
  }),

  import: operation<ImportPlan, ImportReceipt>()({
    command: {
      summary: 'Make an archive from other formats, or add their rows to one',
      example: 'prices.csv -o prices.dendro --by symbol',
    },
    request: z
      .strictObject({
        inputs: field(
          z.array(path).min(1, 'must name at least one file or folder'),
          '<inputs...>',
          "CSV, JSON Lines or Parquet files or folders; Rezolus's .parquet and .rez; a timeseries-table-format table; an eventuary log",
        ),
        output: option(path, '-o, --output <file>', 'the new archive'),
        into: option(path, '--into <file>', 'add the rows to this archive instead'),
        source: option(name, '--source <source>', 'with --into: the source that gets the rows'),
        bucket: option(
          duration,
          '--bucket <duration>',
          'with --into: old and new rows overlap if they share a stretch this long; by default, the time between rows',
        ),
        stream: option(
          name,
          '--stream <name>',
          "one stream for all the inputs; by default, each file or folder's name",
        ),
        by: option(z.array(name), '--by <column>', "a stream for each value of this column; _file is the file's name"),
        time: option(name, '--time <column>', 'the column that holds the time, or its path in an object: data.time'),
        tz: option(
          name,
          '--tz <zone>',
          'the zone of times that have no offset, such as Europe/Berlin; by default, UTC',
        ),
        header: option(
          z.union([z.int().positive(), z.literal('none')]),
          '--header <line>',
          "the number of a CSV file's line that names the columns, or none",
          { parse: parseHeader },
        ),
        text: option(z.array(name), '--text <column>', 'keep this column as it was typed'),
        timeUnit: option(z.enum(TIME_UNITS), '--time-unit <unit>', 'what a time that is a number counts'),
        dateOrder: option(
          z.enum(DATE_ORDERS),
          '--date-order <order>',
          'whether 03/04/26 has its day, its month or its year first',
        ),
        decimal: option(z.enum(DECIMAL_MARKS), '--decimal <mark>', "what marks decimals in a CSV file's numbers"),
        encoding: option(
          name,
          '--encoding <name>',
          'of text that is not UTF-8 and has no byte order mark, such as windows-1252',
        ),
        labels: option(stringMap, '--label <key=value>', 'a label of the source'),
        force,
        ...signable,
        ...expect,
      })
      .refine(
        (request) => (request.output === undefined) !== (request.into === undefined),
        rule('give either output or into', 'Name the new archive with -o, or an existing one with --into.'),
      )
      .refine(
        ({ into, source, bucket }) => into !== undefined || (source ?? bucket) === undefined,
        'source and bucket need into',
      ),
    locks: (request) => ({ reads: request.inputs, changes: [request.into ?? request.output ?? []].flat() }),
    asksConsent: true,
  }),

  export: operation<ExportPlan, ExportReceipt>()({
    command: {
      summary: 'Write rows or answers as tables, or series for Prometheus or Rezolus',
      example: "run.dendro -o parquet --from end-10m --stream 'cpu*'",
    },
    request: z
      .strictObject({
        files: inputFiles,
        recursive,
        output: field(path, '-o, --output <folder>', 'a new or empty folder, or a dataset'),
        format: option(z.enum(EXPORT_FORMATS), '--format <format>', "the files' format, parquet by default", {
          implied: 'parquet',
        }),
        queries,
        everything: toggle(
          '--everything',
          "write answers for every metric: a counter's rate, a histogram's percentiles and a gauge's values",
        ),
        step: option(
          duration,
          '--step <duration>',
          "put the answers' points on multiples of this; by default, they lie at the samples' own times",
        ),
        smallest: toggle(
          '--smallest',
          'encode Parquet again with ZSTD, which is slower than copying it but may halve LZ4 segments',
        ),
        dataset: toggle('--dataset', 'add new rows to a partitioned dataset, for Spark and the like'),
        readable: toggle(
          '--readable',
          "name Rezolus's columns by metric and labels, and give long tables their occupants' labels",
        ),
        ...range,
        ...selection,
        columns,
        force: toggle('--force', "replace an earlier export's files; other files in the folder stay"),
        ...signable,
        ...expect,
      })
      .refine(({ dataset, format = 'parquet' }) => !dataset || format === 'parquet', 'a dataset is always Parquet')
      .refine(
        (request) => !request.dataset || !request.force,
        'a dataset is added to and never replaced, so it takes no force',
      )
      .refine(
        (request) => !asksForAnswers(request) || (!request.dataset && isTableFormat(request.format ?? 'parquet')),
        rule(
          'answers are written as parquet, csv or jsonl, and not to a dataset',
          'Answers are written with --format parquet, csv or jsonl, and without --dataset.',
        ),
      )
      .refine(
        (request) => request.step === undefined || asksForAnswers(request),
        rule('step needs queries or everything', '--step needs --query or --everything.'),
      ),
    locks: (request) => ({ reads: request.files }),
    takesEncoders: true,
  }),

  report: operation<ReportPlan, ReportReceipt>()({
    command: {
      summary: 'Write one web page with the charts, the events, and what changed',
      example: 'base.dendro new.dendro -o report.html',
    },
    request: z.strictObject({
      ...sides,
      file: field(path, '<file>', 'the recording, or FILE::SOURCE for one of its sources'),
      output: field(path, '-o, --output <file>', 'the page'),
      view: option(name, '--view <name>', "a saved view's name or its exported file; by default, the overview"),
      /** In place of a saved one. */
      board: board.optional(),
      tz: option(name, '--tz <zone>', 'the zone of the times that it shows, and of those given with no offset'),
      force,
      ...expect,
    }),
    locks: ({ file, other }) => ({ reads: [file, other ?? []].flat() }),
    takesEncoders: true,
  }),

  sample: operation<NewArchivePlan, NewArchiveReceipt>()({
    command: { summary: 'Write an archive to try things on', example: '-o sample.dendro' },
    request: z.strictObject({ output, force, ...expect }),
    locks: (request) => ({ changes: [request.output] }),
  }),
};

function parseHeader(given: string | string[]): number | 'none' {
  const text = String(given).toLowerCase();
  if (text === 'none' || /^[1-9]\d{0,8}$/.test(text)) return text === 'none' ? text : Number(text);
  throw new CambiumError('usage', `"${String(given)}" is neither the number of a line nor none.`);
}
