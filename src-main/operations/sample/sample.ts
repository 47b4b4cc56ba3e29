import { basename } from 'node:path';
import { buildArchive } from '../../archive/edit.ts';
import type { Editor } from '../../archive/editor.ts';
import { sum } from '../../common/collections.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { Draft, NewArchiveFacts, NewArchivePlan, NewArchiveReceipt, Report } from '../../contract/reports.ts';
import { jsonEncoder } from '../../encoders/json/encoder.ts';
import { isLossless } from '../../encoders/part.ts';
import { seal } from '../../stream/seal.ts';
import type { Job } from '../support/job.ts';
import { outputReadiness, publishArchive } from '../support/new-archive.ts';
import { outputOf } from '../support/output.ts';
import { noRows } from '../support/reporting.ts';
import { RESTART, type SampleSource, sampleSources, START } from './scenario.ts';

type SampleRequest = Request<'sample'>;

export function plan(request: SampleRequest): Draft<NewArchivePlan> {
  const report = summarise(request, sampleSources());
  const headline = `A sample with ${counted(report.rows, 'row')} will be written to ${basename(request.output)}`;
  return { ...report, headline, ...outputReadiness({ ...report, ...outputOf(request), inputs: [] }) };
}

export async function run(request: SampleRequest, job: Job): Promise<Draft<NewArchiveReceipt>> {
  const output = outputOf(request);
  const sources = sampleSources();
  const report = summarise(request, sources);
  const { bytes, checks } = await publishArchive({ ...report, ...output, inputs: [] }, job, (temporary) =>
    buildArchive(temporary, request.output, 4, (editor) => {
      for (const source of sources) record(editor, source, job);
    }),
  );
  const headline = `Wrote a sample with ${counted(report.rows, 'row')} to ${basename(request.output)}`;
  return { ...report, headline, bytes, outcome: 'done', checks };
}

/** Appends and seals as a recorder would. One that never finished leaves its last rows unsealed. */
function record(editor: Editor, { labels, metadata, complete, streams, callerRows }: SampleSource, job: Job): void {
  const sourceId = editor.addSource({
    labels,
    metadata: new Map(metadata).set('encoder', jsonEncoder.name),
    complete,
    clockAnchor: streams[0]?.rows[0]?.ts ?? START,
  });
  for (const { name, rows, segmentRows } of streams) {
    job.step(`Writing ${name}`);
    const key = { sourceId, stream: name };
    const batches = [
      ...Map.groupBy(rows, ({ ts }, index) => `${ts < RESTART}:${Math.floor(index / segmentRows)}`).values(),
    ];
    for (const batch of batches) {
      editor.addRows(
        sourceId,
        batch.map((row) => ({ ...row, stream: name })),
      );
      if (!complete && batch === batches.at(-1)) break;
      const tail = { key, uuid: null, encoder: jsonEncoder, streams: new Set([name]) };
      seal(editor, tail, { store: (segment) => editor.addSegment(key, segment), accepts: isLossless });
    }
  }
  for (const [stream, rows] of callerRows) for (const row of rows) editor.callerStore.add({ sourceId, stream }, row);
}

function summarise(
  { output }: SampleRequest,
  sources: readonly SampleSource[],
): Omit<Report, 'headline'> & NewArchiveFacts {
  const rows = sources.flatMap(({ streams }) => streams).flatMap((stream) => stream.rows);
  return {
    operation: 'sample',
    summary: 'An invented benchmark of a cache, with a restart, events and rows not yet sealed.',
    ...noRows(),
    rows: rows.length,
    output,
    schema: 4,
    sources: sources.length,
    bytes: sum(rows, ({ bytes }) => bytes.length),
  };
}
