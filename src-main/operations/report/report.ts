// Writes one web page about a recording, which opens anywhere and needs no network.

import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { findBoard } from '../../archive/board-file.ts';
import { explaining } from '../../archive/failures.ts';
import { CambiumError } from '../../common/errors.ts';
import { earlier, later } from '../../common/span.ts';
import { TimeZone } from '../../common/time-zone.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { COLOURS } from '../../contract/labels.ts';
import type { ReportPlan, ReportReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { notesIn } from '../../provenance/notes.ts';
import type { ArchiveReader } from '../../queries/archive-reader.ts';
import { chartsOf } from '../../queries/charts.ts';
import { compare } from '../../queries/compare/compare.ts';
import { changeDetails } from '../../queries/compare/details.ts';
import { openSides, type Pair } from '../../queries/compare/sides.ts';
import { overviewOf } from '../../queries/metrics.ts';
import { resolveRange, selectSources } from '../../queries/selection.ts';
import { readPair } from '../import/recordings.ts';
import type { Job } from '../support/job.ts';
import { outputReadiness } from '../support/new-archive.ts';
import { outputOf, publishWritten } from '../support/output.ts';
import { holeNotes, noRows, omissionNotes } from '../support/reporting.ts';
import { pageOf, type Subject } from './page.ts';

type ReportRequest = Request<'report'>;

const [SLOTS, CHANGES_CHARTED, BYTES_PER_CHART] = [450, 5, 60_000];

const compares = ({ other, baseline, against, againstSource }: ReportRequest): boolean =>
  (other ?? baseline ?? against ?? againstSource) !== undefined;

export function plan(request: ReportRequest, job: Job): Promise<Draft<ReportPlan>> {
  const output = outputOf(request);
  return readPair(request, job, (archives) => {
    const facts = factsOf(request, subjectOf(archives, request));
    const target = {
      ...output,
      inputs: archives.map(({ snapshot }) => snapshot),
      rows: 0,
      bytes: facts.charts * BYTES_PER_CHART,
    };
    return {
      ...facts,
      headline: `A report will be written to ${basename(request.output)}`,
      ...outputReadiness(target),
    };
  });
}

export function run(request: ReportRequest, job: Job): Promise<Draft<ReportReceipt>> {
  const output = outputOf(request);
  return readPair(request, job, (archives) =>
    publishWritten({ ...output, inputs: archives.map(({ snapshot }) => snapshot) }, job, (temporary) => {
      const subject = subjectOf(archives, request);
      const { archive, sources, range, board } = subject;
      const asked = board.charts.map(({ expression, isHeatMap }) => ({ expression, isHeatMap, most: COLOURS }));
      const shifts = new Map(sources.map(({ id }) => [id, 0n]));
      const drawn = chartsOf(archive, { file: request.file, ...range, shifts, charts: asked, slots: SLOTS }, job);
      const comparison = compares(request) ? compare(archives, { ...request, trends: true }) : undefined;
      const details =
        comparison?.changes
          .slice(0, CHANGES_CHARTED)
          .map((change) => changeDetails(archives, { ...request, ...change })) ?? [];
      const lacking = comparison ? [drawn, comparison] : [drawn];
      const leftOut = [
        ...new Map(
          lacking
            .flatMap((each) => each.leftOut)
            .map((each) => [`${each.file} ${each.sourceId} ${each.stream} ${each.first}`, each]),
        ).values(),
      ];
      const { notes } = notesIn(archive.snapshot, { file: request.file });

      const page = pageOf({ ...subject, charts: drawn.charts, comparison, details, notes, lacking });
      explaining(request.output, () => writeFileSync(temporary, page));
      const warnings = [
        ...omissionNotes(leftOut, () => 'The report says so.'),
        ...holeNotes(
          lacking.flatMap(({ holes }) => holes),
          [],
        ),
      ];
      return {
        ...factsOf(request, subject),
        notes: warnings,
        leftOut,
        bytes: Buffer.byteLength(page),
        checks: [],
        headline: `Wrote the report to ${basename(request.output)}`,
        outcome: warnings.length > 0 ? ('incomplete' as const) : ('done' as const),
      };
    }),
  );
}

function subjectOf(archives: Pair<ArchiveReader>, request: ReportRequest): Subject {
  const [archive] = archives;
  const { view, baselineSource, againstSource } = request;
  const sides = compares(request) ? openSides(archives, request) : undefined;
  const named = baselineSource === undefined ? request.sources : [baselineSource];
  const sources = sides && againstSource === undefined ? sides[0].sources : selectSources(archive.sources, named);
  const [span, asked] = [spanOfSources(sources), resolveRange(request, spanOfSources(sources))];
  const range = span && { from: later(asked.from, span.first), to: earlier(asked.to, span.last + 1n) };
  if (!range || range.from >= range.to) throw new CambiumError('no-match', 'There are no rows to report on.');
  const isOverview = view === undefined || view.toLowerCase() === 'overview';
  const board =
    request.board ?? (isOverview ? { name: 'Overview', charts: overviewOf(archive, true).charts } : findBoard(view));
  const others = sides?.[1].sources.filter((source) => !sources.includes(source)) ?? [];
  return {
    archive,
    sources,
    range,
    board,
    zone: new TimeZone(request.tz ?? 'UTC'),
    other: { archive: archives[1], sources: others },
  };
}

function factsOf(
  request: ReportRequest,
  { board }: Subject,
): Omit<Draft<ReportReceipt>, 'headline' | 'bytes' | 'checks' | 'outcome'> {
  const parts = `what was recorded, its events and notes, and ${counted(board.charts.length, 'chart')} of ${board.name}`;
  const summary = `One page that needs no network: ${compares(request) ? 'what changed, ' : ''}${parts}.`;
  return { operation: 'report', ...noRows(), output: request.output, charts: board.charts.length, summary };
}
