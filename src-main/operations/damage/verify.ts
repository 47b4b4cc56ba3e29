// Looks for damage: in SQLite's pages, in the catalog, and if asked in every segment and tail. It changes nothing.

import { readArchive } from '../../archive/read.ts';
import type { StreamKey } from '../../archive/records.ts';
import { inspectWal } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { walFault } from '../../archive/wal-faults.ts';
import { isKind } from '../../common/errors.ts';
import { type Span, spanOfTimes } from '../../common/span.ts';
import { isoTime } from '../../common/time-format.ts';
import { counted, sentence } from '../../common/words.ts';
import type { SegmentInfo, SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import { spanOfHole } from '../../contract/holes.ts';
import { holds, isBroken } from '../../contract/provenance.ts';
import { bytesIn, liveSpanOf, segmentsIn, sourceKeyOf, spanOfSources, streamsOf } from '../../contract/totals.ts';
import { type Finding, finding, type FindingCode, type Verification } from '../../contract/verification.ts';
import { checkArchive } from '../../provenance/check.ts';
import { describeSources } from '../../queries/catalog.ts';
import { describeHidden, findHidden } from '../../stream/hidden-rows.ts';
import { structuralFaults, TORN } from '../../stream/structure.ts';
import { tailOf } from '../../stream/tail.ts';
import { type Job, meter } from '../support/job.ts';
import { examine } from './examine.ts';

type Counts = Pick<Verification, 'sources' | 'streams' | 'segments' | 'walRows' | 'signature'>;

const NOTHING: Counts = { sources: 0, streams: 0, segments: 0, walRows: 0, signature: 'unsigned' };
const UNCHECKED = { limit: 'over-limit', encoder: 'encoder-failed', damaged: 'unreadable-catalog' } as const;

const verdict = (file: string, deep: boolean, counts: Counts, findings: Finding[]): Verification => ({
  file,
  deep,
  ...counts,
  sound: findings.every(({ level }) => level !== 'error'),
  findings,
});

/** A file that is too damaged to open is a finding too. */
export async function verifyFile(file: string, deep: boolean, job: Job): Promise<Verification> {
  try {
    return await readArchive(file, (snapshot) => verify(snapshot, deep, job));
  } catch (error) {
    if (!isKind(error, 'damaged')) throw error;
    return verdict(file, deep, NOTHING, [finding('corrupt', error.message)]);
  }
}

export function verify(strict: Snapshot, deep: boolean, job: Job): Verification {
  const snapshot = new TolerantSnapshot(strict);
  job.step('Checking the pages');
  const findings = [
    ...structuralFaults(snapshot, deep ? 'full' : 'quick').map((fault) => finding('corrupt', sentence(fault))),
    ...walFindings(snapshot),
  ];
  let counts = NOTHING;
  try {
    counts = checkSources(snapshot, deep, job, findings);
  } catch (error) {
    if (!isKind(error, 'damaged')) throw error;
    findings.push(finding('corrupt', error.message));
  }
  return verdict(snapshot.file, deep, counts, findings);
}

function walFindings(snapshot: Snapshot): Finding[] {
  const { strandedCommits, ending } = inspectWal(snapshot.path) ?? {};
  const fault = walFault(snapshot);
  if (fault) return [finding(strandedCommits ? 'stranded-commits' : 'stale-wal', fault.message)];
  if (ending === 'torn') return [finding('torn-wal', `${TORN}.`)];
  return ending === 'unfinished'
    ? [finding('unfinished-write', 'The -wal ends with a write that was never finished.')]
    : [];
}

function checkSources(snapshot: TolerantSnapshot, deep: boolean, job: Job, findings: Finding[]): Counts {
  const sources = describeSources(snapshot, job.encoders);
  const isWalkable = findings.every(({ code }) => code !== 'corrupt');
  if (isWalkable) findings.push(...referenceFindings(snapshot, sources));
  const held = spanOfSources(sources);
  for (const hole of snapshot.holes) {
    const source = sources.find(({ id }) => id === hole.sourceId);
    const place = source && hole.stream !== null ? { ...sourceKeyOf(source), stream: hole.stream } : null;
    if (place) findings.push(finding('unreadable-catalog', `${hole.detail}.`, place, spanOfHole(hole, held)));
    else findings.push(finding('broken-metadata', `${source?.name ?? ''}: ${hole.detail}.`));
  }

  const streams = streamsOf(sources);
  const advance = meter(job, bytesIn(streams));
  let walRows = 0;
  for (const source of sources) {
    for (const stream of source.streams) {
      const place = { ...sourceKeyOf(source), stream: stream.name };
      const report: Subject['report'] = (code, detail, span) => void findings.push(finding(code, detail, place, span));
      const subject = { snapshot, key: place, source, stream, report };
      if (deep) checkContent(subject, job, (bytes) => advance(`Decoding ${stream.name}`, bytes));
      checkOrder(subject);
      if (isWalkable) walRows += countWalRows(subject, job);
    }
  }
  return {
    sources: sources.length,
    streams: streams.length,
    segments: segmentsIn(streams),
    walRows,
    signature: checkSigned(snapshot, job, findings),
  };
}

function checkSigned(snapshot: TolerantSnapshot, job: Job, findings: Finding[]): Counts['signature'] {
  const check = checkArchive(snapshot, job);
  for (const caveat of check.caveats) findings.push(finding('signature-caveat', caveat));
  if (!isBroken(check.state)) return check.state;
  const causes = check.findings.flatMap(({ state, source, detail }) =>
    holds(state) ? [] : source === null ? detail : `${source}: ${detail}`,
  );
  findings.push(finding('signature-mismatch', ['The signature does not match.', ...causes.slice(0, 3)].join(' ')));
  return check.state;
}

function referenceFindings({ integrity }: Snapshot, sources: readonly SourceInfo[]): Finding[] {
  const twins = [...Map.groupBy(sources, ({ uuid }) => uuid)].filter(
    ([uuid, copies]) => uuid !== null && copies.length > 1,
  );
  return [
    ...integrity
      .orphanRows()
      .map(({ table, rows }) =>
        finding('orphan-rows', `The ${table} table has ${counted(Number(rows), 'row')} whose owner does not exist.`),
      ),
    ...integrity.orphanIndexes().map(({ key }) => finding('orphan-index', `An index has no segment: ${key}.`)),
    ...twins.map(([uuid, copies]) => finding('duplicate-uuid', `${copies.length} sources have the uuid ${uuid}.`)),
  ];
}

interface Subject {
  snapshot: Snapshot;
  key: StreamKey;
  source: SourceInfo;
  stream: StreamInfo;
  report: (code: FindingCode, detail: string, span?: Span) => void;
}

function checkOrder({ snapshot, key, report }: Subject): void {
  let previous: SegmentInfo | undefined;
  for (const segment of snapshot.segments(key)) {
    const { seq, first, last, rows } = segment;
    if (first > last) report('backward-segment', `Segment ${seq} ends before it starts.`, { first: last, last: first });
    if (rows <= 0) report('empty-segment', `Segment ${seq} is listed with ${rows} rows.`, segment);
    if (previous && first <= previous.last)
      report('overlapping-segments', `Segment ${seq} starts before segment ${previous.seq} ends.`, segment);
    previous = segment;
  }
}

function countWalRows({ snapshot, key, source, stream, report }: Subject, job: Job): number {
  const walRows = snapshot.integrity.walRows(key);
  const shadowed = walRows - stream.liveRows;
  const hidden = findHidden(snapshot, key, job.encoders.of(source));
  if (hidden) report('mislisted-segment', sentence(describeHidden(hidden)), spanOfTimes([hidden.from, stream.last]));
  else if (shadowed > 0)
    report('shadowed-rows', `A segment already covers ${shadowed} of its ${walRows} unsealed rows.`);
  return walRows;
}

function checkContent(subject: Subject, job: Job, advance: (bytes: number) => void): void {
  const { snapshot, key, source, stream, report } = subject;
  const tail = tailOf(source, stream.name, job.encoders);
  const { damaged, mislisted, unchecked, unreadableRows, unanchoredRows } = examine(snapshot, key, tail, advance);
  for (const { segment, reason } of damaged)
    report('damaged-segment', `Segment ${segment.seq} is damaged: ${reason}.`, segment);
  for (const { segment, actual } of mislisted) {
    const say = (each: SegmentInfo): string =>
      `${counted(each.rows, 'row')} from ${isoTime(each.first)} to ${isoTime(each.last)}`;
    report(
      'mislisted-segment',
      `Segment ${segment.seq} is listed with ${say(segment)}, but holds ${say(actual)}.`,
      actual,
    );
  }
  for (const { span, kind, reason } of unchecked)
    report(UNCHECKED[kind], `These rows could not be checked: ${reason}.`, span);

  for (const [code, rows] of [
    ['unreadable-rows', unreadableRows],
    ['unanchored-rows', unanchoredRows],
  ] as const) {
    const [reason] = rows.values();
    if (reason)
      report(code, `${counted(rows.size, 'unsealed row')} cannot be read: ${reason}.`, spanOfTimes([...rows.keys()]));
  }
  if (!tail && stream.liveRows > 0)
    report(
      'no-encoder',
      `Without their encoder, ${counted(stream.liveRows, 'unsealed row')} went unchecked.`,
      liveSpanOf(stream),
    );
}
