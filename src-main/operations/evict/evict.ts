import { basename } from 'node:path';
import type { Editor } from '../../archive/editor.ts';
import { readArchives } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { parseDuration } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { ALL_TIME, later, type Span, spanOf } from '../../common/span.ts';
import { formatTime } from '../../common/time-format.ts';
import { now } from '../../common/time-parse.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { EvictFacts, EvictPlan, EvictReceipt, Note, Report } from '../../contract/reports.ts';
import { rowsIn, spanOfSources, streamsOf } from '../../contract/totals.ts';
import { describeAll } from '../../views/catalog.ts';
import { resolveTime, selectStreams } from '../../views/selection.ts';
import { commandLine, durationFlag, timeFlag } from '../support/command-line.ts';
import { changeInPlace, giveSpaceBack, readiness, refuseIfBlocked, tokenOf } from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { totalRows, type Untimed, warning } from '../support/reporting.ts';
import { applyCut, removesAnything } from './apply.ts';
import { planCut, type SourceCut, survivingSpan } from './cut.ts';
import { retentionNotes } from './notes.ts';

type EvictRequest = Request<'evict'>;
type EvictReport = Omit<Report, 'headline' | 'summary'> & EvictFacts;

interface ArchiveCut {
  snapshot: Snapshot;
  cuts: SourceCut[];
  bytes: number;
  freeBytes: number;
  callerEntries: number;
}

/** Deleting rewrites the pages that list the freed ones, and shrinking moves pages in steps. Both pass through the `-wal`. */
const workingSpace = (removedBytes: number): number =>
  Math.ceil(removedBytes / 200) + Math.min(removedBytes, 24 * 2 ** 20);

export async function planEvict(request: EvictRequest, job: Job): Promise<EvictPlan> {
  const { archives, report, token } = await survey(request, job);
  const what = whatGoes(report);
  return {
    ...report,
    headline: what ? `${what} will be deleted for good` : 'Nothing is old enough to delete',
    summary: `Rows from ${formatTime(report.cutoff)} UTC on stay.${what ? ' This cannot be undone.' : ''}`,
    ...readiness(
      archives.map(({ snapshot }) => snapshot),
      workingSpace(sum(report.streams, ({ bytes }) => bytes)),
    ),
    token,
  };
}

export async function evict(request: EvictRequest, job: Job): Promise<Untimed<EvictReceipt>> {
  const { archives, report, token } = await survey(request, job);
  const planned = archives.map(({ snapshot }) => snapshot);
  if (!whatGoes(report)) {
    refuseIfBlocked(planned);
    const unchanged = {
      headline: 'Nothing is old enough to delete',
      summary: 'Nothing was changed.',
      after: report.before,
    };
    return { ...report, ...unchanged, outcome: 'done', checks: [] };
  }

  return changeInPlace(planned, { token, expect: request.expect }, (editors) => {
    const advance = meter(job, report.rows);
    for (const [index, editor] of editors.entries()) {
      for (const cut of archives[index]?.cuts.filter(removesAnything) ?? [])
        applyCut(editor, cut, report.cutoff, advance);
    }
    job.step('Saving');
    const { saved, failure } = commitInTurn(editors);

    const done = summarise(request, archives.slice(0, saved.length), report.cutoff);
    done.notes.push(...failure, ...saved.flatMap((editor) => giveSpaceBack(editor, job)));
    done.after.bytes = sum(saved, (editor) => editor.size().bytes);
    return {
      ...done,
      headline: `Deleted ${whatGoes(done) ?? 'nothing'}`,
      summary: `Rows from ${formatTime(done.cutoff)} UTC on were kept. The size went from ${formatSize(done.before.bytes)} to ${formatSize(done.after.bytes)}.`,
      outcome: failure.length > 0 ? 'incomplete' : 'done',
      checks: ['The remaining rows match the preview', 'No row that is not yet sealed was touched'],
    };
  });
}

/** Several files cannot commit as one. Once the first has, a failure is part of the receipt. */
function commitInTurn(editors: readonly Editor[]): { saved: Editor[]; failure: Note[] } {
  const saved: Editor[] = [];
  try {
    for (const editor of editors) {
      editor.commit();
      saved.push(editor);
    }
    return { saved, failure: [] };
  } catch (error) {
    if (saved.length === 0 || !(error instanceof CambiumError)) throw error;
    return {
      saved,
      failure: [warning(`${counted(editors.length - saved.length, 'archive')} could not be changed.`, error.message)],
    };
  }
}

function survey(
  request: EvictRequest,
  job: Job,
): Promise<{ archives: ArchiveCut[]; report: EvictReport; token: string }> {
  return readArchives(request.files, (snapshots) => {
    for (const { file, layout } of snapshots) {
      if (!layout.tables.has('bounds')) continue;
      const cause = 'records what retention removed in a bounds table, which Cambium cannot keep true';
      throw new CambiumError(
        'unsupported',
        `${basename(file)} ${cause}. Apply retention with the program that wrote it.`,
      );
    }
    const owners = describeAll(snapshots);
    const callerTotals = new Map([...owners].map(([source, snapshot]) => [source, snapshot.callerTotals(source.id)]));
    const sources = [...owners.keys()];
    const cutoff = cutoffOf(request, spanOfSources(sources));
    const selected = selectStreams(
      sources,
      request,
      (source) => callerTotals.get(source)?.map(({ name }) => name) ?? [],
    );

    const archives = snapshots.map((snapshot) => {
      const own = sources.filter((source) => owners.get(source) === snapshot);
      const cuts = own.map((source) => planCut(snapshot, source, selected.get(source) ?? new Set(), cutoff, job));
      const callerEntries = sum(own, (source) => sum(callerTotals.get(source) ?? [], ({ entries }) => entries));
      return { snapshot, cuts, callerEntries, ...snapshot.size() };
    });
    const report = summarise(request, archives, cutoff);
    // A cutoff such as `now-7d` moves between a preview and its run.
    return { archives, report, token: tokenOf(snapshots, whatGoes(report)) };
  });
}

function cutoffOf({ before, keep = 0n }: EvictRequest, rows: Span | undefined): bigint {
  if (before !== undefined) return resolveTime(before, rows);
  return later(ALL_TIME.from, (rows?.last ?? now()) - (typeof keep === 'bigint' ? keep : parseDuration(keep)));
}

function summarise(request: EvictRequest, archives: readonly ArchiveCut[], cutoff: bigint): EvictReport {
  const sourceCuts = archives.flatMap(({ cuts }) => cuts);
  const sources = sourceCuts.map(({ source }) => source);
  const cuts = sourceCuts.flatMap(({ streams }) => streams);
  const streams = cuts.flatMap(({ place, removed }) => {
    const span = spanOf(removed);
    return span ? { ...place, ...span, rows: totalRows(removed), bytes: sum(removed, ({ bytes }) => bytes) } : [];
  });
  const before = {
    oldest: spanOfSources(sources)?.first ?? null,
    rows: rowsIn(streamsOf(sources)),
    callerEntries: sum(archives, ({ callerEntries }) => callerEntries),
    bytes: sum(archives, ({ bytes }) => bytes),
  };
  const freed = sum(streams, ({ bytes }) => bytes) + sum(archives, ({ freeBytes }) => freeBytes);
  const after = {
    oldest: spanOf(cuts.flatMap((cut) => survivingSpan(cut) ?? []))?.first ?? null,
    rows: before.rows - totalRows(streams),
    callerEntries:
      before.callerEntries -
      sum(
        sourceCuts.flatMap(({ callerFloors }) => callerFloors),
        ({ entries }) => entries,
      ),
    bytes: before.bytes - (sourceCuts.some(removesAnything) ? freed : 0),
  };
  const command = commandLine('evict', request.files, {
    '--before': timeFlag(request.before),
    '--keep': durationFlag(request.keep),
    '--source': request.sources,
    '--stream': request.streams,
  });
  const segments = sum(cuts, ({ removed }) => removed.length);
  return {
    notes: retentionNotes(cuts, cutoff),
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command,
    cutoff,
    segments,
    before,
    after,
  };
}

/** `120 rows and 3 caller store entries`, or undefined if nothing goes. */
function whatGoes({ rows, segments, before, after }: EvictReport): string | undefined {
  const entries = before.callerEntries - after.callerEntries;
  const parts = [
    ...(segments > 0 ? [counted(rows, 'row')] : []),
    ...(entries > 0 ? [counted(entries, 'caller store entry', 'caller store entries')] : []),
  ];
  return parts.length > 0 ? parts.join(' and ') : undefined;
}
