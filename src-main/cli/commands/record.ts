import { basename } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { system } from '../../archive/system.ts';
import { parseDuration } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatSpan } from '../../common/time-format.ts';
import { TIME_UNITS, type TimeUnit } from '../../common/time-values.ts';
import { counted, formatCount, parseSize } from '../../common/words.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import { COMMON_FLAGS } from '../../contract/flags.ts';
import { describeHeldBack } from '../../contract/following.ts';
import { type LinesSummary, recordLines } from '../../library/record-lines.ts';
import { planRecording, readerLost, type RecordingPlan, shortensKeep } from '../../library/recording-plan.ts';
import { interrupted } from '../ask.ts';
import { withFlags } from '../hints.ts';
import * as options from '../options.ts';
import { agree, complain, EXIT, inform, print, printable, printJson } from '../terminal.ts';

/** Ctrl-C also ends the program at the other end of a pipe. What that has already written is given time to arrive. */
const DRAIN_MILLISECONDS = 900;

const UNIT_NAMES: Record<TimeUnit, string> = {
  s: 'seconds',
  ms: 'milliseconds',
  us: 'microseconds',
  ns: 'nanoseconds',
};

export const record = options
  .command('record', 'Append JSON Lines from standard input', 'app.dendro --stream requests --time at < requests.jsonl')
  .argument('<file>', 'the archive, which is created if it does not exist')
  .requiredOption('--stream <name>', 'the stream to append to')
  .option('--time <key>', "the key that holds each row's time; without it, a row's time is when it arrives")
  .addOption(new Option('--time-unit <unit>', 'the unit of numeric times, instead of guessing').choices(TIME_UNITS))
  .option('--tz <zone>', "the zone of the lines' times that have no offset, such as Europe/Berlin")
  .addOption(options.labels('--label <key=value>', 'a label of the source to resume or add'))
  .option('--keep <duration>', 'make it a rolling recording: delete what is older than this', parseDuration)
  .option(...COMMON_FLAGS.ignoreConsumers)
  .option('--seal-rows <count>', 'seal at this many rows (default: 900)', options.count)
  .option('--seal-size <size>', 'seal at this size of rows (default: 8MiB)', parseSize)
  .option('--seal-age <duration>', 'seal this long after the last seal (default: 5m)', parseDuration)
  .option('--align <duration>', 'keep each segment within one multiple of this, such as 1h', parseDuration)
  .addOption(options.schema)
  .addOption(new Option('--ack', 'print the number of durable rows after each commit').conflicts('json'))
  .addOption(options.dryRun)
  .addOption(options.yes)
  .action(async (file, flags) => {
    const { stream, keep, label: labels = new Map<string, string>() } = flags;
    if (flags.timeUnit && flags.time === undefined) throw new CambiumError('usage', '--time-unit needs --time.');
    const plan = await planRecording(file, { labels, schema: flags.schema });
    const permanent = keep !== undefined && shortensKeep(plan, keep);
    const intent = intentOf(file, stream, plan, permanent);
    if (flags.dryRun) {
      if (flags.json)
        printJson({ operation: 'record', action: plan.action, source: plan.source?.uuid ?? null, permanent });
      else print(printable(intent), 'This was a dry run. Nothing was changed.');
      return;
    }
    if ((permanent || readerLost(plan, JSON_ENCODER)) && !flags.yes) {
      inform(intent);
      await agree('Go ahead?', interrupted);
    }
    if (process.stdin.isTTY) inform(`Type one JSON object a line. ${system.endOfInput} ends the recording.`);
    // The rows matter more than whoever was reading the counts.
    process.stdout.removeAllListeners('error').on('error', () => undefined);

    const problems = { warnings: 0 };
    const summary = await recordLines(file, process.stdin, {
      stream,
      labels,
      keep,
      ignoreConsumers: flags.ignoreConsumers,
      onHeldBack: (consumers) => inform(`${describeHeldBack(consumers)} --ignore-consumers deletes them all the same.`),
      schema: flags.schema,
      timeKey: flags.time,
      timeUnit: flags.timeUnit,
      tz: flags.tz,
      policy: { maxRows: flags.sealRows, maxBytes: flags.sealSize, maxAge: flags.sealAge, align: flags.align },
      signal: afterDraining(interrupted),
      onCommit: flags.ack && ((rows) => print(String(rows))),
      onBadLine: (line, reason, hints) => complain(`line ${line} was not stored: ${withFlags(reason, hints)}.`),
      onWarning: (message) => {
        problems.warnings++;
        complain(message);
      },
    });
    if (flags.json) printJson(summary);
    else if (flags.ack) inform(summaryOf(summary));
    else print(printable(summaryOf(summary)));
    if (summary.badLines + problems.warnings > 0) process.exitCode = EXIT.incomplete;
  });

function intentOf(file: string, stream: string, plan: RecordingPlan, permanent: boolean): string {
  const { action, source } = plan;
  const owner = source?.name ?? 'a new source';
  const reader = readerLost(plan, JSON_ENCODER);
  const loss = reader ? ` ${reader} will then refuse to open it.` : '';
  const deletion = permanent ? ' --keep will also delete its older rows for good, in every stream.' : '';
  return `Rows will go to the stream ${stream} of ${owner}, in ${action === 'create' ? 'the new archive ' : ''}${basename(file)}.${deletion}${loss}`;
}

function afterDraining(signal: AbortSignal): AbortSignal {
  const drained = new AbortController();
  const abort = (): unknown => setTimeout(() => drained.abort(), DRAIN_MILLISECONDS).unref();
  if (signal.aborted) abort();
  signal.addEventListener('abort', abort);
  return drained.signal;
}

function summaryOf({
  file,
  stream,
  rows,
  first,
  last,
  badLines,
  repeats,
  expired,
  movedRows,
  evictedRows,
  timeUnit,
}: LinesSummary): string {
  const span = first === null || last === null ? '' : `, ${formatSpan({ first, last })} UTC`;
  return [
    `Recorded ${counted(rows, 'row')} in ${stream} of ${basename(file)}${span}.`,
    ...(repeats > 0 ? [`Repeats of rows that were stored before: ${formatCount(repeats)}, skipped.`] : []),
    ...(expired > 0 ? [`Lines from time that --keep had already removed: ${formatCount(expired)}, skipped.`] : []),
    ...(timeUnit ? [`Times were read as ${UNIT_NAMES[timeUnit]}.`] : []),
    ...(movedRows > 0
      ? [`Rows stored just after another, rather than at their own time: ${formatCount(movedRows)}.`]
      : []),
    ...(evictedRows > 0 ? [`--keep deleted ${counted(evictedRows, 'older row')}.`] : []),
    ...(badLines > 0 ? [`${counted(badLines, 'line')} could not be stored.`] : []),
  ].join(' ');
}
