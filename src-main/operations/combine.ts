import { basename } from 'node:path';
import { buildArchive } from '../archive/edit.ts';
import type { Editor } from '../archive/editor.ts';
import { readArchives } from '../archive/read.ts';
import { KNOWN_TABLES, type SchemaVersion } from '../archive/schema.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { spanOf } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import { counted, formatSize, listed } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { NewArchiveFacts, NewArchivePlan, NewArchiveReceipt, Note, Report } from '../contract/reports.ts';
import { labelsOf } from '../contract/totals.ts';
import { readerRefusing } from '../encoders/choose.ts';
import { describeSources } from '../views/catalog.ts';
import { commandLine } from './support/command-line.ts';
import { copiesOfOneSource } from './support/copies.ts';
import { type Job, meter } from './support/job.ts';
import { outputReadiness, publishArchive } from './support/new-archive.ts';
import { refuse } from './support/output.ts';
import { asBlocked, info, totalBytes, totalRows, type Untimed, warning, wholeStreams } from './support/reporting.ts';

type CombineRequest = Request<'combine'>;

interface Input {
  snapshot: Snapshot;
  sources: SourceInfo[];
}

export function planCombine(request: CombineRequest): Promise<NewArchivePlan> {
  return readArchives(request.files, (snapshots) => {
    const inputs = snapshots.map(describe);
    const report = summarise(request, inputs);
    const readiness = outputReadiness({ ...request, ...report, inputs: snapshots });
    return {
      ...report,
      headline: `${counted(inputs.length, 'recording')} will become one archive with ${counted(report.sources, 'source')}`,
      ...readiness,
      blocked: asBlocked(conflictIn(inputs)) ?? readiness.blocked,
    };
  });
}

export function combine(request: CombineRequest, job: Job): Promise<Untimed<NewArchiveReceipt>> {
  return readArchives(request.files, async (snapshots) => {
    const inputs = snapshots.map(describe);
    refuse(conflictIn(inputs));

    const report = summarise(request, inputs);
    const advance = meter(job, totalBytes(report.streams));
    const { bytes, checks } = await publishArchive({ ...request, ...report, inputs: snapshots }, job, (temporary) =>
      buildArchive(temporary, request.output, schemaFor(inputs), (editor) => {
        for (const input of inputs) copyArchive(input, editor, advance);
      }),
    );
    const result = `${basename(request.output)} (${counted(report.sources, 'source')}, ${formatSize(bytes)})`;
    return {
      ...report,
      headline: `Combined ${counted(inputs.length, 'recording')} into ${result}`,
      bytes,
      outcome: inputs.some((input) => unknownTables(input).length > 0) ? 'incomplete' : 'done',
      checks,
    };
  });
}

const describe = (snapshot: Snapshot): Input => ({ snapshot, sources: describeSources(snapshot) });
const schemaFor = (inputs: readonly Input[]): SchemaVersion =>
  inputs.some(({ snapshot }) => snapshot.layout.version === 5) ? 5 : 4;
const unknownTables = ({ snapshot }: Input): string[] => [...snapshot.layout.tables.difference(KNOWN_TABLES)];

function copyArchive(
  { snapshot, sources }: Input,
  editor: Editor,
  advance: (step: string, bytes: number) => void,
): void {
  for (const record of snapshot.sources()) {
    const { id } = record;
    const { name = '', streams = [] } = sources.find((source) => source.id === id) ?? {};
    const newId = editor.addSource(record);
    const step = `Copying ${name}`;

    for (const { name: stream } of streams) {
      const [from, to] = [
        { sourceId: id, stream },
        { sourceId: newId, stream },
      ];
      for (const { seq, ...segment } of snapshot.segments(from)) {
        editor.addSegment(
          to,
          { ...segment, bytes: snapshot.segmentBytes(from, seq), index: snapshot.segmentIndex(from, seq) },
          seq,
        );
        advance(step, segment.bytes);
      }
      for (const rows of snapshot.liveParts(from)) {
        editor.addRows(to, rows);
        advance(
          step,
          sum(rows, ({ bytes }) => bytes.length),
        );
      }
    }
    for (const { name: stream } of snapshot.callerTotals(id)) {
      for (const row of snapshot.callerRows({ sourceId: id, stream }))
        editor.addCallerRow({ sourceId: newId, stream }, row);
      advance(step, 0);
    }
    for (const offset of snapshot.clockOffsets(id)) editor.addClockOffset(newId, offset);
  }
  for (const revision of snapshot.documents()) editor.addDocument(revision);
}

/** Side by side, two copies of a source would count the rows that they share twice. */
function conflictIn(inputs: readonly Input[]): CambiumError | undefined {
  const copies = copiesOfOneSource(
    new Map(inputs.flatMap(({ snapshot, sources }) => sources.map((source) => [source, snapshot] as const))),
  );
  return copies === undefined
    ? undefined
    : new CambiumError('conflict', `${copies}. Cambium cannot join copies: leave one of them out.`);
}

function summarise(
  { files, output, force }: CombineRequest,
  inputs: readonly Input[],
): Omit<Report, 'headline'> & NewArchiveFacts {
  const streams = inputs.flatMap(({ snapshot, sources }) => wholeStreams(snapshot, sources));
  const sizes = inputs.map(({ snapshot }) => snapshot.size());
  const span = spanOf(streams);
  return {
    operation: 'combine',
    summary: `${counted(totalRows(streams), 'row')}${span ? ` from ${formatSpan(span)} UTC` : ''}. The recordings themselves are not changed.`,
    notes: surprises(inputs),
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command: commandLine('combine', files, { '-o': output, '--force': force }),
    output,
    schema: schemaFor(inputs),
    sources: sum(inputs, ({ sources }) => sources.length),
    bytes: sum(sizes, ({ bytes, freeBytes }) => bytes - freeBytes),
  };
}

function surprises(inputs: readonly Input[]): Note[] {
  const sources = inputs.flatMap((input) => input.sources);
  const notes: Note[] = [];

  const reader = readerRefusing(
    sources.map(({ metadata }) => metadata.get('encoder')),
    sources.map(({ encoder }) => encoder),
  );
  if (reader !== undefined) {
    notes.push(
      warning(
        'reader-refuses',
        `${reader} will not open the result.`,
        'It refuses an archive that also holds sources from another recorder.',
      ),
    );
  }
  for (const input of inputs.filter((each) => unknownTables(each).length > 0)) {
    const title = `Part of ${basename(input.snapshot.file)} is left out.`;
    notes.push(
      warning(
        'tables-left-out',
        title,
        `Cambium does not know these tables, and does not copy them: ${listed(unknownTables(input))}.`,
      ),
    );
  }
  for (const [labels, alike] of Map.groupBy(sources, (source) => labelsOf(source).join(' '))) {
    if (alike.length < 2) continue;
    const title = `${counted(alike.length, 'source')} have ${labels ? `the same labels, ${labels}` : 'no labels'}.`;
    notes.push(info('same-labels', title, 'They stay separate sources, told apart by their uuids.'));
  }
  if (schemaFor(inputs) === 5 && inputs.some(({ snapshot }) => snapshot.layout.version === 4)) {
    notes.push(
      info(
        'schema-raised',
        'The result uses schema 5, as one of the recordings does.',
        'Programs built on dendro before 0.6 cannot open it.',
      ),
    );
  }
  return notes;
}
