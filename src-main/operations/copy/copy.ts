import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { walFault } from '../../archive/wal-faults.ts';
import { ignoring, isUnreadable } from '../../common/errors.ts';
import { spanOf } from '../../common/span.ts';
import { formatTime } from '../../common/time-format.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { NewArchiveFacts, NewArchivePlan, NewArchiveReceipt } from '../../contract/facts.ts';
import type { Draft, Note, Omission, Report } from '../../contract/reports.ts';
import { FrameCheck } from '../../stream/frame-check.ts';
import { describeSources } from '../../queries/catalog.ts';
import { damagedSegments, placeOf } from '../../stream/losses.ts';
import { copiedDamageNotes, outcomeOf } from '../content/notes.ts';
import type { Job } from '../support/job.ts';
import { outputReadiness, publishArchive } from '../support/new-archive.ts';
import { outputOf } from '../support/output.ts';
import { totalRows, warning, wholeStreams } from '../support/reporting.ts';

type CopyRequest = Request<'copy'>;

export function plan(request: CopyRequest, job: Job): Promise<Draft<NewArchivePlan>> {
  return readArchive(request.file, (snapshot) => {
    const report = summarise(request, snapshot, job);
    return {
      ...report,
      headline: `${counted(report.rows, 'row')} will be copied to ${basename(request.output)}`,
      ...outputReadiness({ ...report, ...outputOf(request), inputs: [snapshot] }),
    };
  });
}

export function run(request: CopyRequest, job: Job): Promise<Draft<NewArchiveReceipt>> {
  const output = outputOf(request);
  return readArchive(request.file, async (snapshot) => {
    const report = summarise(request, snapshot, job);
    report.notes.push(...copiedDamageNotes(damageIn(snapshot, job)));
    const copyPages = (temporary: string): Promise<void> =>
      snapshot.copyPages(temporary, request.output, (fraction) => job.step('Copying', fraction));
    const target = { ...report, ...output, inputs: [snapshot] };
    const { bytes, problems, checks } = await publishArchive(target, job, copyPages, { mayBeDamaged: true });
    report.notes.push(...damageNotes(request.file, problems));
    return {
      ...report,
      headline: `Copied ${counted(report.rows, 'row')} to ${basename(request.output)} (${formatSize(bytes)})`,
      bytes,
      outcome: outcomeOf(report),
      checks,
    };
  });
}

function damageIn(snapshot: Snapshot, job: Job): Omission[] {
  return describeSources(snapshot, job.encoders).flatMap((source) =>
    source.streams.flatMap(({ name }) => {
      const [place, frames] = [placeOf(snapshot, source, name), new FrameCheck(job.encoders.of(source))];
      for (const segment of snapshot.segments(place)) {
        job.step(`Checking ${name}`, 0);
        // Checking the copy's pages finds damage to them, and a segment past the limit may well be sound.
        ignoring(isUnreadable, () => frames.add(segment, snapshot.segmentBytes(place, segment.seq)));
      }
      return damagedSegments(place, frames.damaged);
    }),
  );
}

function damageNotes(file: string, problems: readonly string[]): Note[] {
  if (problems.length === 0) return [];
  return [
    warning('damaged-file', `${basename(file)} is damaged.`, `Some rows may not be readable: ${problems.join('; ')}.`),
  ];
}

function summarise({ output }: CopyRequest, snapshot: Snapshot, job: Job): Omit<Report, 'headline'> & NewArchiveFacts {
  const sources = describeSources(snapshot, job.encoders);
  const streams = wholeStreams(snapshot, sources);
  const fault = walFault(snapshot);
  const newest = spanOf(streams)?.last;
  return {
    operation: 'copy',
    summary: `An exact copy in one file${newest === undefined ? '' : `, up to ${formatTime(newest)} UTC`}. The original is not changed.`,
    notes: fault
      ? [warning('damaged-file', 'The copy lacks the newest rows.', `${fault.message} Recover saves them.`)]
      : [],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    output,
    schema: snapshot.layout.version,
    sources: sources.length,
    bytes: snapshot.size().bytes,
  };
}
