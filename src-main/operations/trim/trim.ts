import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError } from '../../common/errors.ts';
import { ALL_TIME, covers, earlier, later, type Range, spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, formatSize, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { NewArchiveFacts, NewArchivePlan, NewArchiveReceipt } from '../../contract/facts.ts';
import type { Draft, Note, Report } from '../../contract/reports.ts';
import { bytesIn, spanOfSources, streamsOf } from '../../contract/totals.ts';
import { describeSources } from '../../queries/catalog.ts';
import { resolveRange, rowStreams, selectStreams } from '../../queries/selection.ts';
import { ColumnChoice } from '../../stream/column-choice.ts';
import { droppedValues, placeOf, unreadableRows } from '../../stream/losses.ts';
import { tailOf } from '../../stream/tail.ts';
import { type Excerpt, excerptOf, totalsOf, wholeStream } from '../content/excerpt.ts';
import { joinCopies } from '../content/join.ts';
import { joinNotes, outcomeOf } from '../content/notes.ts';
import { type Contents, LACKING, publishContents, streamsOfJoined, unknownTableNotes } from '../content/publish.ts';
import { estimateBytes } from '../content/sizes.ts';
import { type Job, meter } from '../support/job.ts';
import { outputReadiness } from '../support/new-archive.ts';
import { outputOf } from '../support/output.ts';
import { droppedValueNotes, info, nameStreams, omissionNotes, totalRows, warning } from '../support/reporting.ts';
import { type StreamTrim, type TrimRule, trimStream } from './stream-trim.ts';

type TrimRequest = Request<'trim'>;
type TrimReport = Omit<Report, 'headline'> & NewArchiveFacts;

interface SourceTrim {
  excerpt: Excerpt;
  /** The streams that keep rows, or that lose some unasked. */
  trims: StreamTrim[];
  /** Those that go along whole, for the sake of another. */
  supporting: StreamTrim[];
}

export function plan(request: TrimRequest, job: Job): Promise<Draft<NewArchivePlan>> {
  return readArchive(request.file, (snapshot) => {
    const { report } = survey(request, snapshot, job);
    const headline = `${counted(report.rows, 'row')} will be copied to ${basename(request.output)}`;
    return { ...report, headline, ...outputReadiness({ ...report, ...outputOf(request), inputs: [snapshot] }) };
  });
}

export function run(request: TrimRequest, job: Job): Promise<Draft<NewArchiveReceipt>> {
  const output = outputOf(request);
  return readArchive(request.file, async (snapshot) => {
    const { report, contents } = survey(request, snapshot, job);
    const { bytes, checks, notes } = await publishContents({ ...report, ...output, inputs: [snapshot] }, contents, job);
    const headline = `Copied ${counted(report.rows, 'row')} to ${basename(request.output)} (${formatSize(bytes)})`;
    report.notes.push(...notes);
    return { ...report, headline, bytes, outcome: outcomeOf(report), checks };
  });
}

function survey(request: TrimRequest, snapshot: Snapshot, job: Job): { report: TrimReport; contents: Contents } {
  const all = describeSources(snapshot, job.encoders);
  const held = spanOfSources(all);
  const range = resolveRange(request, held);
  const rule = { range, wholeSegments: request.wholeSegments ?? false, columns: ColumnChoice.of(request.columns) };
  const selected = selectStreams(all, request, ({ id }) => snapshot.callerStore.totals(id).map(({ name }) => name));
  const advance = meter(job, bytesIn(streamsOf([...selected.keys()])));
  const trimmed = [...selected].map(([source, names]) => trimSource(snapshot, source, names, rule, job, advance));

  const sources = trimmed.map(({ excerpt }) => ({ ...joinCopies([excerpt], job, advance), record: excerpt.record }));
  const streams = streamsOfJoined(sources);
  const trims = trimmed.flatMap((source) => source.trims);
  const span = spanOf(trims.flatMap((each) => totalsOf(each) ?? []));
  if (rule.columns?.hasSeenAny) rule.columns.requireMatches();
  if (streams.length === 0 && trimmed.every(({ excerpt }) => excerpt.callerRanges.size === 0)) {
    const hint = held ? ` The rows run from ${formatSpan(held)} UTC.` : '';
    throw new CambiumError('no-match', `No selected row lies in this range.${hint}`);
  }

  const leftOut = trims.flatMap(({ place, losses }) => (losses ? unreadableRows(place, losses, range) : []));
  const dropped = trims.flatMap(({ place, losses }) => (losses ? droppedValues(place, losses, range) : []));
  const report: TrimReport = {
    operation: 'trim',
    summary: `${span ? `From ${formatSpan(span)} UTC. ` : ''}The original is not changed.`,
    notes: [
      ...omissionNotes(leftOut, () => LACKING),
      ...droppedValueNotes(dropped, LACKING),
      ...joinNotes(sources),
      ...startNotes(request, [...selected.keys()], range),
      ...surprises(trimmed, rule, job),
      ...unknownTableNotes([snapshot]),
    ],
    rows: totalRows(streams),
    streams,
    leftOut,
    output: request.output,
    schema: snapshot.layout.version,
    sources: sources.length,
    bytes: estimateBytes(sources),
  };
  return { report, contents: { schema: snapshot.layout.version, sources, revisions: snapshot.documents.revisions() } };
}

function trimSource(
  snapshot: Snapshot,
  source: SourceInfo,
  names: ReadonlySet<string>,
  rule: TrimRule,
  job: Job,
  advance: (step: string, bytes: number) => void,
): SourceTrim {
  const chosen = source.streams.filter(({ name }) => names.has(name));
  const trims = rowStreams(source.streams, names).map(({ name }) => {
    const step = (bytes: number): void => advance(`Reading ${name}`, bytes);
    return trimStream(snapshot, placeOf(snapshot, source, name), tailOf(source, name, job.encoders), rule, step);
  });
  const kept = new Map(trims.filter(totalsOf).map((each) => [each.place.stream, each]));
  const supporting = chosen
    .filter(({ supports }) => supports !== null && kept.has(supports))
    .map(({ name }) => placeOf(snapshot, source, name))
    .map((place) => ({ place, losses: undefined, ...wholeStream(snapshot, place, job.encoders.of(source)) }));

  const streams = new Map([...kept.values(), ...supporting].map((each) => [each.place.stream, each]));
  const callerRanges = new Map<string, Range>();
  for (const { name } of snapshot.callerStore.totals(source.id).filter((totals) => names.has(totals.name))) {
    const key = { sourceId: source.id, stream: name };
    const stream = streams.get(name);
    const rows = stream && totalsOf(stream);
    const { from, to } = rule.range;
    const range = rows
      ? { from: earlier(from, snapshot.callerStore.inForceAt(key, rows.first)), to: later(to, rows.last + 1n) }
      : rule.range;
    if (snapshot.callerStore.count(key, range).entries > 0) callerRanges.set(name, range);
  }
  const excerpt = excerptOf(snapshot, source, { streams, callerRanges, clockOffsets: ALL_TIME });
  return { excerpt, trims, supporting };
}

function surprises(trimmed: readonly SourceTrim[], { range, wholeSegments, columns }: TrimRule, job: Job): Note[] {
  const notes: Note[] = [];
  const trims = trimmed.flatMap((source) => source.trims);
  const beyond = trims.filter((each) => !covers(range, totalsOf(each) ?? { first: range.from, last: range.from }));
  if (beyond.length > 0) {
    const [note, cause] = wholeSegments ? [info, 'As asked,'] : [warning, 'No encoder says which column is time, so'];
    const detail = `${cause} whole segments of ${nameStreams(beyond)} are kept.`;
    notes.push(note('beyond-range', 'Some rows lie outside the range.', detail));
  }
  const uncut = trimmed
    .filter(({ excerpt }) => columns && job.encoders.of(excerpt.source)?.timeColumn === undefined)
    .flatMap((source) => source.trims);
  if (uncut.length > 0) {
    const detail = `No encoder says which columns of ${nameStreams(uncut)} belong together.`;
    notes.push(warning('columns-kept', 'Some streams keep every column.', detail));
  }
  const supporting = trimmed.flatMap((source) => source.supporting);
  if (supporting.length > 0) {
    const detail = `The rows in the range need ${nameStreams(supporting)}, from any time.`;
    notes.push(info('support-kept', 'Labels are copied whole.', detail));
  }
  const sealed = trims.filter((each) => each.losses && totalsOf(each));
  if (sealed.length > 0) {
    const detail = `Those of ${nameStreams(sealed)} could not be cut as they were.`;
    notes.push(info('rows-sealed', 'Some unsealed rows are sealed in the copy.', detail));
  }
  return notes;
}

/** Runs that were recorded one after another would lose their warm-ups unequally, and so no longer compare. */
function startNotes({ from }: TrimRequest, sources: readonly SourceInfo[], range: Range): Note[] {
  const spans = sources.flatMap((source) => spanOfSources([source]) ?? []);
  const untouched = sources.filter((source) => {
    const first = spanOfSources([source])?.first ?? ALL_TIME.from;
    return first >= range.from && spans.some(({ last }) => last < first);
  });
  if (typeof from !== 'string' || !/^\s*start\s*\+/i.test(from) || untouched.length === 0) return [];
  const detail =
    '"start" is the oldest row of all sources. To cut the start of each run, trim them before combining them.';
  return [
    warning('starts-differ', `Nothing is cut from the start of ${listed(untouched.map(({ name }) => name))}.`, detail),
  ];
}
