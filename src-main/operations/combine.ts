import { basename } from 'node:path';
import { buildArchive } from '../archive/edit.ts';
import type { Editor } from '../archive/editor.ts';
import { readArchives } from '../archive/read.ts';
import { KNOWN_TABLES, type SchemaVersion } from '../archive/schema.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { CambiumError, refuse } from '../common/errors.ts';
import { spanOf } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import { counted, formatSize, listed } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { DocumentFork, SourceInfo } from '../contract/catalog.ts';
import { readerRefusing } from '../contract/encoders.ts';
import type { NewArchiveFacts, NewArchivePlan, NewArchiveReceipt, Note, Report } from '../contract/reports.ts';
import { labelsOf } from '../contract/totals.ts';
import { describeAll } from '../views/catalog.ts';
import { mergeDocuments, type MergedDocuments } from '../views/documents.ts';
import { commandLine } from './support/command-line.ts';
import { copiesOfOneSource } from './support/copies.ts';
import { type Job, meter } from './support/job.ts';
import { outputReadiness, publishArchive } from './support/new-archive.ts';
import { asBlocked, info, totalBytes, totalRows, type Untimed, warning, wholeStreams } from './support/reporting.ts';

type CombineRequest = Request<'combine'>;

interface Input {
  snapshot: Snapshot;
  sources: SourceInfo[];
}

export function planCombine(request: CombineRequest, job: Job): Promise<NewArchivePlan> {
  return readArchives(request.files, (snapshots) => {
    const inputs = describe(snapshots, job);
    const documents = mergeDocuments(snapshots);
    const report = summarise(request, inputs, documents);
    const readiness = outputReadiness({ ...request, ...report, inputs: snapshots });
    return {
      ...report,
      headline: `${counted(inputs.length, 'recording')} will become one archive with ${counted(report.sources, 'source')}`,
      ...readiness,
      blocked: asBlocked(conflictIn(request, inputs, documents)) ?? readiness.blocked,
    };
  });
}

export function combine(request: CombineRequest, job: Job): Promise<Untimed<NewArchiveReceipt>> {
  return readArchives(request.files, async (snapshots) => {
    const inputs = describe(snapshots, job);
    const documents = mergeDocuments(snapshots);
    refuse(conflictIn(request, inputs, documents));

    const report = summarise(request, inputs, documents);
    const advance = meter(job, totalBytes(report.streams));
    const { bytes, checks } = await publishArchive({ ...request, ...report, inputs: snapshots }, job, (temporary) =>
      buildArchive(temporary, request.output, schemaFor(request, inputs), (editor) => {
        for (const input of inputs) copyArchive(input, editor, advance);
        for (const revision of documents.revisions) editor.documents.add(revision);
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

function describe(snapshots: readonly Snapshot[], job: Job): Input[] {
  const owners = describeAll(snapshots, job.encoders);
  return snapshots.map((snapshot) => ({
    snapshot,
    sources: [...owners.keys()].filter((source) => owners.get(source) === snapshot),
  }));
}

const schemaFor = ({ schema }: CombineRequest, inputs: readonly Input[]): SchemaVersion =>
  schema ?? (inputs.some(({ snapshot }) => snapshot.layout.version === 5) ? 5 : 4);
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
        editor.addRows(
          newId,
          rows.map((row) => ({ ...row, stream })),
        );
        advance(
          step,
          sum(rows, ({ bytes }) => bytes.length),
        );
      }
    }
    for (const { name: stream } of snapshot.callerStore.totals(id)) {
      for (const row of snapshot.callerStore.rows({ sourceId: id, stream }))
        editor.callerStore.add({ sourceId: newId, stream }, row);
      advance(step, 0);
    }
    for (const offset of snapshot.clockOffsets(id)) editor.addClockOffset(newId, offset);
  }
}

/** Side by side, two copies of a source would count the rows that they share twice. */
function conflictIn(
  request: CombineRequest,
  inputs: readonly Input[],
  documents: MergedDocuments,
): CambiumError | undefined {
  if (documents.revisions.length > 0 && request.schema === 4)
    return new CambiumError('unsupported', 'The inputs have documents, which need schema 5, not 4.');
  const copies = copiesOfOneSource(
    new Map(inputs.flatMap(({ snapshot, sources }) => sources.map((source) => [source, snapshot] as const))),
  );
  return copies === undefined
    ? documents.conflict
    : new CambiumError('conflict', `${copies}. Cambium cannot join copies: leave one of them out.`);
}

function summarise(
  request: CombineRequest,
  inputs: readonly Input[],
  { forks }: MergedDocuments,
): Omit<Report, 'headline'> & NewArchiveFacts {
  const { files, output, force, schema } = request;
  const streams = inputs.flatMap(({ snapshot, sources }) => wholeStreams(snapshot, sources));
  const sizes = inputs.map(({ snapshot }) => snapshot.size());
  const span = spanOf(streams);
  return {
    operation: 'combine',
    summary: `${counted(totalRows(streams), 'row')}${span ? ` from ${formatSpan(span)} UTC` : ''}. The recordings themselves are not changed.`,
    notes: [...surprises(request, inputs), ...forkNotes(forks)],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command: commandLine('combine', files, { '-o': output, '--schema': schema?.toString(), '--force': force }),
    output,
    schema: schemaFor(request, inputs),
    forks,
    sources: sum(inputs, ({ sources }) => sources.length),
    bytes: sum(sizes, ({ bytes, freeBytes }) => bytes - freeBytes),
  };
}

function forkNotes(forks: readonly DocumentFork[]): Note[] {
  if (forks.length === 0) return [];
  const names = listed([...new Set(forks.map(({ kind, name }) => `${kind}/${name}`))]);
  const detail = `The revision from the later input is current in ${names}. The other stays in the history.`;
  return [warning('documents-forked', 'Documents were revised separately.', detail)];
}

function surprises(request: CombineRequest, inputs: readonly Input[]): Note[] {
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
  if (
    !request.schema &&
    schemaFor(request, inputs) === 5 &&
    inputs.some(({ snapshot }) => snapshot.layout.version === 4)
  ) {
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
