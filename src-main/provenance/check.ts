// Checks an archive or an export against its whole chain of receipts. It writes nothing.

import { basename, resolve } from 'node:path';
import { isFolder } from '../archive/disk.ts';
import { readArchive } from '../archive/read.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { listed } from '../common/words.ts';
import type { SignatureCheck, SignatureFinding, SignatureState } from '../contract/provenance.ts';
import { chainOfExport, exportDifferences, listExport } from './exports.ts';
import { worstOf } from './findings.ts';
import { type Headed, lineageOf, requestOf, stepsOf } from './lineage.ts';
import { chainsIn, examine, type SourceChain, type Step } from './sources.ts';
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
  chains: readonly Headed[];
  findings: SignatureFinding[];
}

export async function checkSignature(path: string, step: Step): Promise<SignatureCheck> {
  const { chains, findings } = await (isFolder(path)
    ? inExport(path, step)
    : readArchive(path, (snapshot) => inArchive(snapshot, step)));
  const signerOf = knownSigners();
  const steps = stepsOf(chains, signerOf);
  const versions = chains.flatMap(({ store, head }) => (head ? store.chainOf(head) : []));
  const signers = [...new Set(versions.map(({ fingerprint }) => fingerprint))].map(signerOf);
  const state = worstOf(versions.length > 0 ? findings : [...findings, { state: 'unsigned' }]);
  return {
    path,
    state,
    headline: `${basename(resolve(path))} ${HEADLINES[state]}`,
    isTrusted: signers.length > 0 && signers.every(({ trust }) => trust !== 'unknown'),
    findings,
    signers,
    lineage: lineageOf(steps),
    steps,
  };
}

async function inExport(folder: string, step: Step): Promise<Found> {
  const chain = chainOfExport(folder);
  const differences = chain.head ? exportDifferences(chain.head, await listExport(folder, step)) : [];
  return { chains: [chain], findings: [...chain.findings, ...differences] };
}

function inArchive(strict: Snapshot, step: Step): Found {
  const snapshot = new TolerantSnapshot(strict);
  const chains = chainsIn(snapshot);
  const isSigned = chains.some(({ head }) => head);
  const unreadable = snapshot.brokenMaps.map(({ sourceId, column }): SignatureFinding => {
    const source = chains.find(({ record }) => record.id === sourceId)?.name ?? null;
    const detail = `Part of its ${column} is malformed or too large, and may have been a receipt.`;
    return { state: 'bad-signature', source, names: [], detail };
  });
  const examined = chains.every(({ store }) => store.isEmpty) ? [] : examine(snapshot, chains, step);
  const findings = examined
    .flatMap((source) => source.findings)
    // Among signed sources, one that is not is something added.
    .flatMap((finding) =>
      finding.state !== 'unsigned' ? finding : isSigned ? { ...finding, state: 'grown' as const } : [],
    );
  return { chains, findings: [...unreadable, ...findings, ...lostSources(chains)] };
}

function lostSources(chains: readonly SourceChain[]): SignatureFinding[] {
  const present = new Set(chains.map(({ identity }) => identity));
  const requests = new Map(
    chains.flatMap(({ store, head }) => (head && requestOf(store, head)) ?? []).map((each) => [each.hash, each]),
  );
  const signed = new Map(
    [...requests.values()].flatMap(({ content }) =>
      content.sources.map(({ identity, name }) => [identity, name] as const),
    ),
  );
  const names = [...signed].flatMap(([identity, name]) => (present.has(identity) ? [] : name));
  return names.length > 0
    ? [{ state: 'changed', source: null, names: [], detail: `Signed sources are gone: ${listed(names)}.` }]
    : [];
}
