// Changes what describes a source: its labels, metadata, events and pins. No row is touched.

import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import { checkPatch, withEvent } from '../../archive/reserved-keys.ts';
import { withRetention } from '../../archive/retention-record.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { toJson } from '../../common/json.ts';
import type { Span } from '../../common/span.ts';
import { formatRange, formatTime } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { EditFacts, EditPlan, EditReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { describeSources } from '../../queries/catalog.ts';
import { noMatch } from '../../common/patterns.ts';
import { resolveRange, resolveTime, selectSources } from '../../queries/selection.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { refuseIfStale, tokenOfRequest } from '../support/plan-token.ts';
import { type Findings, noRows } from '../support/reporting.ts';

type EditRequest = Request<'edit'>;

interface Edited extends Pick<SourceInfo, 'id' | 'name' | 'labels' | 'metadata'> {
  changes: string[];
}

export async function plan(request: EditRequest, job: Job): Promise<Draft<EditPlan>> {
  const { basis, edited, found } = await readArchive(request.file, (snapshot) => survey(snapshot, request, job));
  return {
    ...found,
    headline: edited.length > 0 ? `${listed(edited.map(({ name }) => name))} will be changed` : 'Nothing would change',
    summary: summaryOf(found),
    ...inPlace.readiness([basis], 0),
    permanent: false,
    token: tokenOfRequest([basis], request),
  };
}

export async function run(request: EditRequest, job: Job): Promise<Draft<EditReceipt>> {
  const { basis, edited, found } = await readArchive(request.file, (snapshot) => survey(snapshot, request, job));
  refuseIfStale(tokenOfRequest([basis], request), request.expect);
  const headline = edited.length > 0 ? `Changed ${listed(edited.map(({ name }) => name))}` : 'Nothing was changed';
  if (edited.length > 0) {
    inPlace.changeInPlace(basis, job, (editor) => {
      for (const { id, labels, metadata } of edited) editor.changeSource(id, { labels, metadata });
      inPlace.commit(editor, job);
    });
  }
  return { ...found, headline, summary: summaryOf(found), outcome: 'done', checks: [] };
}

const summaryOf = ({ changes }: EditFacts): string =>
  [...changes.map((change) => `${change}.`), 'No row is affected.'].join(' ');

function survey(
  snapshot: Snapshot,
  request: EditRequest,
  job: Job,
): { basis: inPlace.Basis; edited: Edited[]; found: Findings & EditFacts } {
  const {
    labels = new Map<string, string>(),
    metadata = new Map<string, string>(),
    removeLabels = [],
    removeMetadata = [],
  } = request;
  const all = describeSources(snapshot, job.encoders);
  const sources = selectSources(all, request.sources);
  if (labels.size + removeLabels.length > 0 && sources.length > 1 && !request.sources?.length) {
    const names = listed(all.map(({ name }) => name));
    throw new CambiumError(
      'usage',
      `${basename(snapshot.file)} has several sources: ${names}. Say whose labels to change${hint({ field: 'sources' })}.`,
    );
  }
  checkPatch(metadata);
  checkPatch(new Map(removeMetadata.filter((key) => key !== 'events').map((key) => [key, ''])));
  requireKeys('label', removeLabels, sources, 'labels');
  requireKeys('metadata key', removeMetadata, sources, 'metadata');

  const edited = sources
    .map((source) => editSource(source, request, spanOfSources(all)))
    .filter(({ changes }) => changes.length > 0);
  const changes = [...new Set(edited.flatMap((source) => source.changes))];
  const found = { operation: 'edit' as const, ...noRows(), sources: edited.length, changes };
  return { basis: inPlace.basisOf(snapshot), edited, found };
}

function requireKeys(noun: string, wanted: readonly string[], sources: SourceInfo[], map: 'labels' | 'metadata'): void {
  const existing = sources.flatMap((source) => [...source[map].keys()]);
  const missing = wanted.find((key) => !existing.includes(key));
  if (missing !== undefined) throw noMatch(noun, missing, existing);
}

function editSource(source: SourceInfo, request: EditRequest, rows: Span | undefined): Edited {
  const changes: string[] = [];
  const patched = (
    noun: string,
    old: ReadonlyMap<string, string>,
    set: ReadonlyMap<string, string> = new Map(),
    removed: readonly string[] = [],
  ): Map<string, string> => {
    const map = new Map(old);
    for (const key of removed) if (map.delete(key)) changes.push(`Remove the ${noun} ${key}`);
    for (const [key, value] of set) if (map.get(key) !== value) changes.push(`Set the ${noun} ${key}`);
    return new Map([...map, ...set]);
  };
  const labels = patched('label', source.labels, request.labels, request.removeLabels);
  let metadata = patched('metadata key', source.metadata, request.metadata, request.removeMetadata);

  if (request.event) {
    const { description } = request.event;
    const time = resolveTime(request.event.time, rows);
    const { to } = resolveRange({ from: time, to: request.event.until }, rows);
    const duration = request.event.until === undefined ? undefined : to - time;
    // Running the same edit again must not add it twice.
    if (!source.events.some((held) => held.time === time && held.description === description)) {
      metadata = withEvent(metadata, { time, duration, description });
      changes.push(
        `Add an event ${duration ? `from ${formatRange({ from: time, to })}` : `at ${formatTime(time)}`} UTC`,
      );
    }
  }
  const pins = request.unpin ? [] : [...source.pins];
  if (pins.length < source.pins.length) changes.push(`Remove ${counted(source.pins.length, 'pin')}`);
  if (request.pin) {
    const range = resolveRange({ from: request.pin.from, to: request.pin.to ?? 'end' }, rows);
    const pin = { ...range, reason: request.pin.reason };
    if (!pins.some((held) => toJson(held) === toJson(pin))) {
      pins.push(pin);
      changes.push(`Pin ${formatRange(range)} UTC`);
    }
  }
  return {
    ...source,
    labels,
    metadata: request.pin || request.unpin ? withRetention(metadata, { pins }) : metadata,
    changes,
  };
}
