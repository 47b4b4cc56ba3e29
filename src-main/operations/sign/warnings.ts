// What a person should know of a signature that is made.

import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { listed } from '../../common/words.ts';
import { formatFingerprint, isBroken } from '../../contract/provenance.ts';
import type { Note } from '../../contract/reports.ts';
import { KEY_FILE, SigningKey } from '../../provenance/signing-key.ts';
import { info, warning } from '../support/reporting.ts';
import type { Input } from './inputs.ts';

export const keyNotes = (): Note[] =>
  SigningKey.ifAny()
    ? []
    : [info('new-key', 'A signing key will be made for you.', `Only you can read it, in ${KEY_FILE}.`)];

export const signedWith = ({ fingerprint }: SigningKey): string =>
  `Signed with your key, ${formatFingerprint(fingerprint)}`;

const changedAmong = (inputs: readonly Input[]): string =>
  listed([...new Set(inputs.flatMap(({ stated }) => (isBroken(stated.state) ? stated.file : [])))]);

export function inputNotes(inputs: readonly Input[]): Note[] {
  const files = changedAmong(inputs);
  if (!files) return [];
  const detail = 'If the change is accepted, every later check says so.';
  return [warning('input-changed', `The earlier signature of ${files} does not hold.`, detail)];
}

/** A new signature would otherwise vouch for a change that nobody has looked at. */
export function obstacleToSigning(
  inputs: readonly Input[],
  { acceptChanges }: { acceptChanges?: boolean },
): CambiumError | undefined {
  const files = changedAmong(inputs);
  if (!files || acceptChanges) return undefined;
  const remedy = `See what differs${hint({ operation: 'checkSignature' })}. To sign all the same, accept the change${hint({ field: 'acceptChanges' })}`;
  return new CambiumError('conflict', `The earlier signature of ${files} does not hold. ${remedy}.`);
}
