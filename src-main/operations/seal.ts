import { basename } from 'node:path';
import { Editor } from '../archive/editor.ts';
import { readArchive } from '../archive/read.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { joinSpans, type Span } from '../common/span.ts';
import { counted, formatSize } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { StreamInfo } from '../contract/catalog.ts';
import type { Omission, Report, SealFacts, SealPlan, SealReceipt } from '../contract/reports.ts';
import { liveRowsIn, liveSpanOf, streamNamesOf } from '../contract/totals.ts';
import { encoderNamed } from '../encoders/choose.ts';
import { encodeTail, type Tail, type TailLosses } from '../encoders/tail.ts';
import { decode } from '../parquet/codec.ts';
import { describeSources } from '../views/catalog.ts';
import { selectStreams } from '../views/selection.ts';
import { commandLine } from './support/command-line.ts';
import { changeInPlace, check, giveSpaceBack, readiness, refuseIfBlocked, tokenOf } from './support/in-place.ts';
import { type Job, meter } from './support/job.ts';
import { omissionNotes, type Place, placeOf, totalRows, type Untimed } from './support/reporting.ts';
import { droppedValueNotes, droppedValues, unreadableRows, withoutEncoder } from './support/tail-losses.ts';

type SealRequest = Request<'seal'>;

interface Candidate extends Tail {
  place: Place;
  stream: StreamInfo;
}

/** What sealing one stream comes to. */
interface Outcome {
  place: Place;
  losses: TailLosses;
  /** False where unreadable rows hold the stream back. */
  isSealed: boolean;
  span: Span | undefined;
  segments: number;
  rows: number;
  bytes: number;
}

export function planSeal(request: SealRequest, job: Job): Promise<SealPlan> {
  return readArchive(request.file, (snapshot) => {
    const { candidates, unknown } = findTails(snapshot, request);
    const report = summarise(request, sealAll(snapshot, candidates, request, job), unknown);
    const into = `will be sealed into ${counted(report.segments, 'segment')}`;
    const dropping =
      report.droppedRows > 0 ? `, and ${counted(report.droppedRows, 'unreadable row')} deleted for good` : '';
    return {
      ...report,
      headline:
        report.rows + report.droppedRows > 0
          ? `${counted(report.rows, 'row')} ${into}${dropping}`
          : nothingToSeal(report),
      summary:
        'Seal packs the newest rows into Parquet segments, which are smaller and open in other tools.' +
        (report.droppedRows > 0 ? '' : ' No rows are removed.'),
      // Each segment is written to the `-wal` first, and then to the archive.
      ...readiness([snapshot], 2 * sum(report.streams, ({ bytes }) => bytes)),
      token: tokenOf([snapshot]),
    };
  });
}

export async function seal(request: SealRequest, job: Job): Promise<Untimed<SealReceipt>> {
  const { planned, candidates, unknown } = await readArchive(request.file, (snapshot) => ({
    planned: [snapshot],
    ...findTails(snapshot, request),
  }));
  if (candidates.length === 0) {
    refuseIfBlocked(planned);
    return receiptOf(summarise(request, [], unknown), `${basename(request.file)} was not changed.`);
  }

  return changeInPlace(planned, { token: tokenOf(planned), expect: request.expect }, ([editor]) => {
    if (!editor) throw new Error('A seal needs an archive');
    const report = summarise(request, sealAll(editor, candidates, request, job), unknown);
    if (report.rows + report.droppedRows === 0)
      return receiptOf(report, `No row of ${basename(request.file)} was changed.`);
    job.step('Saving');
    editor.commit();
    report.notes.push(...giveSpaceBack(editor, job));
    return receiptOf(report, `${basename(request.file)} is now ${formatSize(editor.size().bytes)}.`);
  });
}

function findTails(snapshot: Snapshot, request: SealRequest): { candidates: Candidate[]; unknown: Omission[] } {
  const candidates: Candidate[] = [];
  const unknown: Omission[] = [];
  for (const [source, names] of selectStreams(describeSources(snapshot), request)) {
    const encoder = encoderNamed(source.encoder);
    const streams = streamNamesOf(source);
    for (const stream of source.streams) {
      const live = liveSpanOf(stream);
      if (!live || !names.has(stream.name)) continue;
      const place = placeOf(snapshot, source, stream.name);
      if (encoder) candidates.push({ key: place, encoder, streams, place, stream });
      else unknown.push(withoutEncoder(place, source, { ...live, rows: stream.liveRows }));
    }
  }
  return { candidates, unknown };
}

/** Given an Editor, this seals. Given a mere Snapshot, it does the same work and stores nothing. */
function sealAll(archive: Snapshot, candidates: readonly Candidate[], request: SealRequest, job: Job): Outcome[] {
  const advance = meter(job, liveRowsIn(candidates.map(({ stream }) => stream)));
  const editor = archive instanceof Editor ? archive : undefined;

  return candidates.map((candidate) => {
    const { key, place } = candidate;
    const step = `${editor ? 'Sealing' : 'Reading'} ${key.stream}`;
    const totals = { span: undefined as Span | undefined, segments: 0, rows: 0, bytes: 0 };
    advance(step, 0);

    editor?.mark();
    const losses = encodeTail(archive, candidate, (segment, lastRow) => {
      totals.span = joinSpans(totals.span, segment);
      totals.segments++;
      totals.rows += segment.rows;
      totals.bytes += segment.bytes.length;
      if (editor) {
        const stored = editor.segmentBytes(key, editor.addSegment(key, segment));
        check(
          decode(stored).reduce((rows, table) => rows + table.numRows, 0) > 0,
          `a segment of ${key.stream} is empty`,
        );
        editor.addClockOffset(key.sourceId, { ts: lastRow.ts, offset: lastRow.wallOffset });
      }
      advance(step, segment.rows);
    });
    // A segment's count includes the unreadable rows among its own.
    totals.rows -= losses.skippedWithin;

    const isSealed = losses.unreadable.size === 0 || request.dropUnreadable === true;
    if (editor && isSealed) removeSealedRows(editor, candidate, totals.rows, losses);
    editor?.settle(isSealed);
    return { place, losses, isSealed, ...totals };
  });
}

function removeSealedRows(
  editor: Editor,
  { key, stream }: Candidate,
  sealedRows: number,
  { unreadable }: TailLosses,
): void {
  editor.deleteShadowedRows(key);
  for (const ts of unreadable.keys()) editor.deleteRows(key, { from: ts, to: ts + 1n });
  const accountedFor = sealedRows + unreadable.size + (editor.liveTotals(key)?.rows ?? 0);
  check(
    accountedFor === stream.liveRows,
    `${accountedFor} of the ${stream.liveRows} live rows of ${key.stream} are accounted for`,
  );
}

type SealReport = Omit<Report, 'headline' | 'summary'> & SealFacts;

function summarise(request: SealRequest, outcomes: readonly Outcome[], unknown: readonly Omission[]): SealReport {
  const sealed = outcomes.filter(({ isSealed }) => isSealed);
  const leftOut = [...unknown, ...outcomes.flatMap(({ place, losses }) => unreadableRows(place, losses))];
  const heldBack = counted(totalRows(outcomes.filter(({ isSealed }) => !isSealed)), 'readable row');
  const fate = (reason: Omission['reason']): string => {
    if (reason === 'no-encoder') return 'They are safe, but cannot be shown, sealed or exported here.';
    if (request.dropUnreadable) return 'They are deleted for good, so that the rest can be sealed.';
    return `Those streams stay as they are, with ${heldBack} not sealed, unless unreadable rows are dropped (--drop-unreadable).`;
  };
  return {
    notes: [
      ...omissionNotes(leftOut, fate),
      ...droppedValueNotes(sealed.flatMap(({ place, losses }) => droppedValues(place, losses))),
    ],
    rows: totalRows(sealed),
    streams: sealed.flatMap(({ place, span, rows, bytes }) => (span ? { ...place, ...span, rows, bytes } : [])),
    leftOut,
    command: commandLine('seal', [request.file], {
      '--source': request.sources,
      '--stream': request.streams,
      '--drop-unreadable': request.dropUnreadable,
    }),
    segments: sum(sealed, ({ segments }) => segments),
    droppedRows: sum(sealed, ({ losses }) => losses.unreadable.size),
    droppedValues: sum(sealed, ({ losses }) => losses.droppedValues.length),
  };
}

const nothingToSeal = ({ leftOut }: SealReport): string =>
  leftOut.length > 0 ? 'No rows can be sealed' : 'There is nothing to seal';

function receiptOf(report: SealReport, summary: string): Untimed<SealReceipt> {
  const dropping = report.droppedRows > 0 ? `, and deleted ${counted(report.droppedRows, 'unreadable row')}` : '';
  const sealed = `Sealed ${counted(report.rows, 'row')} into ${counted(report.segments, 'segment')}${dropping}`;
  return {
    ...report,
    headline: report.rows + report.droppedRows > 0 ? sealed : nothingToSeal(report),
    summary,
    outcome: report.leftOut.length + report.droppedValues > 0 ? 'incomplete' : 'done',
    checks:
      report.segments > 0
        ? ['Every new segment opens and reads', 'Every row that was not yet sealed is accounted for']
        : [],
  };
}
