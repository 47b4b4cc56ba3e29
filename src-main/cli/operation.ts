// What every command that changes or creates a file does: plan or run, ask before deleting, and report.

import { fromFailure, isKind } from '../common/errors.ts';
import { formatSpan } from '../common/time-format.ts';
import { counted, formatCount, formatSize } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import { COLD, type Maintained } from '../contract/maintenance.ts';
import { type Operation, type Plan, planCall, type Receipt } from '../contract/operations.ts';
import { accountLines } from './accounts.ts';
import { ask, interrupted } from './ask.ts';
import { withFlags } from './hints.ts';
import { agree, EXIT, print, printable, printJson, styled, table } from './terminal.ts';

export interface Flags {
  json?: boolean;
  dryRun?: boolean;
  encoder?: string[];
  yes?: boolean;
}

const STREAMS_SHOWN = 12;

export async function perform<Name extends Operation>(name: Name, request: Request<Name>, flags: Flags): Promise<void> {
  const { encoder } = flags;
  const plan = (): Promise<Plan> => ask(planCall<Operation>(name), request, encoder);
  if (flags.dryRun) {
    const planned = await plan();
    if (flags.json) printJson(planned);
    else print(...planLines(planned), '', styled('dim', 'This was a dry run. Nothing was changed.'));
    refuseIfBlocked(planned);
    return;
  }

  const receipt: Receipt = await ask<Operation>(name, request, encoder, { asksFirst: !flags.yes }).catch(
    async (error: unknown) => {
      if (!isKind(error, 'unconfirmed')) throw error;
      return ask<Operation>(name, { ...request, ...(await agreement(await plan())) }, encoder);
    },
  );
  if (flags.json) printJson(receipt);
  else print(...reportLines(receipt), ...receipt.checks.map((check) => styled('dim', `✓ ${check}`)));
  if (receipt.outcome === 'incomplete') process.exitCode = EXIT.incomplete;
}

function refuseIfBlocked({ blocked }: Plan): void {
  if (blocked) throw fromFailure(blocked, 'Nothing was changed.');
}

/** What to add to the request so that the run does no more than the user agreed to. */
async function agreement(plan: Plan): Promise<{ expect?: string }> {
  refuseIfBlocked(plan);
  const question = plan.question ?? (plan.permanent ? 'This cannot be undone. Go ahead?' : undefined);
  if (question !== undefined) {
    process.stderr.write(`${planLines(plan).join('\n')}\n\n`);
    await agree(question, interrupted);
  }
  return 'token' in plan ? { expect: plan.token } : {};
}

function reportLines(report: Plan | Receipt): string[] {
  const { headline, summary, notes } = report;
  const noteLines = notes.map(({ level, title, detail, hints }) => {
    const mark = level === 'warning' ? styled('yellow', `! ${title}`) : printable(`- ${title}`);
    return `${mark} ${printable(withFlags(detail, hints))}`;
  });
  return [
    styled('bold', `${headline}.`),
    printable(summary),
    ...noteLines,
    ...(report.operation === 'import' && report.refused.length > 0
      ? [`  --json lists ${counted(report.refused.length, 'refused row')}`]
      : []),
    ...('archives' in report && (report.operation === 'maintain' || report.archives.length > 1)
      ? report.archives.flatMap((archive) => outcomeLine(archive, report))
      : []),
    ...(report.operation === 'recover' ? accountLines(report) : []),
  ];
}

/** None for an archive of which there is nothing to say. */
function outcomeLine({ file, outcome, reason, hints }: Maintained, report: Plan | Receipt): string[] {
  if (reason === null || reason === COLD) return [];
  const isPlanned = !('finished' in report) && (outcome === 'done' || outcome === 'removed');
  const line = `  ${(isPlanned ? 'planned' : outcome).padEnd(9)}  ${file}: ${withFlags(reason, hints, report.operation)}`;
  return [outcome === 'failed' || outcome === 'skipped' ? styled('yellow', line) : printable(line)];
}

function planLines(plan: Plan): string[] {
  const { space } = plan;
  // A recovery has a table of its own.
  const streams = plan.operation === 'recover' ? [] : plan.streams;
  const isOneFile = new Set(streams.map(({ file }) => file)).size === 1;
  const largest = streams.toSorted((a, b) => b.bytes - a.bytes).slice(0, STREAMS_SHOWN);
  const rows = largest.map((each) => [
    isOneFile ? each.sourceName : `${each.sourceName} in ${each.file}`,
    each.stream,
    formatCount(each.rows),
    formatSize(each.bytes),
    formatSpan(each),
  ]);
  const others = streams.length - largest.length;
  return [
    ...reportLines(plan),
    ...(rows.length > 0 ? ['', ...table('llrrl', [['Source', 'Stream', 'Rows', 'Size', 'Time (UTC)'], ...rows])] : []),
    ...(others > 0 ? [`  and ${formatCount(others)} more; --json lists them all`] : []),
    ...(space.needed > 0
      ? ['', `Needs about ${formatSize(space.needed)} of free space; ${formatSize(space.available)} available.`]
      : []),
  ];
}
