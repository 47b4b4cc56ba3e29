// A document's history, and what becomes of several archives' histories when they are put together.

import type { Snapshot } from '../archive/snapshot.ts';
import { CambiumError } from '../common/errors.ts';
import { noMatch } from '../common/patterns.ts';
import type { Request } from '../contract/calls.ts';
import type { DocumentFork, DocumentName, DocumentRevision, HistoryEntry } from '../contract/catalog.ts';

type ByUuid = ReadonlyMap<string, DocumentRevision>;

interface MergedDocuments {
  /** Each once, in the order in which to store them. */
  revisions: DocumentRevision[];
  forks: DocumentFork[];
  conflict: CambiumError | undefined;
}

const keyOf = ({ kind, name }: DocumentName): string => JSON.stringify([kind, name]);
export const contentOf = ({ kind, name, schema, body }: DocumentRevision): string =>
  JSON.stringify([kind, name, schema, body]);

export function currentDocuments(snapshot: Snapshot, { kind, withDeleted }: Request<'documents'>): DocumentRevision[] {
  return snapshot.documents.current({ withDeleted }).filter((document) => (kind ?? document.kind) === document.kind);
}

/** Oldest first. */
export function historyOf(snapshot: Snapshot, document: DocumentName): HistoryEntry[] {
  const history = snapshot.documents.history(document);
  const current = history.at(-1);
  if (!current) {
    const existing = snapshot.documents.current({ withDeleted: true }).map(({ kind, name }) => `${kind}/${name}`);
    throw noMatch('document', `${document.kind}/${document.name}`, existing);
  }
  const lineage = lineageOf(current, new Map(history.map((revision) => [revision.uuid, revision])));
  return history.map((revision) => ({ ...revision, displaced: !lineage.has(revision.uuid) }));
}

/** A later archive's revisions come after an earlier one's, so its newest becomes current. */
export function mergeDocuments(snapshots: readonly Snapshot[]): MergedDocuments {
  const held = new Map<string, DocumentRevision>();
  const heads = new Map<string, DocumentRevision>();
  const forks: DocumentFork[] = [];
  let conflict: CambiumError | undefined;

  for (const snapshot of snapshots) {
    const heldBefore = new Set(held.keys());
    const newHeads = new Map<string, DocumentRevision>();
    for (const revision of snapshot.documents.revisions()) {
      const { uuid, kind, name } = revision;
      const known = held.get(uuid);
      if (!known) {
        held.set(uuid, revision);
        newHeads.set(keyOf(revision), revision);
      } else if (contentOf(known) !== contentOf(revision)) {
        const message = `The inputs disagree about revision ${uuid} of the document ${kind}/${name}.`;
        conflict ??= new CambiumError('conflict', message);
      }
    }
    for (const [key, head] of newHeads) {
      const previous = heads.get(key);
      heads.set(key, head);
      if (previous && isFork(previous, lineageOf(head, held), heldBefore))
        forks.push({ kind: head.kind, name: head.name, displaced: previous.uuid, current: head.uuid });
    }
  }
  return { revisions: [...held.values()], forks, conflict };
}

/** A deleted name that an unrelated history takes over has lost nobody's work. */
function isFork(previous: DocumentRevision, lineage: ReadonlySet<string>, heldBefore: ReadonlySet<string>): boolean {
  return !lineage.has(previous.uuid) && (previous.body !== null || !lineage.isDisjointFrom(heldBefore));
}

/** The uuids of a revision and of all that it descends from. */
function lineageOf({ uuid }: DocumentRevision, revisions: ByUuid): Set<string> {
  const lineage = new Set([uuid]);
  for (const each of lineage) {
    const before = revisions.get(each)?.supersedes;
    if (before) lineage.add(before);
  }
  return lineage;
}
