// Deletes whole streams, or whole sources.

import { basename } from 'node:path';
import type { Editor } from '../../archive/editor.ts';
import { readArchive } from '../../archive/read.ts';
import { withRetention } from '../../archive/retention-record.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME } from '../../common/span.ts';
import { counted, formatSize, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { Frontier, SourceInfo } from '../../contract/catalog.ts';
import { consumersNamed } from '../../contract/following.ts';
import type { DropFacts, DropPlan, DropReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import { consumersOf } from '../../follow/consumers.ts';
import { describeSources } from '../../queries/catalog.ts';
import { selectStreams } from '../../queries/selection.ts';
import { holdsOn } from '../evict/holds.ts';
import * as inPlace from '../support/in-place.ts';
import { check, type Job } from '../support/job.ts';
import { refuseIfStale, tokenOfRequest } from '../support/plan-token.ts';
import { asBlocked, type Findings, info, namePlaces, totalRows, warning, wholeStreams } from '../support/reporting.ts';

type DropRequest = Request<'drop'>;

interface Survey {
  basis: inPlace.Basis;
  selected: Map<SourceInfo, Set<string>>;
  /** Those that have yet to read some of the rows. */
  consumers: string[];
  /** What goes, in words. */
  subject: string;
  found: Findings & DropFacts;
}

export async function plan(request: DropRequest, job: Job): Promise<Draft<DropPlan>> {
  const { basis, subject, found, consumers } = await readArchive(request.file, (snapshot) =>
    survey(snapshot, request, job),
  );
  const { space, blocked } = inPlace.readiness([basis], 0);
  return {
    ...found,
    headline: `${counted(found.rows, 'row')} will be deleted for good`,
    summary: `That is all of ${subject}. This cannot be undone.`,
    space,
    blocked: blocked ?? asBlocked(consumerObstacle(consumers, request)),
    permanent: true,
    token: tokenOfRequest([basis], request),
  };
}

export async function run(request: DropRequest, job: Job): Promise<Draft<DropReceipt>> {
  const { basis, selected, subject, found } = await readArchive(request.file, (snapshot) =>
    survey(snapshot, request, job),
  );
  refuseIfStale(tokenOfRequest([basis], request), request.expect);
  job.requireConsent();
  return inPlace.changeInPlace(basis, job, (editor) => {
    refuse(consumerObstacle(yetToRead(editor, selected, job), request));
    const isFollowed = consumersOf(editor, job.encoders).length > 0;
    for (const [source, names] of selected) {
      dropNames(editor, source, names, isFollowed, job);
      if (dropsSources(request)) editor.deleteSource(source.id);
    }
    const { notes } = inPlace.saveAll([{ editor }], job);
    return {
      ...found,
      headline: `Deleted ${counted(found.rows, 'row')}`,
      summary: `That was all of ${subject}. ${basename(request.file)} is now ${formatSize(editor.size().bytes)}.`,
      notes: [...found.notes, ...notes],
      outcome: 'done',
      checks: ['Every other stream has the rows that it had'],
    };
  });
}

const dropsSources = ({ streams = [] }: DropRequest): boolean => streams.length === 0;

function yetToRead(snapshot: Snapshot, selected: Survey['selected'], job: Job): string[] {
  const consumers = consumersOf(snapshot, job.encoders);
  const holds = [...selected].flatMap(([source, names]) => holdsOn(source, names, consumers));
  return [...new Set(holds.map(({ consumer }) => consumer))];
}

function consumerObstacle(consumers: readonly string[], { ignoreConsumers }: DropRequest): CambiumError | undefined {
  if (consumers.length === 0 || ignoreConsumers) return undefined;
  const cause = `Some of the rows have yet to be read by ${consumersNamed(consumers)}`;
  return new CambiumError(
    'conflict',
    `${cause}. Wait for that, or ignore consumers${hint({ field: 'ignoreConsumers' })}.`,
  );
}

/** A frontier is what tells a consumer that rows were removed before it had them. */
const frontierOfDropped = ({ name: stream, first, last }: SourceInfo['streams'][number]): Frontier => ({
  stream,
  since: last + 1n,
  seal: last + 1n,
  oldest: first,
  newest: last,
  next: null,
});

function dropNames(
  editor: Editor,
  source: SourceInfo,
  names: ReadonlySet<string>,
  isFollowed: boolean,
  job: Job,
): void {
  for (const stream of names) {
    job.step(`Removing ${stream}`);
    const key = { sourceId: source.id, stream };
    editor.deleteSegments(key, editor.segments(key));
    editor.deleteRows(key, ALL_TIME);
    editor.callerStore.delete(key, ALL_TIME);
  }
  const countsOf = (streams: readonly { name: string; sealedRows: number; liveRows: number }[]): string =>
    JSON.stringify(streams.map(({ name, sealedRows, liveRows }) => [name, sealedRows, liveRows]));
  const expected = source.streams.filter(({ name }) => !names.has(name));
  check(countsOf(editor.streams(source.id)) === countsOf(expected), `other streams of ${source.name} would change`);
  const frontiers = [
    ...source.frontiers.filter(({ stream }) => !names.has(stream)),
    ...source.streams.filter(({ name }) => isFollowed && names.has(name)).map(frontierOfDropped),
  ];
  editor.changeSource(source.id, { metadata: withRetention(source.metadata, { frontiers }) });
}

function survey(snapshot: Snapshot, request: DropRequest, job: Job): Survey {
  refuse(snapshot.obstacleToDeleting());
  const callerStoreOf = ({ id }: SourceInfo): { name: string; entries: number }[] => snapshot.callerStore.totals(id);
  const all = selectStreams(describeSources(snapshot, job.encoders), request, (source) =>
    callerStoreOf(source).map(({ name }) => name),
  );
  const selected = new Map([...all].filter(([, names]) => dropsSources(request) || names.size > 0));
  const sources = [...selected.keys()];
  for (const [source, names] of selected) {
    const needed = source.streams.find(
      ({ name, supports }) => names.has(name) && supports !== null && !names.has(supports),
    );
    if (needed)
      throw new CambiumError(
        'conflict',
        `${needed.name} holds the labels of ${needed.supports ?? ''}. Drop both, or neither.`,
      );
  }

  const streams = [...selected].flatMap(([source, names]) =>
    wholeStreams(snapshot, [source]).filter(({ stream }) => names.has(stream)),
  );
  const callerEntries = sum([...selected], ([source, names]) =>
    sum(callerStoreOf(source), ({ name, entries }) => (names.has(name) ? entries : 0)),
  );
  const pinned = sources.filter(({ pins }) => pins.length > 0).map(({ name }) => name);
  const entries = counted(callerEntries, 'caller store entry', 'caller store entries');
  const consumers = yetToRead(snapshot, selected, job);
  const unread = `Some of the rows have yet to be read by ${consumersNamed(consumers)}.`;
  const found: Survey['found'] = {
    operation: 'drop',
    notes: [
      ...(consumers.length > 0 ? [warning('unread', unread, 'Once they are deleted, no consumer can get them.')] : []),
      ...(pinned.length > 0
        ? [warning('pinned', `${listed(pinned)} has a pinned range.`, 'A pin holds back retention, but not this.')]
        : []),
      ...(callerEntries > 0
        ? [info('caller-entries', `With them go ${entries}.`, 'The recorder kept those beside the rows.')]
        : []),
    ],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    sources: dropsSources(request) ? sources.length : 0,
    callerEntries,
  };
  const names = listed([...new Set([...selected.values()].flatMap((own) => [...own]))]);
  const subject = dropsSources(request) ? listed(sources.map(({ name }) => name)) : namePlaces(streams) || names;
  return { basis: inPlace.soundBasisOf(snapshot), selected, consumers, subject, found };
}
