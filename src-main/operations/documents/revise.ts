// The rules for a document's next revision, which hold for a job, an editor and a writer alike.

import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { Editor } from '../../archive/editor.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, messageOf, refuse } from '../../common/errors.ts';
import { now } from '../../common/time-parse.ts';
import type { DocumentRevision } from '../../contract/catalog.ts';
import type { documentChange, newDocument } from '../../contract/fields.ts';

type Change = z.output<typeof documentChange>;
type NewDocument = z.output<typeof newDocument>;

export function putRevision(editor: Editor, document: NewDocument): DocumentRevision {
  refuse(obstacleToPut(editor, document));
  return addRevision(editor, document);
}

/** Null if there was nothing to delete. */
export function deleteRevision(editor: Editor, change: Change): DocumentRevision | null {
  refuse(conflictOf(editor, change));
  return currentOf(editor, change) ? addRevision(editor, { ...change, schema: null, body: null }) : null;
}

export function currentOf(snapshot: Snapshot, change: Change): DocumentRevision | undefined {
  const newest = snapshot.documents.newest(change);
  return newest?.body === null ? undefined : newest;
}

export function obstacleToPut(snapshot: Snapshot, document: NewDocument): CambiumError | undefined {
  try {
    JSON.parse(document.body);
  } catch (error) {
    return new CambiumError('usage', `The document's body is not JSON: ${messageOf(error)}.`);
  }
  return snapshot.documents.obstacleToAdding() ?? conflictOf(snapshot, document);
}

export function conflictOf(snapshot: Snapshot, change: Change): CambiumError | undefined {
  const { kind, name, ifCurrent } = change;
  const current = currentOf(snapshot, change)?.uuid ?? null;
  if (ifCurrent === undefined || ifCurrent === current) return undefined;
  const state = (uuid: string | null): string => (uuid === null ? 'absent' : `at revision ${uuid}`);
  return new CambiumError('conflict', `The document ${kind}/${name} is ${state(current)}, not ${state(ifCurrent)}.`);
}

function addRevision(
  editor: Editor,
  { kind, name, schema, body }: Pick<DocumentRevision, 'kind' | 'name' | 'schema' | 'body'>,
): DocumentRevision {
  const supersedes = editor.documents.newest({ kind, name })?.uuid ?? null;
  const revision = { uuid: randomUUID(), kind, name, schema, body, created: now(), supersedes };
  editor.documents.add(revision);
  return revision;
}
