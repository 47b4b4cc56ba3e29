import assert from 'node:assert';
import { basename } from 'node:path';
import { buildArchive } from '../../archive/edit.ts';
import type { Editor } from '../../archive/editor.ts';
import { sum } from '../../common/collections.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { REZOLUS_ENCODER } from '../../contract/encoders.ts';
import type { NewArchiveFacts, NewArchivePlan, NewArchiveReceipt } from '../../contract/facts.ts';
import type { Draft, Report } from '../../contract/reports.ts';
import { builtIn } from '../../encoders/choose.ts';
import { isLossless } from '../../encoders/part.ts';
import { seal } from '../../stream/seal.ts';
import type { Job } from '../support/job.ts';
import { outputReadiness, publishArchive } from '../support/new-archive.ts';
import { outputOf } from '../support/output.ts';
import { noRows } from '../support/reporting.ts';
import { type SampleSource, sampleSources } from './scenario.ts';

type SampleRequest = Request<'sample'>;

/** Roughly, once sealed. */
const BYTES_PER_ROW = 180;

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
function record(editor: Editor, { streams, callerRows, ...source }: SampleSource, job: Job): void {
  const encoder = builtIn(REZOLUS_ENCODER);
  assert(encoder);
  const sourceId = editor.addSource({ ...source, metadata: new Map(source.metadata).set('encoder', encoder.name) });
  for (const stream of streams) {
    job.step(`Writing ${stream.name}`);
    const key = { sourceId, stream: stream.name };
    const batches = [...stream.batches()];
    for (const batch of batches) {
      editor.addRows(
        sourceId,
        batch.map((row) => ({ ...row, stream: stream.name })),
      );
      if (!source.complete && batch === batches.at(-1)) break;
      const tail = { key, uuid: null, encoder, streams: new Set([stream.name]) };
      seal(editor, tail, { store: (segment) => editor.addSegment(key, segment), accepts: isLossless });
    }
  }
  for (const [stream, rows] of callerRows) for (const row of rows) editor.callerStore.add({ sourceId, stream }, row);
}

function summarise(
  { output }: SampleRequest,
  sources: readonly SampleSource[],
): Omit<Report, 'headline'> & NewArchiveFacts {
  const rows = sum(
    sources.flatMap(({ streams }) => streams),
    (stream) => stream.rows,
  );
  return {
    operation: 'sample',
    summary: 'An invented benchmark of two caches, with a restart, an incident and rows not yet sealed.',
    ...noRows(),
    rows,
    output,
    schema: 4,
    sources: sources.length,
    bytes: rows * BYTES_PER_ROW,
  };
}
