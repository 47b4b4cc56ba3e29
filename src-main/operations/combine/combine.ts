import { basename } from 'node:path';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { CombineFacts, CombinePlan, CombineReceipt } from '../../contract/facts.ts';
import type { Draft, Report } from '../../contract/reports.ts';
import { mergeDocuments } from '../../queries/documents.ts';
import { CHOOSE_ONE, conflictNotes, preferredOf, unsettled } from '../content/conflicts.ts';
import { joinNotes, outcomeOf } from '../content/notes.ts';
import {
  type Contents,
  LACKING,
  publishContents,
  schemaFor,
  streamsOfJoined,
  unknownTableNotes,
} from '../content/publish.ts';
import { estimateBytes } from '../content/sizes.ts';
import { readConverted } from '../import/recordings.ts';
import type { Job } from '../support/job.ts';
import { outputReadiness } from '../support/new-archive.ts';
import { outputOf } from '../support/output.ts';
import { asBlocked, droppedValueNotes, holeNotes, omissionNotes, totalBytes, totalRows } from '../support/reporting.ts';
import { combineNotes, forkNotes } from './notes.ts';
import { sourcesOf } from './sources.ts';

type CombineRequest = Request<'combine'>;

interface Survey {
  contents: Contents;
  report: Omit<Report, 'headline'> & CombineFacts;
  obstacle: CambiumError | undefined;
}

export function plan(request: CombineRequest, job: Job): Promise<Draft<CombinePlan>> {
  return readConverted(request.files, job, (inputs) => {
    const { report, obstacle } = survey(request, inputs, job);
    const readiness = outputReadiness({ ...report, ...outputOf(request), inputs });
    return {
      ...report,
      headline: `${counted(inputs.length, 'recording')} will become one archive with ${counted(report.sources, 'source')}`,
      ...readiness,
      blocked: asBlocked(obstacle) ?? readiness.blocked,
    };
  });
}

export function run(request: CombineRequest, job: Job): Promise<Draft<CombineReceipt>> {
  const output = outputOf(request);
  return readConverted(request.files, job, async (inputs) => {
    const { contents, report, obstacle } = survey(request, inputs, job);
    refuse(obstacle);
    const { bytes, checks, notes } = await publishContents({ ...report, ...output, inputs }, contents, job);
    report.notes.push(...notes);
    const result = `${basename(request.output)} (${counted(report.sources, 'source')}, ${formatSize(bytes)})`;
    return {
      ...report,
      headline: `Combined ${counted(inputs.length, 'recording')} into ${result}`,
      bytes,
      outcome: outcomeOf(report),
      checks,
    };
  });
}

function survey(request: CombineRequest, inputs: readonly Snapshot[], job: Job): Survey {
  const { files, output } = request;
  const preferred = preferredOf(request.prefer, files);
  const sources = sourcesOf(inputs, request, preferred, job);
  const { revisions, forks, conflict } = mergeDocuments(inputs);
  const schema = request.schema ?? schemaFor(inputs);
  const streams = streamsOfJoined(sources);
  const conflicts = sources.flatMap((source) => source.conflicts);
  const leftOut = sources.flatMap((source) => source.leftOut);
  const span = spanOf(streams);
  const tooOld = schema === 4 && revisions.length > 0;
  return {
    contents: { schema, sources, revisions },
    obstacle:
      unsettled(conflicts, preferred, CHOOSE_ONE) ??
      (tooOld ? new CambiumError('unsupported', 'The inputs have documents, which need schema 5, not 4.') : conflict),
    report: {
      operation: 'combine',
      summary: `${counted(totalRows(streams), 'row')}${span ? ` from ${formatSpan(span)} UTC` : ''}. The recordings themselves are not changed.`,
      notes: [
        ...omissionNotes(leftOut, () => LACKING),
        ...droppedValueNotes(
          sources.flatMap(({ dropped }) => dropped),
          LACKING,
        ),
        ...holeNotes(
          inputs.flatMap(({ lacking }) => lacking),
          [],
        ),
        ...joinNotes(sources),
        ...conflictNotes(conflicts, preferred),
        ...combineNotes(sources, request.schema === undefined ? inputs : []),
        ...unknownTableNotes(inputs),
        ...forkNotes(forks),
      ],
      rows: totalRows(streams),
      streams,
      leftOut,
      output,
      schema,
      sources: sources.length,
      bytes: estimateBytes(sources),
      forks,
      overlaps: sources.flatMap(({ overlaps }) => overlaps),
      conflicts,
      results: sources.map((source) => ({
        name: source.name,
        copies: source.copies.map(({ snapshot, source: { id } }) => ({ file: snapshot.file, sourceId: id })),
        rows: totalRows(streamsOfJoined([source])),
        bytes: totalBytes(streamsOfJoined([source])),
      })),
    },
  };
}
