// Adds one operation to the chain of an archive or an export: its request, and a result for each thing that it left.

import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { writeStringMap } from '../../archive/string-map.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { later } from '../../common/span.ts';
import { now } from '../../common/time-parse.ts';
import { VERSION } from '../../common/version.ts';
import { LIMITS, overLimit } from '../../contract/limits.ts';
import { CHAIN_PREFIXES } from '../../contract/provenance.ts';
import { examineArchive, type ExaminedArchive } from '../../provenance/archives.ts';
import { type ExaminedExport, examineExport, writeReceipts } from '../../provenance/exports.ts';
import { justAfter } from '../../provenance/forms.ts';
import { type Content, EXPORT_ID } from '../../provenance/records.ts';
import type { SigningKey } from '../../provenance/signing-key.ts';
import { type Entries, Store, type Version } from '../../provenance/store.ts';
import { hiddenRecords } from '../../stream/structure.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import type { Input } from './inputs.ts';

export interface SignedStep extends Pick<Content<'request'>, 'operation' | 'summary' | 'parameters'> {
  /** The same for every file that one job leaves. */
  id: string;
  key: SigningKey;
  inputs: readonly Input[];
}

interface Subject {
  id: string;
  listing: Content<'result'>;
  /** The chains that it builds on, each with its newest result first. */
  chains: Version[][];
  /** Versions that it must be later than, whether it builds on them or not. */
  earlier: Version[];
}

/** Returns each subject's whole chain. */
function issue(
  { id: requestId, key, inputs, ...signed }: SignedStep,
  subjects: readonly Subject[],
  sources: Content<'request'>['sources'],
): Entries[] {
  // The signer's clock may be behind that of whoever signed before.
  const before = subjects.flatMap(({ chains, earlier }) => [...chains.flat(), ...earlier]);
  const time = before.map(({ receipt }) => justAfter(receipt.asof)).reduce(later, now());
  const content = { ...signed, inputs: inputs.map(({ stated }) => stated), sources, version: VERSION };
  const request = key.issue({ fn: 'request', id: requestId, content, time });

  return subjects.map(({ id, listing, chains }) => {
    const store = new Store(new Map(chains.flat().flatMap(({ entries }) => [...entries])));
    const parents = [store.append(request).hash, ...chains.flatMap(([head]) => head?.hash ?? [])];
    const result = store.append(key.issue({ fn: 'result', id, content: listing, time, inputs: parents }));
    return new Map(store.chainOf(result).flatMap(({ entries }) => [...entries]));
  });
}

/** Damage that hides a segment would be signed as if the segment had never been. */
function examineToSign(snapshot: Snapshot, job: Job): ExaminedArchive {
  refuse(hiddenRecords(snapshot));
  return examineArchive(snapshot, job, 'sign');
}

export async function signArchive(file: string, job: Job, stepOf: (now: ExaminedArchive) => SignedStep): Promise<void> {
  const [basis, examined] = await readArchive(
    file,
    (snapshot) => [inPlace.basisOf(snapshot), examineToSign(snapshot, job)] as const,
  );
  const [{ sources }, signed] = [examined, stepOf(examined)];
  const subjects = sources.map(({ identity, name, record, store, listing }): Subject => {
    if (!listing) throw new CambiumError('damaged', `${basename(file)} is damaged: part of ${name} cannot be read.`);
    // A source that a combine has set apart under a new uuid still carries the receipts of what it was.
    // An export among the inputs has been imported.
    const isItsOwn = ([head]: Version[]): boolean =>
      head?.id === identity ||
      head?.id === EXPORT_ID ||
      record.metadata.has(CHAIN_PREFIXES.receipts + (head?.hash ?? ''));
    return {
      id: identity,
      listing,
      chains: signed.inputs.map(({ chain }) => chain).filter(isItsOwn),
      earlier: store.versions('result', identity),
    };
  });
  const chains = issue(
    signed,
    subjects,
    sources.map(({ identity, name }) => ({ identity, name })),
  );
  inPlace.changeInPlace(basis, job, (editor) => {
    sources.forEach(({ record }, index) => {
      editor.changeSource(record.id, {
        metadata: withoutFlaws(withEntries(record.metadata, chains[index] ?? new Map<string, string>())),
      });
    });
    inPlace.commit(editor, job);
  });
}

export function withEntries(metadata: ReadonlyMap<string, string>, entries: Entries): Map<string, string> {
  const joined = new Map([...metadata, ...entries]);
  const bytes = Buffer.byteLength(writeStringMap(joined));
  if (bytes > LIMITS.metadataBytes)
    throw overLimit("With its receipts, a source's metadata", bytes, LIMITS.metadataBytes);
  return joined;
}

/** Receipts that do not hold up are set aside under other keys, or no later signature could ever pass. */
function withoutFlaws(metadata: Map<string, string>): Map<string, string> {
  for (const key of new Store(metadata).unsoundKeys())
    metadata.set(`cambium.replaced.${key}`, metadata.get(key) ?? '').delete(key);
  return metadata;
}

/** `stepOf` gets the folder as it is now. */
export async function signExport(folder: string, job: Job, stepOf: (now: ExaminedExport) => SignedStep): Promise<void> {
  const examined = await examineExport(folder, job.step);
  const signed = stepOf(examined);
  const subject = {
    id: EXPORT_ID,
    listing: examined.listing,
    chains: signed.inputs.map(({ chain }) => chain),
    earlier: [],
  };
  const [entries = new Map<string, string>()] = issue(signed, [subject], []);
  writeReceipts(folder, withEntries(new Map(), entries));
  job.aftermath = 'changed';
}
