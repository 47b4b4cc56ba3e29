// What an operation is about to read, as its request's receipt will state it.

import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';

import { readArchive } from '../../archive/read.ts';
import { TolerantSnapshot } from '../../archive/tolerant.ts';
import { isKind, isUnreadable } from '../../common/errors.ts';
import { digestOfFile } from '../../provenance/exports.ts';
import { worstOf } from '../../provenance/findings.ts';
import { canonical, sha256 } from '../../provenance/forms.ts';
import type { Content } from '../../provenance/records.ts';
import { chainsIn, examine, type Examined } from '../../provenance/sources.ts';
import type { Store, Version } from '../../provenance/store.ts';
import type { Job } from '../support/job.ts';

export interface Input {
  stated: Content<'request'>['inputs'][number];
  uuid?: string | null;
  /** Its newest result and all that that builds on, unless any of its receipts is unsound. */
  chain: Version[];
}

export const soundChain = (store: Store, head: Version | undefined): Version[] =>
  head && store.flaws.length === 0 ? store.chainOf(head) : [];

export function inputOf(file: string, { record, name, store, head, listing, findings }: Examined): Input {
  const digest = listing ? sha256(canonical(listing)) : null;
  return {
    stated: { file: basename(file), source: name, digest, state: worstOf(findings) },
    uuid: record.uuid,
    chain: soundChain(store, head),
  };
}

export async function surveyInputs(files: readonly string[], job: Job): Promise<Input[]> {
  const inputs: Input[] = [];
  for (const file of files) inputs.push(...(await surveyInput(file, job)));
  return inputs;
}

async function surveyInput(file: string, job: Job): Promise<Input[]> {
  try {
    return await readArchive(file, (strict) => {
      const snapshot = new TolerantSnapshot(strict);
      return examine(snapshot, chainsIn(snapshot), job.step).map((source) => inputOf(file, source));
    });
  } catch (error) {
    // What to make of such an input is the operation's business.
    if (!isKind(error, 'not-an-archive') && !isUnreadable(error)) throw error;
    const digest = error.kind === 'not-an-archive' && isPlainFile(file) ? await digestOfFile(file, job.heed) : null;
    return [{ stated: { file: basename(resolve(file)), source: null, digest, state: 'unsigned' }, chain: [] }];
  }
}

const isPlainFile = (path: string): boolean => statSync(path).isFile();
