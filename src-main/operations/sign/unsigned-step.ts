import { basename } from 'node:path';
import { readArchive } from '../../archive/read.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { listed } from '../../common/words.ts';
import { hasChain } from '../../contract/provenance.ts';
import type { Note } from '../../contract/reports.ts';
import { warning } from '../support/reporting.ts';

/** Otherwise the receiver would be the first to learn that a signature no longer holds. */
export async function unsignedStepNotes(files: readonly string[]): Promise<Note[]> {
  const signed: string[] = [];
  for (const file of files) if (await isSigned(file)) signed.push(basename(file));
  if (signed.length === 0) return [];
  const detail = `Unless it is signed too${hint({ field: 'sign' })}, whatever it changes shows when the result is checked.`;
  return [warning('chain-not-extended', `This step is not signed, but ${listed(signed)} has signed receipts.`, detail)];
}

/** A file that cannot be read is the operation's business. */
export async function isSigned(file: string): Promise<boolean> {
  try {
    return await readArchive(file, (snapshot) => hasChain(snapshot.sources()));
  } catch (error) {
    if (error instanceof CambiumError) return false;
    throw error;
  }
}
