// What an operation is about to read, as its request's receipt will state it.

import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { digestOfFile, exists, isFolder } from '../../archive/disk.ts';
import { locate } from '../../archive/identify.ts';
import { readArchive } from '../../archive/read.ts';
import { revisionOf } from '../../archive/sidecars.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { CambiumError, isKind, isUnreadable } from '../../common/errors.ts';
import { CHAIN_PREFIXES } from '../../contract/provenance.ts';
import { RECEIPTS_FILE } from '../../contract/exports.ts';
import { examineArchive, type ExaminedArchive } from '../../provenance/archives.ts';
import { type ExaminedExport, examineExport } from '../../provenance/exports.ts';
import { worstOf } from '../../provenance/findings.ts';
import { canonical, sha256 } from '../../provenance/forms.ts';
import type { Headed } from '../../provenance/lineage.ts';
import type { Content } from '../../provenance/records.ts';
import type { Version } from '../../provenance/store.ts';
import type { Job } from '../support/job.ts';
import { isSigned } from './unsigned-step.ts';

export interface Input {
  /** As it was given. */
  path: string;
  stated: Content<'request'>['inputs'][number];
  uuid?: string | null;
  /** Of an archive that could be read. */
  revision?: string;
  /** Its newest result and all that that builds on, unless any of those is unsound. */
  chain: Version[];
}

const soundChain = ({ store, head }: Headed): Version[] =>
  head && !store.unsoundKeys().has(CHAIN_PREFIXES.receipts + head.hash) ? store.chainOf(head) : [];

export const inputsOfArchive = (path: string, { sources, findings }: ExaminedArchive): Input[] =>
  sources.map((source) => {
    const digest = source.listing ? sha256(canonical(source.listing)) : null;
    const stated = {
      file: basename(path),
      source: source.name,
      digest,
      state: worstOf([...source.findings, ...findings]),
    };
    return { path, stated, uuid: source.record.uuid, chain: soundChain(source) };
  });

export function inputOfExport(path: string, examined: ExaminedExport): Input {
  const state = worstOf(examined.head ? examined.findings : [...examined.findings, { state: 'unsigned' }]);
  const digest = sha256(canonical(examined.listing));
  return { path, stated: { file: basename(resolve(path)), source: null, digest, state }, chain: soundChain(examined) };
}

export async function signedAmong(files: readonly string[]): Promise<string[]> {
  const signed: string[] = [];
  for (const file of files)
    if (isFolder(file) ? exists(join(file, RECEIPTS_FILE)) : await isSigned(file)) signed.push(file);
  return signed;
}

export async function surveyInputs(files: readonly string[], job: Job): Promise<Input[]> {
  const inputs: Input[] = [];
  for (const file of files) inputs.push(...(await surveyInput(file, job)));
  return inputs;
}

/** Hashing takes time, and a change made meanwhile would be signed unseen. */
export function refuseIfChangedSince(inputs: readonly Input[]): void {
  const stale = inputs.find(({ path, revision }) => revision !== undefined && revisionOf(locate(path)) !== revision);
  if (stale) throw new CambiumError('changed', `${stale.stated.file} changed while it was being checked. Try again.`);
}

async function surveyInput(file: string, job: Job): Promise<Input[]> {
  if (isFolder(file) && exists(join(file, RECEIPTS_FILE)))
    return [inputOfExport(file, await examineExport(file, job.step))];
  try {
    return await readArchive(file, (snapshot) =>
      inputsOfArchive(file, examineArchive(new TolerantSnapshot(snapshot), job)).map((input) => ({
        ...input,
        revision: snapshot.revision,
      })),
    );
  } catch (error) {
    // What to make of such an input is the operation's business.
    if (!isKind(error, 'not-an-archive') && !isUnreadable(error)) throw error;
    const digest =
      error.kind === 'not-an-archive' && isPlainFile(file) ? await digestOfFile(file, job.throwIfCancelled) : null;
    return [
      { path: file, stated: { file: basename(resolve(file)), source: null, digest, state: 'unsigned' }, chain: [] },
    ];
  }
}

const isPlainFile = (path: string): boolean => statSync(path).isFile();
