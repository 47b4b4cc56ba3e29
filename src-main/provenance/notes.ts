// Signed notes on ranges of time. Each source of an archive carries them, so they go wherever any source does.

import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { ascending } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { noMatch } from '../common/patterns.ts';
import type { Request } from '../contract/calls.ts';
import type { Notes, NoteVersion } from '../contract/provenance.ts';
import { resolveTime } from '../queries/selection.ts';
import { timeOf } from './forms.ts';
import { Store, type Version } from './store.ts';
import { knownSigners, type SignerOf } from './trust.ts';

export const storeOfArchive = (snapshot: Snapshot): Store =>
  new Store(new Map(snapshot.sources().flatMap(({ metadata }) => [...metadata])));

/** The current version of each that is not deleted, by its start; or with `history`, every version. */
export function notesIn(snapshot: Snapshot, { asOf, history }: Request<'notes'>): Notes {
  const [store, signerOf] = [storeOfArchive(new TolerantSnapshot(snapshot)), knownSigners()];
  if (typeof asOf === 'string' && /^\s*(start|end)/i.test(asOf))
    throw new CambiumError('usage', 'Notes go by when they were written, not by the rows. Give a time such as now-1d.');
  const time = asOf === undefined ? undefined : resolveTime(asOf, undefined);
  const notes = store.idsOf('annotation').flatMap((id) => {
    const versions = store.versions('annotation', id, time).map((version) => describe(version, signerOf));
    // Anyone can add a version, so one by an untrusted key is shown beside the last trusted one, and never hides it.
    const current = [versions.findLast(({ signer }) => signer.trust !== 'unknown'), versions.at(-1)];
    return history ? versions : versions.filter((version) => current.includes(version) && !version.deleted);
  });
  return { notes: history ? notes : notes.sort((a, b) => ascending(a.from, b.from)), unsound: store.flaws.length };
}

export function latestNote(store: Store, id: string): Version<'annotation'> {
  const latest = store.latest('annotation', id);
  if (latest) return latest;
  throw noMatch('note', id, store.idsOf('annotation'));
}

function describe({ id, hash, receipt, fingerprint, content }: Version<'annotation'>, signerOf: SignerOf): NoteVersion {
  const range = { from: BigInt(content.from), to: BigInt(content.to) };
  return { id, ...content, ...range, hash, written: timeOf(receipt.tx), signer: signerOf(fingerprint) };
}
