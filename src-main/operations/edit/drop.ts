// Deletes whole streams, or whole sources.

import { basename } from 'node:path';
import type { Editor } from '../../archive/editor.ts';
import { readArchive } from '../../archive/read.ts';
import { withRetention } from '../../archive/retention-record.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { ALL_TIME } from '../../common/span.ts';
import { counted, formatSize, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { DropFacts, DropPlan, DropReceipt } from '../../contract/reports.ts';
import { describeSources } from '../../views/catalog.ts';
import { selectStreams } from '../../views/selection.ts';
import { commandLine } from '../support/command-line.ts';
import * as inPlace from '../support/in-place.ts';
import { check, type Job } from '../support/job.ts';
import {
  type Findings,
  info,
  namePlaces,
  totalRows,
  type Untimed,
  warning,
  wholeStreams,
} from '../support/reporting.ts';

type DropRequest = Request<'drop'>;

interface Survey {
  basis: inPlace.Basis;
  selected: Map<SourceInfo, Set<string>>;
  /** What goes, in words. */
  subject: string;
  found: Findings & DropFacts;
}

export async function planDrop(request: DropRequest, job: Job): Promise<DropPlan> {
  const { basis, subject, found } = await readArchive(request.file, (snapshot) => survey(snapshot, request, job));
  return {
    ...found,
    headline: `${counted(found.rows, 'row')} will be deleted for good`,
    summary: `That is all of ${subject}. This cannot be undone.`,
    ...inPlace.readiness([basis], 0),
    permanent: true,
    token: inPlace.tokenOf([basis], found.command),
  };
}

export async function drop(request: DropRequest, job: Job): Promise<Untimed<DropReceipt>> {
  const { basis, selected, subject, found } = await readArchive(request.file, (snapshot) =>
    survey(snapshot, request, job),
  );
  inPlace.refuseIfStale(inPlace.tokenOf([basis], found.command), request.expect);
  return inPlace.changeInPlace(basis, job, (editor) => {
    for (const [source, names] of selected) {
      dropNames(editor, source, names, job);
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

function dropNames(editor: Editor, source: SourceInfo, names: ReadonlySet<string>, job: Job): void {
  for (const stream of names) {
    job.step(`Removing ${stream}`);
    const key = { sourceId: source.id, stream };
    editor.deleteSegments(
      key,
      editor.segments(key).map(({ seq }) => seq),
    );
    editor.deleteRows(key, ALL_TIME);
    editor.callerStore.delete(key, ALL_TIME);
  }
  const countsOf = (streams: readonly { name: string; sealedRows: number; liveRows: number }[]): string =>
    JSON.stringify(streams.map(({ name, sealedRows, liveRows }) => [name, sealedRows, liveRows]));
  const expected = source.streams.filter(({ name }) => !names.has(name));
  check(countsOf(editor.streams(source.id)) === countsOf(expected), `other streams of ${source.name} would change`);
  const frontiers = source.frontiers.filter(({ stream }) => !names.has(stream));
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
  const found: Survey['found'] = {
    operation: 'drop',
    notes: [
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
    command: commandLine('drop', [request.file], { '--source': request.sources, '--stream': request.streams }),
    sources: dropsSources(request) ? sources.length : 0,
    callerEntries,
  };
  const names = listed([...new Set([...selected.values()].flatMap((own) => [...own]))]);
  const subject = dropsSources(request) ? listed(sources.map(({ name }) => name)) : namePlaces(streams) || names;
  return { basis: inPlace.basisOf(snapshot), selected, subject, found };
}
