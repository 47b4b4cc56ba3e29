// Writes a new version of a signed note. A deletion is a version too.

import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError } from '../../common/errors.ts';
import { later } from '../../common/span.ts';
import { formatRange } from '../../common/time-format.ts';
import { now } from '../../common/time-parse.ts';
import type { Request } from '../../contract/calls.ts';
import type { AnnotatePlan, AnnotateReceipt } from '../../contract/facts.ts';
import type { Draft, Report } from '../../contract/reports.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { justAfter } from '../../provenance/forms.ts';
import { latestNote, storeOfArchive } from '../../provenance/notes.ts';
import type { Content } from '../../provenance/records.ts';
import { SigningKey } from '../../provenance/signing-key.ts';
import type { Store } from '../../provenance/store.ts';
import { describeSources } from '../../queries/catalog.ts';
import { resolveRange } from '../../queries/selection.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { withEntries } from '../sign/extend.ts';
import { keyNotes, signedWith } from '../sign/warnings.ts';
import { noRows } from '../support/reporting.ts';

type AnnotateRequest = Request<'annotate'>;

interface Survey {
  basis: inPlace.Basis;
  store: Store;
  content: Content<'annotation'>;
  found: Omit<Report, 'headline'> & { operation: 'annotate' };
}

const verbOf = ({ id, delete: deletes }: AnnotateRequest): string =>
  deletes ? 'deleted' : id === undefined ? 'added' : 'changed';

export async function plan(request: AnnotateRequest, job: Job): Promise<Draft<AnnotatePlan>> {
  const { basis, found } = await readArchive(request.file, (snapshot) => survey(snapshot, request, job));
  const headline = `The note will be ${verbOf(request)}`;
  return { ...found, headline, notes: keyNotes(), ...inPlace.readiness([basis], 0), permanent: false };
}

export async function run(request: AnnotateRequest, job: Job): Promise<Draft<AnnotateReceipt>> {
  const { basis, store, content, found } = await readArchive(request.file, (snapshot) =>
    survey(snapshot, request, job),
  );
  const { id = randomBytes(4).toString('hex') } = request;
  const key = SigningKey.obtain();
  const time = store
    .versions('annotation', id)
    .map(({ receipt }) => justAfter(receipt.asof))
    .reduce(later, now());
  store.append(key.issue({ fn: 'annotation', id, content, time }));
  const entries = new Map(store.versions('annotation', id).flatMap((version) => [...version.entries]));
  inPlace.changeInPlace(basis, job, (editor) => {
    for (const source of editor.sources())
      editor.changeSource(source.id, { metadata: withEntries(source.metadata, entries) });
    inPlace.commit(editor, job);
  });
  return { ...found, id, headline: `The note ${id} is ${verbOf(request)}`, outcome: 'done', checks: [signedWith(key)] };
}

function survey(snapshot: Snapshot, request: AnnotateRequest, job: Job): Survey {
  const { file, id } = request;
  const sources = describeSources(snapshot, job.encoders);
  if (sources.length === 0) throw new CambiumError('no-match', `${basename(file)} has no source to carry a note.`);
  const store = storeOfArchive(snapshot);
  const old = id === undefined ? undefined : latestNote(store, id).content;
  if (request.delete && old?.deleted) throw new CambiumError('no-match', `The note ${id} is deleted already.`);
  const times = {
    from: request.from ?? (old ? BigInt(old.from) : 'start'),
    to: request.to ?? (old ? BigInt(old.to) : 'end'),
  };
  const { from, to } = resolveRange(times, spanOfSources(sources));
  const content = {
    from: String(from),
    to: String(to),
    text: request.text ?? old?.text ?? '',
    deleted: request.delete ?? false,
  };
  const summary = `It is about ${formatRange({ from, to })} UTC. Every version stays in the archive.`;
  return { basis: inPlace.basisOf(snapshot), store, content, found: { operation: 'annotate', ...noRows(), summary } };
}
