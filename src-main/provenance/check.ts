// Checks an archive or an export against its whole chain of receipts. It writes nothing.

import { basename, dirname, join, resolve } from 'node:path';
import { exists, isFolder } from '../archive/disk.ts';
import { readArchive } from '../archive/read.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { isKind } from '../common/errors.ts';
import {
  caveatsOf,
  hasChain,
  holds,
  type SignatureCheck,
  type SignatureFinding,
  type SignatureState,
} from '../contract/provenance.ts';
import { MANIFEST, RECEIPTS_FILE } from '../contract/exports.ts';
import { examineArchive } from './archives.ts';
import { examineExport } from './exports.ts';
import { worstOf } from './findings.ts';
import { type Headed, lineageOf, stepsOf } from './lineage.ts';
import { type Examiner, type OnStep, signedListingOf } from './sources.ts';
import { knownSigners } from './trust.ts';

const HEADLINES: Record<SignatureState, string> = {
  unchanged: 'is unchanged since it was signed',
  grown: 'has all that was signed, unchanged, and more that is not signed',
  unsigned: 'is not signed',
  changed: 'has changed since it was signed',
  'missing-link': 'has a missing link in its chain of receipts',
  'bad-signature': 'has a bad signature',
};

interface Found {
  path: string;
  chains: readonly Headed[];
  findings: SignatureFinding[];
}

const UNCOVERED =
  'Cambium 0.1.0 made this signature, which covers only labels and sealed segments: not unsealed rows, metadata, ' +
  'events, the caller store, caller indexes, clock offsets, documents, or whether a source is complete.';

export const checkSignature = async (path: string, examiner: Examiner): Promise<SignatureCheck> =>
  checkOf(await inspect(path, examiner));

export const checkArchive = (snapshot: Snapshot, examiner: Examiner): SignatureCheck =>
  checkOf({ path: snapshot.file, ...inArchive(snapshot, examiner) });

function checkOf({ path, chains, findings }: Found): SignatureCheck {
  const signerOf = knownSigners();
  const steps = stepsOf(chains, signerOf);
  const versions = chains.flatMap(({ store, head }) => [
    ...(head ? store.chainOf(head) : []),
    ...store.idsOf('annotation').flatMap((id) => store.versions('annotation', id)),
  ]);
  const signers = [...new Set(versions.map(({ fingerprint }) => fingerprint))].map(signerOf);
  const state = worstOf(chains.some(({ head }) => head) ? findings : [...findings, { state: 'unsigned' }]);
  const accepted = steps.flatMap(caveatsOf);
  const isPartial = chains.map(signedListingOf).some((listing) => listing && !listing.contents);
  const history = accepted.length > 0 && holds(state) ? ', but its signer accepted an earlier change' : '';
  return {
    path,
    state,
    headline: `${basename(resolve(path))} ${HEADLINES[state]}${history}`,
    isTrusted: steps.length > 0 && signers.every(({ trust }) => trust !== 'unknown'),
    findings,
    caveats: isPartial ? [...accepted, UNCOVERED] : accepted,
    signers,
    lineage: lineageOf(steps),
    steps,
  };
}

/** A file or a folder inside a signed export stands for that export. */
async function inspect(path: string, examiner: Examiner): Promise<Found> {
  const { step } = examiner;
  if (isFolder(path)) return inExport(exportAround(path) ?? path, step);
  try {
    return await readArchive(path, (snapshot) => ({ path, ...inArchive(new TolerantSnapshot(snapshot), examiner) }));
  } catch (error) {
    const folder = isKind(error, 'not-an-archive') ? exportAround(dirname(path)) : undefined;
    if (folder === undefined) throw error;
    return inExport(folder, step);
  }
}

function exportAround(folder: string): string | undefined {
  if (exists(join(folder, MANIFEST)) || exists(join(folder, RECEIPTS_FILE))) return folder;
  const parent = dirname(resolve(folder));
  const around = parent === resolve(folder) ? undefined : exportAround(parent);
  return around !== undefined && exists(join(around, RECEIPTS_FILE)) ? around : undefined;
}

async function inExport(path: string, step: OnStep): Promise<Found> {
  if (!exists(join(path, RECEIPTS_FILE))) return { path, chains: [], findings: [] };
  const examined = await examineExport(path, step);
  return { path, chains: [examined], findings: examined.findings.map((finding) => ({ ...finding, source: null })) };
}

function inArchive(snapshot: Snapshot, examiner: Examiner): Omit<Found, 'path'> {
  if (!hasChain(snapshot.sources())) return { chains: [], findings: [] };
  const { sources, findings } = examineArchive(snapshot, examiner);
  const isSigned = sources.some(({ head }) => head);
  const ofSources = sources.flatMap(({ name: source, findings: own }) =>
    // Among signed sources, one that is not is something added.
    own.flatMap((each): SignatureFinding[] =>
      each.state !== 'unsigned' ? [{ ...each, source }] : isSigned ? [{ ...each, source, state: 'grown' }] : [],
    ),
  );
  return { chains: sources, findings: [...ofSources, ...findings.map((finding) => ({ ...finding, source: null }))] };
}
