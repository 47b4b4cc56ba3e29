// Looks for damage: in SQLite's pages, in the catalog, and if asked in every segment and tail. It changes nothing.

import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { isKind } from '../common/errors.ts';
import type { Span } from '../common/span.ts';
import { counted } from '../common/words.ts';
import type { SegmentInfo, SourceInfo, StreamInfo } from '../contract/catalog.ts';
import { bytesIn, liveSpanOf, segmentsIn, sourceKeyOf, streamsOf } from '../contract/totals.ts';
import type { Finding, FindingCode, Verification } from '../contract/verification.ts';
import { encodeTail } from '../encoders/tail.ts';
import { decode } from '../parquet/codec.ts';
import { isParquet } from '../parquet/footer.ts';
import { describeSources, tailOf } from '../views/catalog.ts';
import { type Job, meter } from './support/job.ts';
import { spanOfTimes } from './support/reporting.ts';

const KEEP_A_COPY = 'Keep this file as it is, and export what can still be read.';
const NO_HARM = 'No row is affected.';

const ADVICE: Record<FindingCode, string> = {
  corrupt: KEEP_A_COPY,
  'orphan-rows': 'No reader shows them. Keep this file if they matter.',
  'orphan-index': `${NO_HARM} cambium combine makes a copy without it.`,
  'duplicate-uuid': 'Rows that both hold count twice.',
  'backward-segment': 'A selection by time may miss it. Export the whole stream.',
  'empty-segment': 'Row counts are too low. Export the stream to see what it holds.',
  'overlapping-segments': 'Rows may be repeated or out of order. Export the stream, and check that span.',
  'shadowed-rows': `${NO_HARM} A recorder leaves these for a moment after each seal.`,
  'damaged-segment': KEEP_A_COPY,
  'unreadable-rows': 'cambium seal --drop-unreadable deletes them, and seals the rest.',
  'no-encoder': 'Give its encoder with --encoder to check them.',
};
const HARMLESS = new Set<FindingCode>(['shadowed-rows', 'no-encoder']);

type Report = (code: FindingCode, detail: string, span?: Span) => void;

export function verify(snapshot: Snapshot, deep: boolean, job: Job): Verification {
  const findings: Finding[] = [];
  const reportOn =
    (place: Finding['place']): Report =>
    (code, detail, span) => {
      const level = HARMLESS.has(code) ? 'info' : 'error';
      const times = span ? { first: span.first, last: span.last } : null;
      findings.push({ code, level, detail, advice: ADVICE[code], place, span: times });
    };
  const report = reportOn(null);

  job.step('Checking the pages');
  for (const problem of snapshot.integrity.pageProblems(deep ? 'full' : 'quick'))
    report('corrupt', `SQLite reports: ${problem}.`);

  let counts = { sources: 0, streams: 0, segments: 0, walRows: 0 };
  try {
    const sources = describeSources(snapshot, job.encoders);
    checkReferences(snapshot, sources, report);
    const streams = streamsOf(sources);
    const advance = meter(job, bytesIn(streams));
    const walRows = sum(sources, (source) =>
      sum(source.streams, (stream) => {
        const subject = { snapshot, source, stream, report: reportOn({ ...sourceKeyOf(source), stream: stream.name }) };
        if (deep) checkContent(subject, job, (bytes) => advance(`Decoding ${stream.name}`, bytes));
        return checkCatalog(subject);
      }),
    );
    counts = { sources: sources.length, streams: streams.length, segments: segmentsIn(streams), walRows };
  } catch (error) {
    if (!isKind(error, 'damaged')) throw error;
    report('corrupt', error.message);
  }
  return { file: snapshot.file, deep, ...counts, sound: findings.every(({ level }) => level !== 'error'), findings };
}

function checkReferences({ integrity }: Snapshot, sources: readonly SourceInfo[], report: Report): void {
  for (const { table, rows } of integrity.orphanRows())
    report('orphan-rows', `The ${table} table has ${counted(Number(rows), 'row')} whose owner does not exist.`);
  for (const key of integrity.orphanIndexes()) report('orphan-index', `An index has no segment: ${key}.`);
  for (const [uuid, copies] of Map.groupBy(sources, (source) => source.uuid)) {
    if (uuid !== null && copies.length > 1) report('duplicate-uuid', `${copies.length} sources have the uuid ${uuid}.`);
  }
}

interface Subject {
  snapshot: Snapshot;
  source: SourceInfo;
  stream: StreamInfo;
  report: Report;
}

/** Returns how many `wal` rows the stream has. */
function checkCatalog({ snapshot, source, stream, report }: Subject): number {
  const key = { sourceId: source.id, stream: stream.name };
  let previous: SegmentInfo | undefined;
  for (const segment of snapshot.segments(key)) {
    const { seq, first, last, rows } = segment;
    if (first > last) report('backward-segment', `Segment ${seq} ends before it starts.`, { first: last, last: first });
    if (rows <= 0) report('empty-segment', `Segment ${seq} is listed with ${rows} rows.`, segment);
    if (previous && first <= previous.last)
      report('overlapping-segments', `Segment ${seq} starts before segment ${previous.seq} ends.`, segment);
    previous = segment;
  }
  const walRows = snapshot.integrity.walRows(key);
  const shadowed = walRows - stream.liveRows;
  if (shadowed > 0) report('shadowed-rows', `A segment already covers ${shadowed} of its ${walRows} unsealed rows.`);
  return walRows;
}

function checkContent({ snapshot, source, stream, report }: Subject, job: Job, advance: (bytes: number) => void): void {
  const key = { sourceId: source.id, stream: stream.name };
  const tail = tailOf(source, stream.name, job.encoders);
  for (const segment of snapshot.segments(key)) {
    try {
      const bytes = snapshot.segmentBytes(key, segment.seq);
      // An encoder that names no time column may have a format of its own.
      if (tail?.encoder.timeColumn !== undefined || isParquet(bytes)) decode(bytes).forEach(() => advance(0));
    } catch (error) {
      if (!isKind(error, 'damaged')) throw error;
      report('damaged-segment', `Segment ${segment.seq} is damaged: ${error.message.replace(/\.$/, '')}.`, segment);
    }
    advance(segment.bytes);
  }

  const live = liveSpanOf(stream);
  if (!live) return;
  if (!tail) {
    report('no-encoder', `Without their encoder, ${counted(stream.liveRows, 'unsealed row')} went unchecked.`, live);
    return;
  }
  const { unreadable } = encodeTail(snapshot, tail, () => advance(0));
  const [reason] = unreadable.values();
  const span = spanOfTimes([...unreadable.keys()]);
  if (reason) report('unreadable-rows', `${counted(unreadable.size, 'unsealed row')} cannot be read: ${reason}.`, span);
  advance(stream.liveBytes);
}
