// Signed notes on ranges of time. Each source of an archive carries them, so they go wherever any source does.

import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { ascending } from '../common/collections.ts';
import type { Request } from '../contract/calls.ts';
import type { NoteVersion } from '../contract/provenance.ts';
import { noMatch } from '../views/patterns.ts';
import { resolveTime } from '../views/selection.ts';
import { timeOf } from './forms.ts';
import { Store, type Version } from './store.ts';
import { knownSigners, type SignerOf } from './trust.ts';

export const storeOfArchive = (snapshot: Snapshot): Store =>
  new Store(new Map(snapshot.sources().flatMap(({ metadata }) => [...metadata])));

/** The latest version of each that is not deleted, by its start; or with `history`, every version. */
export function notesIn(snapshot: Snapshot, { asOf, history }: Request<'notes'>): NoteVersion[] {
  const [store, signerOf] = [storeOfArchive(new TolerantSnapshot(snapshot)), knownSigners()];
  const time = asOf === undefined ? undefined : resolveTime(asOf, undefined);
  const notes = store
    .idsOf('annotation')
    .flatMap((id) => store.versions('annotation', id, time).slice(history ? 0 : -1));
  const versions = notes.map((version) => describe(version, signerOf));
  return history ? versions : versions.filter(({ deleted }) => !deleted).sort((a, b) => ascending(a.from, b.from));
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
