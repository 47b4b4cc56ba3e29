// How an archive as a whole stands against what was signed: each source, and whether all that were signed together are there.

import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { findingAbout, type SourceFinding } from './findings.ts';
import { requestOf } from './lineage.ts';
import { chainsIn, examine, type Examined, type Examiner, type SourceChain } from './sources.ts';

export interface ExaminedArchive {
  sources: Examined[];
  /** Those that are about no one source that is there. */
  findings: SourceFinding[];
}

export function examineArchive(
  snapshot: Snapshot,
  examiner: Examiner,
  purpose: 'check' | 'sign' = 'check',
): ExaminedArchive {
  const chains = chainsIn(snapshot);
  const requests = chains.flatMap(({ store, head }) => (head && requestOf(store, head)) ?? []);
  const signed = [...new Map(requests.map((request) => [request.hash, request])).values()].flatMap(
    ({ hash, content }) => content.sources.map((source) => ({ ...source, hash })),
  );
  const byIdentity = Map.groupBy(signed, ({ identity }) => identity);
  const brokenMaps = snapshot instanceof TolerantSnapshot ? snapshot.brokenMaps : [];

  const lacks = ({ identity, store, record }: SourceChain): SourceFinding[] => [
    ...(byIdentity.get(identity)?.some(({ hash }) => !store.get(hash)) ? [LACKS_RECEIPTS] : []),
    ...(brokenMaps.some(({ sourceId, column }) => sourceId === record.id && column === 'metadata')
      ? [BROKEN_METADATA]
      : []),
  ];
  const present = new Set(chains.map(({ identity }) => identity));
  const gone = new Set(signed.flatMap(({ identity, name }) => (present.has(identity) ? [] : name)));
  return {
    sources: examine(snapshot, chains, examiner, purpose).map((source) => ({
      ...source,
      findings: [...source.findings, ...lacks(source)],
    })),
    findings: findingAbout('changed', [...gone], 'Signed sources are gone'),
  };
}

const LACKS_RECEIPTS: SourceFinding = {
  state: 'missing-link',
  names: [],
  detail: 'It was signed together with other sources, but lacks the receipts for that.',
};

const BROKEN_METADATA: SourceFinding = {
  state: 'bad-signature',
  names: [],
  detail: 'Part of its metadata is malformed or too large, and may have been a receipt.',
};
