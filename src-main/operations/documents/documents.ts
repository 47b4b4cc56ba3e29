// Putting and deleting a document, as jobs.

import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { type CambiumError, refuse } from '../../common/errors.ts';
import type { Request } from '../../contract/calls.ts';
import type { DocumentFacts, DocumentPlan, DocumentReceipt } from '../../contract/facts.ts';
import type { Draft, Report } from '../../contract/reports.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { asBlocked, noRows } from '../support/reporting.ts';
import { conflictOf, currentOf, deleteRevision, obstacleToPut, putRevision } from './revise.ts';

type DocumentRequest = Request<'putDocument'> | Request<'deleteDocument'>;

export function plan(request: DocumentRequest): Promise<Draft<DocumentPlan>> {
  return readArchive(request.file, (snapshot) => {
    const found = summarise(request, snapshot);
    const readiness = inPlace.readiness([snapshot], 'body' in request ? 2 * request.body.length : 0);
    return {
      ...found,
      headline: headlineOf(request, found, 'will be'),
      ...readiness,
      blocked: asBlocked(obstacleTo(request, snapshot)) ?? readiness.blocked,
      permanent: false,
    };
  });
}

export async function run(request: DocumentRequest, job: Job): Promise<Draft<DocumentReceipt>> {
  const { basis, found } = await readArchive(request.file, (snapshot) => {
    refuse(obstacleTo(request, snapshot));
    return { basis: inPlace.basisOf(snapshot), found: summarise(request, snapshot) };
  });
  const receipt = { ...found, headline: headlineOf(request, found, 'was'), outcome: 'done' as const, checks: [] };
  if (!('body' in request) && found.previous === null) return { ...receipt, uuid: null };

  return inPlace.changeInPlace(basis, job, (editor) => {
    const revision = 'body' in request ? putRevision(editor, request) : deleteRevision(editor, request);
    inPlace.commit(editor, job);
    return { ...receipt, uuid: revision?.uuid ?? null };
  });
}

const obstacleTo = (request: DocumentRequest, snapshot: Snapshot): CambiumError | undefined =>
  'body' in request ? obstacleToPut(snapshot, request) : conflictOf(snapshot, request);

function summarise(request: DocumentRequest, snapshot: Snapshot): Omit<Report, 'headline'> & DocumentFacts {
  const { file, kind, name } = request;
  const isPut = 'body' in request;
  const previous = currentOf(snapshot, request)?.uuid ?? null;
  return {
    operation: isPut ? 'putDocument' : 'deleteDocument',
    summary: previous === null ? `${basename(file)} had no such document.` : 'Earlier revisions stay in its history.',
    ...noRows(),
    kind,
    name,
    previous,
  };
}

function headlineOf(request: DocumentRequest, { kind, name, previous }: DocumentFacts, verb: string): string {
  if ('body' in request) return `The document ${kind}/${name} ${verb} ${previous === null ? 'added' : 'revised'}`;
  return previous === null ? 'There is nothing to delete' : `The document ${kind}/${name} ${verb} deleted`;
}
